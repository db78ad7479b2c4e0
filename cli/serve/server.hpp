// An HTTP server for GET that slow clients cannot use up, and whose every error has a JSON body.
#pragma once

#include <httplib.h>

#include <condition_variable>
#include <list>
#include <mutex>
#include <stop_token>

#include "cli/serve/client.hpp"

namespace hnstune::cli {

/// httplib accepts, parses and formats. Its pool of threads and its socket reads are replaced: each connection has a
/// thread of its own, and a `Client`.
class HttpServer : private httplib::Server {
 public:
  /// `answer`, and any content provider that it sets, may throw Error or HttpError.
  explicit HttpServer(Handler answer);

  /// Returns the port, which is any free one for 0.
  int bind(const std::string& host, int port);
  /// Returns when the last connection has ended; false if that was not for the stop.
  bool run(const std::stop_token& stop);

 private:
  bool process_and_close_socket(socket_t socket) override;
  void make_room(std::unique_lock<std::mutex>& lock, size_t most);
  template <class... Rest>
  bool process(httplib::Stream& stream, Rest&&... rest);
  void converse(Client& client);
  void handle(const httplib::Request& request, httplib::Response& response) const;

  Handler answer_;
  size_t most_clients_;
  std::atomic<int> stalled_ = 0;
  std::mutex mutex_;
  std::condition_variable client_left_;
  std::list<Client> clients_;
};

}  // namespace hnstune::cli
