#include "core/os/channel.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include <cerrno>

namespace hnstune::os {
namespace {

constexpr uint32_t largest_frame = 1U << 28;

template <class Byte, class Transport>
bool move_all(Byte* at, size_t size, Transport transport) {
  while (size > 0) {
    const ssize_t count = transport(at, size);
    if (count < 0 && errno == EINTR) continue;
    if (count <= 0) return false;
    at += count;
    size -= count;
  }
  return true;
}

bool send_all(int channel, const void* data, size_t size) {
  return move_all(static_cast<const char*>(data), size,
                  [&](const char* at, size_t count) { return send(channel, at, count, MSG_NOSIGNAL); });
}

bool receive_all(int channel, void* data, size_t size) {
  return move_all(static_cast<char*>(data), size, [&](char* at, size_t count) { return recv(channel, at, count, 0); });
}

}  // namespace

bool adopt_socket(int fd) {
  struct stat file {};
  return fstat(fd, &file) == 0 && S_ISSOCK(file.st_mode) && fcntl(fd, F_SETFD, FD_CLOEXEC) == 0;
}

bool send_frame(int channel, const Frame& frame) {
  const auto size = static_cast<uint32_t>(frame.size());
  // In one piece, so that a sender which is paused leaves no reader waiting within a short frame.
  std::string whole(reinterpret_cast<const char*>(&size), sizeof size);
  whole.append(frame.begin(), frame.end());
  return send_all(channel, whole.data(), whole.size());
}

std::optional<Frame> receive_frame(int channel) {
  uint32_t size = 0;
  if (!receive_all(channel, &size, sizeof size) || size > largest_frame) return std::nullopt;
  Frame frame(size);
  if (!receive_all(channel, frame.data(), size)) return std::nullopt;
  return frame;
}

bool send_line(int channel, std::string line) {
  line += '\n';
  return send_all(channel, line.data(), line.size());
}

std::optional<std::string> receive_line(int channel) {
  std::string line;
  for (char next = 0; receive_all(channel, &next, 1); line += next) {
    if (next == '\n') return line;
  }
  return std::nullopt;
}

bool has_news(std::span<const int> channels, Seconds patience) {
  std::vector<pollfd> waiting;
  for (const int channel : channels) waiting.push_back({channel, POLLIN, 0});
  return poll(waiting.data(), waiting.size(), static_cast<int>(1000 * patience.count())) > 0;
}

}  // namespace hnstune::os
