// What a worker can be asked, and what it answers. A request names its task and its reply's type. Bulk data never
// crosses: each side makes its own from a name, a shape and a seed.
#pragma once

#include "core/control.hpp"
#include "core/error.hpp"
#include "core/json.hpp"

namespace hnstune::remote {

/// A built-in workload by its name, or a user's by its spec file.
struct KernelId {
  std::string name, spec, hash;
};

struct ProblemId {
  KernelId kernel;
  Shape shape;
  uint64_t seed = 0;
};

/// Of other inputs than the search uses.
inline ProblemId fresh_problem(const ProblemId& usual, const Shape& shape) {
  return {usual.kernel, shape, usual.seed + 1};
}

struct Enumerate {
  static constexpr const char* task = "enumerate";
  using Reply = HostSurvey;
};

struct TryMemoryFlags {
  static constexpr const char* task = "memory flags";
  using Reply = std::map<std::string, std::string>;
};

/// Answers with what is known, and one suite's figures.
struct MeasureDevice {
  static constexpr const char* task = "measure";
  using Reply = Measured;
  Suite suite = Suite::memory;
  Measured known;
};

/// Whether the driver's event times are true.
struct TryEvents {
  static constexpr const char* task = "events";
  using Reply = bool;
};

/// Whether the driver runs work-groups beyond CL_KERNEL_WORK_GROUP_SIZE.
struct TryLargestGroup {
  static constexpr const char* task = "largest group";
  using Reply = bool;
};

/// Fails if a special unit does not work. If `timed`, answers with several runs' seconds for one bit.
struct TryUnit {
  static constexpr const char* task = "unit";
  using Reply = std::vector<double>;
  std::string unit;
  bool timed = false;
};

struct InspectKernel {
  static constexpr const char* task = "kernel";
  using Reply = Properties;
  KernelId kernel;
};

/// Examines the reference, and answers with warnings.
struct Examine {
  static constexpr const char* task = "examine";
  using Reply = std::vector<std::string>;
  ProblemId problem;
};

/// Answers with the seconds that the host takes for the problem; zero where it has no code for it.
struct TimeHost {
  static constexpr const char* task = "host";
  using Reply = double;
  ProblemId problem;
};

struct Evaluation {
  Trial trial;
  bool damaged = false;           ///< the candidate may have harmed the worker
  bool over_group_limit = false;  ///< it was refused for CL_KERNEL_WORK_GROUP_SIZE
};

struct Evaluate {
  static constexpr const char* task = "evaluate";
  using Reply = Evaluation;
  ProblemId problem;
  Scenario scenario = Scenario::resident;
  Request request;
  bool by_events = true, group_limit_binds = true;
};

/// Only builds, for the driver's cache.
struct Build {
  static constexpr const char* task = "build";
  using Reply = bool;
  ProblemId problem;
  Config config;
};

struct InspectPlan {
  static constexpr const char* task = "plan";
  using Reply = Plan;
  ProblemId problem;
  Config config;
};

struct Draft {
  std::string text;
  std::vector<std::string> guesses;
};

/// A first spec for a kernel file, to be saved in `folder`.
struct DraftSpec {
  static constexpr const char* task = "draft";
  using Reply = Draft;
  std::string file, folder, kernel;
  std::vector<std::string> defines, include_folders;
};

/// The names and types of the arguments of a spec's kernel.
struct TypeArguments {
  static constexpr const char* task = "types";
  using Reply = Json;
  std::string spec;
};

/// One request on the wire.
struct Envelope {
  std::string task;
  int ordinal = 0;  ///< with `model`, the device
  std::string model;
  Json body;
  std::map<std::string, std::string> units;  ///< what is known of the device's
};

/// What a worker sends: any number of activities, reports and questions, and then a reply or an error. A question
/// holds Outputs, and is answered with their fault.
struct Note {
  enum class Kind { activity, report, question, reply, error };

  Kind kind = Kind::reply;
  Json body;
  Activity activity = Activity::prepare;
  Status status = Status::failed;
  std::string text;  ///< the activity's culprit, or the error's sentence
};

HNSTUNE_DECLARE_JSON(MeasureDevice);
HNSTUNE_DECLARE_JSON(TryUnit);
HNSTUNE_DECLARE_JSON(InspectKernel);
HNSTUNE_DECLARE_JSON(Examine);
HNSTUNE_DECLARE_JSON(TimeHost);
HNSTUNE_DECLARE_JSON(Evaluation);
HNSTUNE_DECLARE_JSON(Evaluate);
HNSTUNE_DECLARE_JSON(Build);
HNSTUNE_DECLARE_JSON(InspectPlan);
HNSTUNE_DECLARE_JSON(Draft);
HNSTUNE_DECLARE_JSON(DraftSpec);
HNSTUNE_DECLARE_JSON(TypeArguments);
HNSTUNE_DECLARE_JSON(Envelope);
HNSTUNE_DECLARE_JSON(Note);

/// As CBOR. False if the other side is gone.
bool send_json(int channel, const Json& json);
/// Nothing if the other side is gone.
std::optional<Json> receive_json(int channel);

}  // namespace hnstune::remote
