// The C API with ownership and exceptions. Needs C++11.
#pragma once

#include <hnstune/hnstune.h>

#include <exception>
#include <functional>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

namespace hnstune {

using Settings = std::shared_ptr<const hnstune_settings>;

// What every call here throws.
class Failure : public std::runtime_error {
 public:
  explicit Failure(hnstune_status failed) : std::runtime_error(hnstune_error()), status(failed) {}

  static void check(hnstune_status status) {
    if (status != HNSTUNE_OK) throw Failure(status);
  }

  hnstune_status status;
};

class Store {
 public:
  explicit Store(const std::string& path) {
    hnstune_store* opened = nullptr;
    Failure::check(hnstune_open(path.c_str(), &opened));
    store_.reset(opened, hnstune_close);
  }

  // NOLINTNEXTLINE(modernize-use-nodiscard): the attribute needs C++17
  Settings lookup(cl_device_id device, const std::string& kernel, const std::string& size = "",
                  hnstune_scenario scenario = HNSTUNE_RESIDENT) const {
    const hnstune_settings* found = nullptr;
    Failure::check(hnstune_lookup(store_.get(), device, kernel.c_str(), size.c_str(), scenario, &found));
    return {found, hnstune_free};
  }

 private:
  std::shared_ptr<hnstune_store> store_;
};

// 1, 0, or -1 if the store does not tell. So `!tuned_for(...)` holds only where the source is known to be another.
inline int tuned_for(const Settings& settings, const std::string& source) {
  return hnstune_tuned_for(settings.get(), source.c_str());
}

// All steps of some settings, built for your queue. Copies share their arguments.
class Run {
 public:
  Run(const Settings& settings, cl_command_queue queue, const std::vector<std::string>& sources = {},
      const std::string& more_options = "") {
    std::vector<const char*> texts(sources.size());
    for (size_t i = 0; i < texts.size(); ++i) texts[i] = sources[i].c_str();
    hnstune_run* built = nullptr;
    Failure::check(hnstune_build(settings.get(), queue, texts.size(), texts.data(), more_options.c_str(), &built));
    run_.reset(built, hnstune_release);
  }

  // A cl_mem, cl::Buffer or cl::Image, or a scalar of the kernel's own type.
  template <class T>
  Run& set(const std::string& name, const T& value) {
    // NOLINTNEXTLINE(bugprone-sizeof-expression): a cl_mem is a pointer
    Failure::check(hnstune_set(run_.get(), name.c_str(), sizeof value, std::addressof(value)));
    return *this;
  }

  void enqueue(const std::vector<cl_event>& wait_list = {}, cl_event* done = nullptr) {
    Failure::check(hnstune_enqueue(run_.get(), static_cast<cl_uint>(wait_list.size()), wait_list.data(), done));
  }

 private:
  std::shared_ptr<hnstune_run> run_;
};

struct TuneOptions {
  std::string database;      // made if need be; empty for the command's own
  std::string kernel, spec;  // a built-in kernel's name, or a T1 file
  std::string size;
  double budget_seconds = 0;  // zeros mean the usual
  cl_long max_trials = 0;
  cl_ulong seed = 0;
  bool force = false;
  std::function<bool(const hnstune_progress&)> progress;  // returns whether to go on
};

// False if it was cancelled. What `progress` throws cancels it too, and is thrown on.
inline bool tune(cl_device_id device, const TuneOptions& options) {
  struct Call {
    const TuneOptions& options;
    std::exception_ptr thrown;

    static int report(const hnstune_progress* progress, void* user) {
      Call& call = *static_cast<Call*>(user);
      try {
        return !call.options.progress || call.options.progress(*progress) ? 0 : 1;
      } catch (...) {
        call.thrown = std::current_exception();
        return 1;
      }
    }
  } call{options, nullptr};
  const hnstune_tune_options plain{sizeof plain,
                                   options.database.c_str(),
                                   options.kernel.c_str(),
                                   options.spec.c_str(),
                                   options.size.c_str(),
                                   options.budget_seconds,
                                   options.max_trials,
                                   options.seed,
                                   options.force ? 1 : 0,
                                   Call::report,
                                   &call};
  const hnstune_status status = hnstune_tune(device, &plain);
  if (call.thrown) std::rethrow_exception(call.thrown);
  if (status != HNSTUNE_OK && status != HNSTUNE_CANCELLED) throw Failure(status);
  return status == HNSTUNE_OK;
}

}  // namespace hnstune
