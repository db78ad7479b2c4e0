// What can go wrong in a driver, in words.
#pragma once

#include <CL/opencl.hpp>
#include <stdexcept>
#include <string>

namespace hnstune {

/// Holds the compiler's log.
class BuildFailure : public std::runtime_error {
  using std::runtime_error::runtime_error;
};

std::string error_name(cl_int code);
/// "clCreateBuffer failed with CL_OUT_OF_RESOURCES"
std::string describe(const cl::Error& error);

}  // namespace hnstune
