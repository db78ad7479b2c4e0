#include "formats/lines.hpp"

#include <algorithm>
#include <cstring>

#include "core/error.hpp"

namespace hnstune {

std::optional<std::string_view> LineReader::next() {
  size_t end = at_;
  for (;;) {
    end += std::strcspn(buffer_.c_str() + end, "\r\n");  // It also stops at a zero byte.
    if (end - at_ > longest_) refuse("{}, line {} is longer than the limit of {} bytes.", name_, number_ + 1, longest_);
    if (end + 1 < buffer_.size() || !in_) break;  // One byte beyond, to see the whole of "\r\n".
    buffer_.erase(0, at_);
    end -= std::exchange(at_, 0);
    const size_t kept = buffer_.size();
    constexpr std::streamsize block = 1 << 18;
    buffer_.resize(kept + block);
    buffer_.resize(kept + in_.read(&buffer_[kept], block).gcount());
  }
  if (at_ >= buffer_.size()) return std::nullopt;
  ++number_;
  if (end < buffer_.size() && buffer_[end] == 0)
    refuse("{} holds a zero byte, as UTF-16 and binary files do; save it as UTF-8 text.", where());
  std::string_view line(&buffer_[at_], end - at_);
  at_ = std::min(end + (buffer_[end] == '\r' && buffer_[end + 1] == '\n' ? 2 : 1), buffer_.size());
  if (line.starts_with("\xEF\xBB\xBF")) line.remove_prefix(3);
  return line;
}

RowWriter::RowWriter(int fd, const std::string& json_key) : fd_(fd), json_(!json_key.empty()) {
  if (json_) fmt::format_to(fmt::appender(text_), "{{\"{}\": [\n", json_key);
}

void RowWriter::flush() {
  write_all(fd_, {text_.data(), text_.size()});
  text_.clear();
}

void RowWriter::finish() {
  if (json_) text_.append(std::string_view("]}\n"));
  flush();
}

}  // namespace hnstune
