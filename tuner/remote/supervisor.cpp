#include "tuner/remote/supervisor.hpp"

#include "core/os/host.hpp"
#include "core/text.hpp"

namespace hnstune::remote {
namespace {

/// How soon a stop is noticed.
constexpr Seconds poll_period{0.05};

std::filesystem::path worker_program() {
  const std::string named = os::variable("HNSTUNE_WORKER");
  return named.empty() ? installed_part("hnstune-worker", ", or name it in HNSTUNE_WORKER")
                       : std::filesystem::path(named);
}

/// The two loaders in use read different variables; each ignores the other's.
std::map<std::string, std::string> variables_for(const Runtime& runtime) {
  if (runtime.library.empty()) return {};
  return {{"OCL_ICD_VENDORS", runtime.file.empty() ? runtime.library : runtime.file},
          {"OCL_ICD_FILENAMES", runtime.library}};
}

}  // namespace

std::filesystem::path installed_part(const std::string& name, const char* other_remedy) {
  const std::filesystem::path here = os::own_folder();
  for (const char* folder : {"", "hnstune", HNSTUNE_BIN_TO_LIB "/hnstune"}) {
    if (std::error_code absent; std::filesystem::exists(here / folder / name, absent)) return here / folder / name;
  }
  fail(Status::failed, "There is no {} beside {}; install it{}.", name, here.string(), other_remedy);
}

std::string overdue(Activity activity, Seconds allowed) {
  const char* what = std::array{"the driver", "the build", "the run"}.at(static_cast<size_t>(activity));
  return fmt::format("{} did not end within {}", what, duration_text(allowed.count()));
}

Supervisor::Supervisor(const Runtime& runtime, const Control& control, int output_fd, os::Group group)
    : control_(control), child_(worker_program(), HNSTUNE_VERSION, variables_for(runtime), output_fd, group) {}

void Supervisor::post(const Envelope& envelope) {
  child_.forget_printed();
  send_json(child_.channel(), envelope);  // A worker that is gone is noticed while waiting for it.
}

void Supervisor::report_death(const std::string& culprit) {
  const os::Ending ending = child_.kill();
  if (ending.reader_left) throw Stopped{true};
  control_.throw_if_stopped();
  const std::string printed(trim(child_.printed()));
  throw WorkerLost(
      Outcome::crashed,
      fmt::format("the worker died ({}){}{}", ending.description, printed.empty() ? "" : " after printing: ", printed),
      culprit);
}

Note Supervisor::next_note(const std::string& culprit) {
  const auto received = receive_json(child_.channel());
  if (!received) report_death(culprit);
  Note note = *received;
  if (note.kind == Note::Kind::error) throw Error(note.status, note.text);
  return note;
}

bool Supervisor::has_replied() {
  while (os::has_news(child_.channel(), Seconds(0))) {
    if (next_note("").kind == Note::Kind::reply) return true;
  }
  return false;
}

Json Supervisor::next_reply(const Deadlines& deadlines, const Listener& listener) {
  Note doing{Note::Kind::activity};
  Seconds allowed = deadlines.prepare;
  Seconds grace{0};  // Some drivers finish compiling at the first launch.
  for (Stopwatch watch;;) {
    control_.throw_if_stopped();
    if (!os::has_news(child_.channel(), poll_period)) {
      if (watch.seconds() < allowed.count()) continue;
      child_.kill();
      throw WorkerLost(Outcome::timeout, overdue(doing.activity, allowed), doing.text, doing.activity == Activity::run);
    }
    Note note = next_note(doing.text);
    switch (note.kind) {
      case Note::Kind::reply: return std::move(note.body);
      case Note::Kind::report:
        if (listener) listener(note.body);
        break;
      case Note::Kind::question: send_json(child_.channel(), control_.judge(note.body)); break;
      default:
        if (doing.activity == Activity::build) grace += Seconds(watch.seconds());
        doing = note;
        allowed = note.activity == Activity::run     ? deadlines.run + std::exchange(grace, {})
                  : note.activity == Activity::build ? deadlines.build
                                                     : deadlines.prepare;
    }
    watch = {};
  }
}

}  // namespace hnstune::remote
