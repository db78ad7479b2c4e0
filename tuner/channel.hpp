// Messages between a worker and its supervisor: a length, then CBOR, on a descriptor that no driver prints to.
#pragma once

#include <optional>

#include "core/json.hpp"

namespace hnstune {

constexpr int worker_channel_fd = 3;
/// Where a job writes its results.
constexpr int worker_output_fd = 4;

/// False if the other side is gone.
bool send_message(int fd, const Json& message);
/// Nothing if the other side is gone.
std::optional<Json> receive_message(int fd);

}  // namespace hnstune
