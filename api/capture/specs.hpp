// Makes specs of recorded launches, and runs each once against what the launch wrote.
#pragma once

#include "api/devices.hpp"
#include "api/remote_device.hpp"
#include "spec/captured/recorded.hpp"

namespace hnstune {

/// The launches of one kernel that were alike.
struct CapturedLaunch {
  uint64_t launches = 0;
  double seconds = 0;  ///< of them all
  std::vector<size_t> global, local;
  std::string spec;      ///< empty unless it has passed
  std::string draft;     ///< the spec, if it has not
  std::string obstacle;  ///< why there is no spec, as a clause
  std::vector<std::string> warnings;
};

class SpecMaker {
 public:
  explicit SpecMaker(const Workspace& workspace);

  /// Removes the folder if nothing can be made of it.
  void make(const std::filesystem::path& folder, CapturedLaunch& launch);

 private:
  /// The one that made the launch, or else the first.
  RemoteDevice& device_for(const capture::Record& record, const CapturedLaunch& launch);
  /// Leaves the draft with the strictest check that it passes. Returns why it passes none.
  std::string write_and_check(spec::RecordedLaunch& recorded, const std::filesystem::path& draft,
                              CapturedLaunch& launch);
  /// What is wrong with it; empty if it passes.
  std::string fault_of(const std::filesystem::path& spec, RemoteDevice& device);

  const Workspace& workspace_;
  Control control_;
  std::vector<std::string> heard_;  ///< the warnings of the last check
  std::optional<Database> database_;
  std::vector<Instance> instances_;
  std::optional<RemoteDevice> device_;
};

}  // namespace hnstune
