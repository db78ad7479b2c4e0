// The memory that hnstune shares with every process of a captured program: what to record, and what was launched. It
// has a fixed size, needs no disk, and is up to date however a process ends.
#pragma once

#include <pthread.h>

#include <array>
#include <atomic>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <string_view>

namespace hnstune::capture {

/// Tells a process which logbook to join.
inline constexpr const char* logbook_variable = "HNSTUNE_CAPTURE";
/// Tells the stand-in which loader it stands in for.
inline constexpr const char* loader_variable = "HNSTUNE_CAPTURE_LOADER";

inline constexpr size_t max_kernels = 1024, max_kinds = 64, max_specs_a_kernel = 16;

template <size_t Room>
struct FixedText {
  std::array<char, Room> letters;

  /// Cuts what does not fit.
  void set(std::string_view text) { letters.at(text.copy(letters.data(), Room - 1)) = '\0'; }
  [[nodiscard]] std::string_view get() const { return letters.data(); }
};

/// All launches are counted, and some are timed.
class Tally {
 public:
  /// How many launches a timing of the next one stands for; zero if it is not to be timed.
  [[nodiscard]] uint64_t next_weight() const;
  void count() { ++launches_; }
  void uncount() { --launches_; }
  void add_timing(uint64_t nanoseconds, uint64_t weight);

  [[nodiscard]] uint64_t launches() const { return launches_; }
  [[nodiscard]] uint64_t timed() const { return timed_; }
  [[nodiscard]] double mean_seconds() const;
  [[nodiscard]] double seconds() const { return mean_seconds() * static_cast<double>(launches()); }

 private:
  std::atomic<uint64_t> launches_, timed_, weights_, weighted_nanoseconds_;
};

/// What tells launches of one name apart. The contents of their memory do not.
struct Signature {
  uint64_t shape;  ///< a hash of the program, the launch sizes and the arguments' sizes
  uint64_t whole;  ///< and of the scalars and the offset too
  uint64_t items;
};

/// Why launches are recorded. Each reason may fill half as much of the disk as the one before, which keeps room for
/// kernels that come later.
enum class Novelty { first_or_costlier, other_shape, other_scalars, none };

/// The launches of a kernel that have one signature. The first is recorded.
struct Kind {
  enum class State { open, claimed, recorded, refused };

  Signature signature;
  Tally tally;
  std::atomic<State> state;
  Novelty novelty;
  FixedText<200> obstacle;
};

/// The kernels of one name.
struct KernelRow {
  FixedText<512> name;
  bool is_wanted;
  std::atomic<uint64_t> launches;
  Tally rest;                           ///< of the launches that have no kind
  std::atomic<uint64_t> costly;         ///< the whole signature of one among them that took much longer than any kind
  std::atomic<double> slowest_seconds;  ///< among them
  std::atomic<uint64_t> slowest_number;
  std::atomic<uint64_t> rest_at_last_kind;
  std::atomic<size_t> kind_count;
  std::array<Kind, max_kinds> all_kinds;

  [[nodiscard]] std::span<Kind> kinds() { return {all_kinds.data(), kind_count}; }
  [[nodiscard]] std::span<const Kind> kinds() const { return {all_kinds.data(), kind_count}; }
  /// Of a launch among the `rest`.
  void notice_timing(uint64_t whole_signature, uint64_t number, double seconds);
};

struct Settings {
  FixedText<4096> folder;  ///< for the records; empty if there is none
  FixedText<8192> names;   ///< of the wanted kernels, each between two line ends; empty for all
  uint64_t skip, specs_a_kernel, max_launch_bytes, max_total_bytes;
};

/// It starts as zeros, and no constructor runs.
class Logbook {
 public:
  struct Leave {
    void operator()(Logbook* logbook) const;
  };
  /// For this user alone, and gone once no process has it. Null on a failure, which `errno` tells.
  static std::unique_ptr<Logbook, Leave> create();
  /// Null if there is no such logbook of this build, or it is closed.
  static Logbook* join(int id);
  [[nodiscard]] int id() const { return id_; }

  /// Past the limit on kernels, all share a last row without a name.
  KernelRow& row(std::string_view name);
  [[nodiscard]] std::span<const KernelRow> rows() const { return {rows_.data(), row_count_}; }
  /// The kind of the launch that is about to be made, which may be new. Null if it is to count among the rest.
  Kind* kind_of(KernelRow& row, const Signature& signature, uint64_t number);
  [[nodiscard]] std::filesystem::path folder_of(const KernelRow& row, const Kind& kind) const;

  Settings settings;
  std::atomic<uint64_t> reserved_bytes;  ///< of the disk
  std::atomic<uint64_t> processes, programs;
  std::atomic<bool> is_closed;

 private:
  [[nodiscard]] Novelty novelty_of(const KernelRow& row, const Signature& signature) const;

  int id_;
  pthread_mutex_t adding_;
  std::atomic<size_t> row_count_;
  std::array<size_t, max_kernels> name_hashes_;
  std::array<KernelRow, max_kernels> rows_;
};

/// A hash of two, in which the order counts.
inline uint64_t mix(uint64_t hash, uint64_t more) {
  hash = (hash ^ more ^ (hash >> 29)) * 0x9e3779b97f4a7c15 + 1;
  return hash ^ (hash >> 32);
}

}  // namespace hnstune::capture
