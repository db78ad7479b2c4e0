// Lines of a text file, whatever its line ends, and buffered text output.
#pragma once

#include <fmt/compile.h>
#include <fmt/format.h>

#include <istream>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "core/files.hpp"

namespace hnstune {

class LineReader {
 public:
  LineReader(std::istream& in, std::string name, size_t longest) : in_(in), name_(std::move(name)), longest_(longest) {}

  /// Without its end, or a byte order mark. Valid until the next call.
  std::optional<std::string_view> next();
  /// "FILE, line N" of the line given last.
  [[nodiscard]] std::string where() const { return fmt::format("{}, line {}", name_, number_); }
  [[nodiscard]] size_t number() const { return number_; }

 private:
  std::istream& in_;
  std::string name_;
  size_t longest_;
  std::string buffer_;
  size_t at_ = 0, number_ = 0;
};

/// Rows of text, or the items of one JSON array. Nothing is complete before `finish`.
class RowWriter {
 public:
  /// With a `json_key`, the output is {"KEY": [rows]}.
  RowWriter(int fd, const std::string& json_key);

  [[nodiscard]] bool is_json() const { return json_; }

  template <class Format, class... Args>
  void row(const Format& format, const Args&... args) {
    if (json_ && std::exchange(started_, true)) text_.push_back(',');
    fmt::format_to(fmt::appender(text_), format, args...);
    text_.push_back('\n');
    if (text_.size() > 1 << 20) flush();
  }

  void finish();

 private:
  void flush();

  int fd_;
  bool json_, started_ = false;
  fmt::memory_buffer text_;
};

}  // namespace hnstune
