// The one exception type of the libraries, and the exit statuses that its kinds stand for.
#pragma once

#include <fmt/format.h>

#include <stdexcept>
#include <string>

namespace hnstune {

enum class Status { done = 0, failed = 1, bad_input = 2, no_device = 3, no_result = 4 };

class Error : public std::runtime_error {
 public:
  Error(Status status, const std::string& sentence) : std::runtime_error(sentence), status_(status) {}
  [[nodiscard]] Status status() const { return status_; }

 private:
  Status status_;
};

template <class... Args>
[[noreturn]] void fail(Status status, fmt::format_string<Args...> sentence, Args&&... args) {
  throw Error(status, fmt::format(sentence, std::forward<Args>(args)...));
}

template <class... Args>
[[noreturn]] void refuse(fmt::format_string<Args...> sentence, Args&&... args) {
  fail(Status::bad_input, sentence, std::forward<Args>(args)...);
}

}  // namespace hnstune
