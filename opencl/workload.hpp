// The seam between the tuner and a kernel. Only what takes a session needs a driver.
#pragma once

#include <cmath>

#include "core/result.hpp"
#include "core/schedule.hpp"
#include "core/space.hpp"
#include "opencl/part.hpp"

namespace hnstune {

class Session;

/// Inputs of one shape, and their right answer.
class Problem {
 public:
  virtual ~Problem() = default;
  /// Before any candidate: throws if no check could be trusted, and returns warnings of what weakens them.
  virtual std::vector<std::string> examine() { return {}; }
  /// Lays the configuration's work out. The arrays live, unchanged, as long as the problem.
  virtual std::vector<Part> prepare(const Config& config) = 0;
  /// What is wrong with the results of the work prepared last.
  [[nodiscard]] virtual std::optional<std::string> check() const = 0;
  /// The same, once all arrays that have an expectation have met it, and were not downloaded.
  [[nodiscard]] virtual std::optional<std::string> check_the_rest() const { return check(); }
  /// What `check` compares with.
  [[nodiscard]] virtual std::string reference() const = 0;
  /// Does the work, or the share of it that it returns, in plain C++ on all cores. Zero where there is no such code.
  virtual double run_on_host() { return 0; }
};

/// The least that one run must do, to be set against a device's ceilings.
struct Demand {
  double bytes_in = 0, bytes_out = 0;
  double popcounts = 0, popcount_bits = 0;
  std::string unit;                          ///< the special one that counts those bits, if any
  std::map<std::string, double> arithmetic;  ///< operations by type, such as fp32 or matrix_fp16
  double working_set = 0;                    ///< where some bytes are moved more than once
  bool bytes_are_estimated = false;
  double most_uploaded = INFINITY, most_downloaded = INFINITY;  ///< where less crosses the bus than the kernel moves
};

struct Traits {
  std::string name;
  std::shared_ptr<const Source> source;
  std::string hash, setup;  ///< as a question's: one changes whenever stored results stop being valid
  std::string spec;         ///< the file of a user's kernel
  std::map<std::string, int64_t> device_properties;  ///< whose values are written into its space and plans
  bool weak_check = false;                           ///< the reference is only the default configuration's output
  bool needs_judge = false;                          ///< the calling program checks the outputs
  /// Its author vouches for that. Otherwise a winner is offered at other sizes only as far as checks there support it.
  bool right_at_every_size = false;
  bool has_sizes = true;
  bool uses_units = false;  ///< its space depends on the device's special units, which must have been tried

  // How to search it.
  bool is_family = false;  ///< the shapes that it has of its own are tuned together
  Effort effort;           ///< the limits that the workload itself asks for
  std::string strategy = "model";
  double time_factor = 1;          ///< how much more time than an element-wise kernel a search without limits deserves
  int64_t strategy_trials = 8;     ///< how many trials the strategy gets in such a search
  std::vector<std::string> grid;   ///< two parameters whose grid explains a winner, the weightier first
  double round_trip_share = 0.25;  ///< of its time, if it has transfers

  [[nodiscard]] std::string whole_hash() const { return hash + setup; }
};

class Workload {
 public:
  explicit Workload(Traits traits) : traits_(std::move(traits)) {}
  virtual ~Workload() = default;

  [[nodiscard]] const Traits& traits() const { return traits_; }

  /// Itself with the device's properties in its rules; null if it reads none. Use `on_device`.
  [[nodiscard]] virtual std::shared_ptr<const Workload> bound_to(const DeviceInfo& /*device*/) const { return nullptr; }

  /// The shapes to tune: the defaults where nothing is asked, else what is asked, completed. Refuses a bad shape.
  [[nodiscard]] virtual std::vector<Shape> shapes(const DeviceInfo& device, const Shape& asked) const = 0;
  /// Refuses, with no driver's help, a shape at which it could not be tuned.
  virtual void require_runnable(const DeviceInfo& /*device*/, const Shape& /*shape*/) const {}
  /// Which of its space's conditions a configuration breaks, where they have words.
  [[nodiscard]] virtual std::string broken_condition(const Config& /*config*/, const Shape& /*shape*/) const {
    return {};
  }
  /// Further shapes at which a winner must be right.
  [[nodiscard]] virtual std::vector<Shape> awkward_shapes(const Config& config, const Shape& shape) const = 0;

  /// The resident scenario's space, before `space_for` applies the device's limits.
  [[nodiscard]] virtual Space space(const DeviceInfo& device, const Shape& shape) const = 0;
  /// Takes out of a search what is right, and may be asked for, but would make a poor winner.
  virtual void narrow(Space& /*space*/, const DeviceInfo& /*device*/, const Shape& /*shape*/) const {}
  /// The parameters that the round trip adds, each with its default first; none where it has no round trip.
  [[nodiscard]] virtual std::vector<Parameter> transfers() const;
  /// What a careful programmer would write untuned.
  [[nodiscard]] virtual Config default_config(const DeviceInfo& device, const Shape& shape) const = 0;
  /// Promising configurations by what the device reports. The first is sound on any device.
  [[nodiscard]] virtual std::vector<Config> guesses(const DeviceInfo& /*device*/, const Shape& /*shape*/) const {
    return {};
  }
  /// Promising values of the round trip's parameters.
  [[nodiscard]] virtual Config transfer_guess(const DeviceInfo& device) const;
  /// Labelled configurations that every tuning times.
  [[nodiscard]] virtual std::map<std::string, Config> baselines(const DeviceInfo& /*device*/,
                                                                const Shape& /*shape*/) const {
    return {};
  }

  /// Only the names in `shape` count, since they may tell which work is meant.
  [[nodiscard]] virtual Plan plan(const Config& config, const Shape& shape) const = 0;
  /// The plan that the problem of this seed runs, where that differs in its programs or its arguments' types.
  [[nodiscard]] virtual Plan plan_as_run(Session& /*session*/, const Config& config, const Shape& shape,
                                         uint64_t /*seed*/) const {
    return plan(config, shape);
  }
  /// The plan with what only the compiler can tell: the extensions and the local memory that it needs.
  [[nodiscard]] virtual Plan inspected_plan(Session& /*session*/, const Config& config, const Shape& shape) const {
    return plan(config, shape);
  }
  [[nodiscard]] virtual Work work(const Shape& shape) const = 0;
  [[nodiscard]] virtual Demand demand(const Config& config, const Shape& shape) const = 0;
  [[nodiscard]] virtual std::unique_ptr<Problem> problem(Session& session, const Shape& shape, uint64_t seed) const = 0;

 private:
  Traits traits_;
};

/// What spaces and plans for this device must be taken from.
std::shared_ptr<const Workload> on_device(const std::shared_ptr<const Workload>& workload, const DeviceInfo& device);
/// The workload's space, without what would break the device's limits.
Space space_for(const Workload& workload, const DeviceInfo& device, const Shape& shape);
/// Why that space lacks a configuration of its values.
std::string why_excluded(const Workload& workload, const DeviceInfo& device, const Config& config, const Shape& shape);
/// `config` with the default of each round-trip parameter that it lacks.
Config with_transfers(const Workload& workload, Config config);
/// The name of the configuration's transfer strategy.
std::string buffers_of(const Config& config);
Question question_for(const DeviceInfo& device, const Workload& workload, const Shape& shape, Scenario scenario);

}  // namespace hnstune
