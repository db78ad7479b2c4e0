// One connection to the service, with the limits on how long and how slow its requests and its reading may be.
#pragma once

#include <atomic>

#include "core/os/socket.hpp"

namespace hnstune::cli {

/// Thrown to answer with an error.
struct HttpError {
  int status = 0;
  std::string sentence;
};

class Client {
 public:
  using Clock = std::chrono::steady_clock;

  /// How long a connection is kept for a further request to begin.
  static constexpr std::chrono::seconds keep_alive{1};

  /// `stalled` counts the clients that an answer is waiting for.
  Client(int socket, std::atomic<int>& stalled) : socket_(socket), stalled_(stalled) {}

  /// The next request up to the end of its headers, or nothing if there is no other. Throws HttpError.
  std::optional<std::string> next_request();
  /// Whether that request, even if it was refused, wants no body.
  [[nodiscard]] bool asked_for_head() const { return asked_for_head_; }
  /// False if the client is gone, or was given up.
  bool send(std::string_view bytes);
  /// Lets what was sent arrive before the connection closes.
  void finish();
  /// In place of `finish`, so that half an answer cannot pass for a whole one.
  void abandon() const { socket_.abandon(); }

  // For other threads.
  /// Since when it has owed a request; the end of time while it is being answered.
  [[nodiscard]] Clock::time_point waiting_since() const { return waiting_since_; }
  /// Waits for this client no longer. An answer that it is reading goes on.
  void dismiss();

 private:
  [[nodiscard]] bool wait_for_reading() const;

  os::Socket socket_;
  std::atomic<int>& stalled_;
  std::string received_;
  bool is_new_ = true, asked_for_head_ = false;
  std::atomic<Clock::time_point> waiting_since_ = Clock::time_point::max();
  std::atomic<bool> dismissed_ = false;
};

}  // namespace hnstune::cli
