// What can go wrong in a driver, in words.
#pragma once

#include <CL/opencl.hpp>
#include <stdexcept>
#include <string>

namespace hnstune {

/// Holds the compiler's log.
class BuildFailure : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The program builds, but lacks the kernel.
class NoSuchKernel : public BuildFailure {
  using BuildFailure::BuildFailure;
};

/// A launch that would break a limit of its kernel, and was never handed to the driver.
class LaunchRefused : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The limit is CL_KERNEL_WORK_GROUP_SIZE, which some drivers understate.
class OverGroupLimit : public LaunchRefused {
  using LaunchRefused::LaunchRefused;
};

/// A driver's error that tells which argument or buffer the call was about.
class NamedError : public cl::Error {
 public:
  NamedError(const cl::Error& error, const std::string& subject)
      : cl::Error(error), call_(error.what() + (" for " + subject)) {}
  [[nodiscard]] const char* what() const noexcept override { return call_.what(); }

 private:
  std::runtime_error call_;  ///< holds the text, and is copied without throwing
};

std::string error_name(cl_int code);
/// "clCreateBuffer failed with CL_OUT_OF_RESOURCES"
std::string describe(const cl::Error& error);

}  // namespace hnstune
