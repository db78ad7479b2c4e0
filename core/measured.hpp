// What a device really does, as plain data. Rates are a second, and zero or absent where it lacks the feature.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

namespace hnstune {

inline constexpr std::array<const char*, 5> arithmetic_types{"fp16", "fp32", "fp64", "int32", "int64"};
/// Those of a matrix unit's operands. Among the former they go by `matrix_prefix` and this.
inline constexpr std::array<const char*, 5> matrix_types{"fp16", "bf16", "tf32", "fp64", "int8"};
inline constexpr std::string_view matrix_prefix = "matrix_";

/// Microbenchmarks that run together. A tuning waits only for those that its kernel needs.
enum class Suite { memory, peaks, matrix, popcounts, units, access, transfers };
inline constexpr std::array<const char*, 7> suite_names{"memory", "peaks",  "matrix",   "popcounts",
                                                        "units",  "access", "transfers"};

/// A figure for each working set in bytes, in ascending order.
using Curve = std::vector<std::pair<int64_t, double>>;

struct CacheLevel {
  int64_t bytes = 0;
  double latency = 0;    ///< seconds
  double bandwidth = 0;  ///< bytes read
};

struct TransferRates {
  double upload = 0, download = 0;  ///< bytes, from and to the application's array
  std::string verdict, evidence;
};

struct Measured {
  std::set<std::string> suites;  ///< the names of those that have run
  /// For each figure, by its path such as "peaks.fp32": the share by which a quarter of its runs fell short of it.
  std::map<std::string, double> spread;
  bool events_trusted = false;

  // Suite::memory
  std::map<std::string, double> bandwidth;  ///< bytes read, by word type
  double stream = 0;                        ///< bytes moved by o = a + b on float4
  Curve cache_curve;                        ///< bytes read
  Curve update_curve;                       ///< bytes moved by one launch that reads and writes them in place
  Curve latency_curve;                      ///< seconds for a load that needs the one before
  std::vector<CacheLevel> caches;           ///< from the nearest on
  int64_t cache_bytes = 0;                  ///< the largest working set that reads clearly faster than memory
  double kernel_seconds = 0;                ///< of an empty kernel, by the clock that times candidates

  // Suite::peaks and Suite::matrix. A multiply-add is two operations.
  std::map<std::string, double> peaks, matrix_peaks;
  int64_t warp = 0;  ///< the 32-bit lanes that one instruction drives

  // Suite::popcounts and Suite::units
  std::map<std::string, double> popcounts;  ///< XOR-popcounts of one lane, by word type
  double popcount_bits = 0;
  std::map<std::string, double> units;  ///< bits compared, by special unit

  // Suite::access
  double local_bandwidth = 0, image_bandwidth = 0;
  double local_atomics = 0, global_atomics = 0;
  double launch_seconds = 0, build_seconds = 0;  ///< by the host's clock
  int64_t preferred_multiple = 0;

  // Suite::transfers
  std::map<std::string, TransferRates> transfers;

  [[nodiscard]] bool has(Suite suite) const { return suites.contains(suite_names.at(static_cast<size_t>(suite))); }
  [[nodiscard]] double spread_of(const std::string& path) const { return spread.contains(path) ? spread.at(path) : 0; }
};

}  // namespace hnstune
