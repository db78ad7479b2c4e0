#include "cli/serve/client.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/text.hpp"

namespace hnstune::cli {
namespace {

/// In all, since a limit on each read lets a byte a second go on for ever.
constexpr std::chrono::seconds request_time{5};

/// The first is httplib's own, for the request line and for each header.
constexpr size_t longest_line = 8 << 10, most_header_bytes = 16 << 10;

/// How long a client may read nothing. Each that does holds a part of its answer in memory, so a crowd gets less.
constexpr std::chrono::seconds reading_pause{30}, reading_pause_in_crowd{1};
constexpr int crowd_of_stalled = 32;

/// Closing with bytes unread resets the connection, which can destroy the answer on its way.
constexpr std::chrono::seconds closing_time{1};

/// The length of the request that `bytes` start with, or zero if more must come.
size_t request_length(std::string_view bytes) {
  size_t headers = 0;
  for (size_t at = 0; at < bytes.size();) {
    const std::string_view line = bytes.substr(at, std::min(bytes.find('\n', at), bytes.size()) - at + 1);
    const bool is_first = at == 0;
    at += line.size();
    if (is_first && line.size() > longest_line) throw HttpError{414, "The address is over 8 KiB."};
    if (!is_first) headers += line.size();
    if (line.size() > longest_line || headers > most_header_bytes)
      throw HttpError{431, "The headers are over 16 KiB, or one is over 8 KiB."};
    if (!line.ends_with('\n')) break;
    // What is malformed ends here, so that it is refused at once.
    if (line == "\r\n" || !line.ends_with("\r\n") || (is_first && line.find(" HTTP/1.") == std::string_view::npos))
      return at;
  }
  return 0;
}

}  // namespace

std::optional<std::string> Client::next_request() {
  const bool is_first = std::exchange(is_new_, false);
  waiting_since_ = Clock::now();
  bool open = true;
  if (!is_first && received_.empty()) {
    open = socket_.receive(received_, keep_alive);
    if (received_.empty()) return std::nullopt;
  }
  const Clock::time_point deadline = Clock::now() + request_time;
  for (;; open = socket_.receive(received_, deadline - Clock::now())) {
    received_.erase(0, received_.find_first_not_of("\r\n"));  // HTTP allows empty lines before a request.
    asked_for_head_ = received_.starts_with("HEAD ");
    if (const size_t length = request_length(received_); length > 0) {
      waiting_since_ = Clock::time_point::max();
      std::string request = received_.substr(0, length);
      received_.erase(0, length);
      return request;
    }
    if (Clock::now() >= deadline)
      throw HttpError{408, fmt::format("The request did not arrive within {} s.", request_time.count())};
    if (open) continue;
    if (dismissed_) throw HttpError{408, "The service is full or stopping, and cannot wait for this request."};
    if (received_.empty()) return std::nullopt;
    throw HttpError{400, "The request ends before its headers do."};
  }
}

bool Client::wait_for_reading() const {
  const Clock::time_point deadline = Clock::now() + reading_pause;
  ++stalled_;
  while (!socket_.wait_for_room(reading_pause_in_crowd)) {
    if (dismissed_ || stalled_ > crowd_of_stalled || Clock::now() >= deadline) {
      --stalled_;
      return false;
    }
  }
  --stalled_;
  return true;
}

bool Client::send(std::string_view bytes) {
  while (const std::optional<size_t> sent = socket_.send(bytes)) {
    bytes.remove_prefix(*sent);
    if (bytes.empty()) return true;
    if (!wait_for_reading()) break;
  }
  return false;
}

void Client::finish() {
  socket_.stop_sending();
  const Clock::time_point start = Clock::now();
  waiting_since_ = std::min(waiting_since(), start);
  while (Clock::now() < start + closing_time && socket_.receive(received_, start + closing_time - Clock::now()))
    received_.clear();
}

void Client::dismiss() {
  dismissed_ = true;
  socket_.stop_receiving();
}

}  // namespace hnstune::cli
