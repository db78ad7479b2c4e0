// A TCP connection on which every wait has a limit.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/clock.hpp"
#include "core/os/files.hpp"

namespace hnstune::os {

class Socket {
 public:
  /// Takes over an accepted connection.
  explicit Socket(int fd);

  /// Appends what arrives in that time, if anything. False once nothing more will.
  bool receive(std::string& bytes, Seconds patience) const;
  /// How many of the bytes there was room for, without waiting; nothing if the other side is gone.
  [[nodiscard]] std::optional<size_t> send(std::string_view bytes) const;
  [[nodiscard]] bool wait_for_room(Seconds patience) const;

  /// Also ends another thread's wait in `receive`.
  void stop_receiving() const;
  void stop_sending() const;
  /// Closing will discard what is unsent, and show as an error on the other side.
  void abandon() const;

 private:
  Descriptor fd_;
};

/// Lets this process open as many files and sockets as it may, and returns that number.
size_t raise_descriptor_limit();

}  // namespace hnstune::os
