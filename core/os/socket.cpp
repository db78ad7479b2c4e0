#include "core/os/socket.hpp"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/resource.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cmath>

namespace hnstune::os {
namespace {

/// Without a limit, the kernel takes megabytes for each peer that reads nothing.
constexpr int most_unsent_bytes = 64 << 10;

bool becomes_ready(int fd, short events, Seconds patience) {
  pollfd watched{fd, events, 0};
  return poll(&watched, 1, static_cast<int>(std::ceil(std::max(patience.count(), 0.0) * 1e3))) > 0;
}

}  // namespace

Socket::Socket(int fd) : fd_(fd) {
  setsockopt(fd, IPPROTO_TCP, TCP_NOTSENT_LOWAT, &most_unsent_bytes, sizeof most_unsent_bytes);
}

bool Socket::receive(std::string& bytes, Seconds patience) const {
  if (!becomes_ready(fd_.get(), POLLIN, patience)) return true;
  std::array<char, 4096> block{};
  const ssize_t count = recv(fd_.get(), block.data(), block.size(), MSG_DONTWAIT);
  if (count < 0) return errno == EAGAIN;
  bytes.append(block.data(), count);
  return count > 0;
}

std::optional<size_t> Socket::send(std::string_view bytes) const {
  const ssize_t count = ::send(fd_.get(), bytes.data(), bytes.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
  if (count < 0 && errno != EAGAIN) return std::nullopt;
  return std::max<ssize_t>(count, 0);
}

bool Socket::wait_for_room(Seconds patience) const { return becomes_ready(fd_.get(), POLLOUT, patience); }

void Socket::stop_receiving() const { shutdown(fd_.get(), SHUT_RD); }
void Socket::stop_sending() const { shutdown(fd_.get(), SHUT_WR); }

void Socket::abandon() const {
  const linger not_at_all{1, 0};
  setsockopt(fd_.get(), SOL_SOCKET, SO_LINGER, &not_at_all, sizeof not_at_all);
}

size_t raise_descriptor_limit() {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  const rlimit raised{limit.rlim_max, limit.rlim_max};
  return setrlimit(RLIMIT_NOFILE, &raised) == 0 ? raised.rlim_cur : limit.rlim_cur;
}

}  // namespace hnstune::os
