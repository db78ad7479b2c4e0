#include "tuner/channel.hpp"

#include <sys/socket.h>

namespace hnstune {
namespace {

template <class Transport>
bool move_all(void* data, size_t size, Transport transport) {
  for (auto* at = static_cast<char*>(data); size > 0;) {
    const ssize_t count = transport(at, size);
    if (count < 0 && errno == EINTR) continue;
    if (count <= 0) return false;
    at += count;
    size -= count;
  }
  return true;
}

}  // namespace

bool send_message(int fd, const Json& message) {
  std::vector<uint8_t> bytes = Json::to_cbor(message);
  auto size = static_cast<uint32_t>(bytes.size());
  const auto put = [&](char* at, size_t count) { return send(fd, at, count, MSG_NOSIGNAL); };
  return move_all(&size, sizeof size, put) && move_all(bytes.data(), size, put);
}

std::optional<Json> receive_message(int fd) {
  const auto get = [&](char* at, size_t count) { return recv(fd, at, count, 0); };
  uint32_t size = 0;
  if (!move_all(&size, sizeof size, get) || size > 1U << 28) return std::nullopt;
  std::vector<uint8_t> bytes(size);
  if (!move_all(bytes.data(), size, get)) return std::nullopt;
  Json message = Json::from_cbor(bytes, true, false);
  if (message.is_discarded()) return std::nullopt;  // A stray kernel has written over the worker's memory.
  return message;
}

}  // namespace hnstune
