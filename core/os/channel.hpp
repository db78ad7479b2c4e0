// Messages over a socket between two processes: frames of bytes, or lines of text.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/clock.hpp"

namespace hnstune::os {

using Frame = std::vector<uint8_t>;

/// Keeps an inherited socket from this process's own children. False if the descriptor is no socket.
bool adopt_socket(int fd);

// Sending gives false, and receiving nothing, if the other side is gone.
bool send_frame(int channel, const Frame& frame);
std::optional<Frame> receive_frame(int channel);
bool send_line(int channel, std::string line);
std::optional<std::string> receive_line(int channel);

/// Whether any has something to receive, or has closed.
bool has_news(std::span<const int> channels, Seconds patience);
inline bool has_news(int channel, Seconds patience) { return has_news({&channel, 1}, patience); }

}  // namespace hnstune::os
