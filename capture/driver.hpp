// What lies beneath the layer: the calls of the next one or of the driver, and the logbook.
#pragma once

#include <CL/cl_layer.h>

#include <string>

#include "core/capture/logbook.hpp"

namespace hnstune::capture {

// Both are set once, before any call reaches the layer.
inline cl_icd_dispatch next;
inline Logbook* logbook = nullptr;

/// Zero where the driver does not tell.
template <class Value, class Ask, class Object>
Value info(Ask ask, Object object, cl_uint name) {
  Value value{};
  ask(object, name, sizeof(Value), &value, nullptr);  // NOLINT(bugprone-sizeof-expression): handles are pointers
  return value;
}

template <class Ask, class Object>
std::string text_info(Ask ask, Object object, cl_uint name) {
  size_t size = 0;
  ask(object, name, 0, nullptr, &size);
  std::string text(size + 1, '\0');
  ask(object, name, size, text.data(), nullptr);
  return text.substr(0, text.find('\0'));
}

/// CL_COMPLETE, below that for a failure, and above it for a command that has not ended.
inline cl_int progress_of(cl_event event) {
  return info<cl_int>(next.clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS);
}

/// Nothing that goes wrong in the layer may reach the program.
template <class Work>
void quietly(const Work& work) noexcept {
  try {
    work();
  } catch (const std::exception&) {
  }
}

}  // namespace hnstune::capture
