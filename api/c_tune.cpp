// The C API's tuning.
#include <cmath>
#include <cstring>

#include "api/c_errors.hpp"
#include "api/devices.hpp"
#include "api/tune.hpp"

namespace hnstune {
namespace {

/// While nothing else happens, the callback is given the chance to cancel this often.
constexpr double report_period = 0.1;

/// Calls the application back, and stops the work once it says so.
class Reporter {
 public:
  explicit Reporter(const hnstune_tune_options& options) : options_(options) {}

  Control control() {
    const Notify tell = [this](const std::string& sentence) { report(sentence.c_str()); };
    return {stop_.get_token(), tell, tell, [this] {
              if (quiet_.seconds() > report_period) report(nullptr);
            }};
  }

  void count_trial(double done) {
    progress_.done = std::max(progress_.done, done);
    ++progress_.trials;
    report(nullptr);
  }

  void finish() {
    progress_.done = 1;
    report(nullptr);
  }

 private:
  void report(const char* message) {
    progress_.message = message;
    if (options_.progress != nullptr && !stop_.stop_requested() && options_.progress(&progress_, options_.user) != 0)
      stop_.request_stop();
    quiet_ = {};
  }

  const hnstune_tune_options& options_;
  std::stop_source stop_;
  hnstune_progress progress_{};
  Stopwatch quiet_;
};

/// The application's device, as the workers find it.
Instance counterpart(const Instance& own, const std::vector<Snapshot>& found) {
  for (const Snapshot& snapshot : found) {
    if (snapshot.instance.info.model() == own.info.model() && snapshot.instance.uuid == own.uuid)
      return snapshot.instance;
  }
  fail(Status::no_device, "A worker process cannot find {}; check it with 'hnstune probe'.", own.info.title());
}

void tune_for_application(cl_device_id device, const hnstune_tune_options& options) {
  const auto text = [](const char* given) { return std::string(given == nullptr ? "" : given); };
  if (text(options.kernel).empty() == text(options.spec).empty())
    refuse("hnstune_tune needs either a kernel or a spec.");
  if (!std::isfinite(options.budget_seconds) || options.budget_seconds < 0 || options.max_trials < 0)
    refuse("hnstune_tune needs a budget and a number of trials that are zero or more.");
  Reporter reporter(options);
  const Workspace workspace{text(options.database), reporter.control()};
  Selection selection{.spec = text(options.spec)};
  if (selection.spec.empty()) selection.kernels = {options.kernel};
  const Workloads workloads = selection.workloads(workspace.control.warn);
  const Shape asked = parse_shape(text(options.size));
  const Instance own = describe_usable(device);
  const Database database = workspace.write_db();

  const TuneObserver observer{[&](const Question&, const Trial&, double done) { reporter.count_trial(done); },
                              [](const Tuned& tuned, const DeviceInfo&) {
                                if (!tuned.result) throw Error(Status::no_result, tuned.failure);
                              }};
  std::vector<Snapshot> snapshots = find_devices(database, workspace.control);
  try_new_units(database, snapshots, std::to_string(counterpart(own, snapshots).index), workloads, workspace.control);
  tune(database, {counterpart(own, snapshots)}, workloads, {asked},
       {.effort = {options.budget_seconds, options.max_trials}, .seed = options.seed, .force = options.force != 0},
       workspace.control, observer);
  reporter.finish();
}

}  // namespace
}  // namespace hnstune

hnstune_status hnstune_tune(cl_device_id device, const hnstune_tune_options* options) {
  return hnstune::guarded([&] {
    if (device == nullptr || options == nullptr) hnstune::refuse("hnstune_tune was given a null pointer.");
    if (options->struct_size < offsetof(hnstune_tune_options, user) + sizeof options->user)
      hnstune::refuse("hnstune_tune needs struct_size to be sizeof(hnstune_tune_options).");
    hnstune_tune_options known{};
    std::memcpy(&known, options, std::min(options->struct_size, sizeof known));
    hnstune::tune_for_application(device, known);
  });
}
