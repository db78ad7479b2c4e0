#include "cli/serve/server.hpp"

#include <algorithm>
#include <thread>

#include "core/error.hpp"
#include "core/json.hpp"
#include "core/text.hpp"

namespace hnstune::cli {
namespace {

/// Each is a thread, which takes about 15 KB while it waits. hnstune.service allows as many.
constexpr size_t most_connections = 2048;
/// For the database, its journal, temporary files and the standard streams.
constexpr size_t spare_descriptors = 64;
/// When the service is full, a client that has owed its request for this long makes way for a new one. Any that means
/// to ask has done so by then, and those that come straight back cannot keep the service spinning.
constexpr std::chrono::milliseconds request_time_when_full{250};
constexpr size_t requests_a_connection = 200;

std::string error_body(const std::string& sentence) { return dump({{"error", sentence}}) + '\n'; }

/// For the exception that is being handled.
HttpError current_error() {
  try {
    throw;
  } catch (const HttpError& error) {
    return error;
  } catch (const Error& error) {
    return {error.status() == Status::bad_input ? 400 : error.status() == Status::failed ? 503 : 404, error.what()};
  } catch (const std::exception& error) {
    return {500, error.what()};
  }
}

HttpError wrong_method() { return {405, "The service is read-only; use GET."}; }

bool only_reads(const httplib::Request& request) { return request.method == "GET" || request.method == "HEAD"; }

bool has_body(const httplib::Request& request) {
  return request.has_header("Transfer-Encoding") ||
         request.get_header_value("Content-Length").find_first_not_of('0') != std::string::npos;
}

void set_error(httplib::Response& response, const HttpError& error) {
  response.status = error.status;
  response.set_content(error_body(error.sentence), "application/json");
  if (error.status == 405) response.set_header("Allow", "GET, HEAD");
}

/// Gives a body to the errors that httplib finds itself.
void explain_refusal(const httplib::Request& request, httplib::Response& response) {
  if (response.status < 400 || !response.body.empty()) return;
  response.headers = {{"Connection", "close"}};
  if (response.status == 416) {
    set_error(response, {416, "The Range header is malformed; leave it out."});
  } else if (request.version.starts_with("HTTP/1.") && !only_reads(request)) {
    set_error(response, wrong_method());
  } else {
    set_error(response, {response.status, "The request is not well-formed HTTP/1.1."});
  }
  response.set_header("Content-Length", std::to_string(response.body.size()));
}

/// For where httplib has no request to answer, or has already begun another answer.
std::string error_answer(const HttpError& error, bool without_body) {
  static const std::map<int, const char*> reasons{{400, "Bad Request"},
                                                  {408, "Request Timeout"},
                                                  {414, "URI Too Long"},
                                                  {431, "Request Header Fields Too Large"},
                                                  {503, "Service Unavailable"}};
  const std::string body = error_body(error.sentence);
  return fmt::format(
      "HTTP/1.1 {} {}\r\nConnection: close\r\nContent-Length: {}\r\nContent-Type: application/json\r\n\r\n{}",
      error.status, reasons.contains(error.status) ? reasons.at(error.status) : "Error", body.size(),
      without_body ? "" : body);
}

/// httplib would keep only what follows a value's last equals sign, and so read `size=n=500,k=32` as 32.
httplib::Params parameters_of(std::string_view target) {
  const auto decoded = [](std::string_view text) { return httplib::detail::decode_url(std::string(text), true); };
  httplib::Params parameters;
  for (const std::string_view pair : split(target.substr(std::min(target.find('?'), target.size() - 1) + 1), "&")) {
    const size_t equals = std::min(pair.find('='), pair.size());
    parameters.emplace(decoded(pair.substr(0, equals)), decoded(pair.substr(std::min(equals + 1, pair.size()))));
  }
  return parameters;
}

/// Takes out of a request what httplib would do badly, and returns whether another may follow it.
bool prepare_request(httplib::Request& request) {
  request.params = parameters_of(request.target);
  request.ranges.clear();           // It would cut up errors too, and two requests may see different data.
  request.headers.erase("Expect");  // No body is wanted.
  // Its Brotli packs about a megabyte a second.
  const bool takes_gzip = request.get_header_value("Accept-Encoding").find("gzip") != std::string::npos;
  request.headers.erase("Accept-Encoding");
  if (takes_gzip) request.set_header("Accept-Encoding", "gzip");
  // A body is never read, and in HTTP/1.0 only the end of the connection can end a streamed answer.
  if (!has_body(request) && request.version == "HTTP/1.1") return true;
  request.headers.erase("Connection");
  request.set_header("Connection", "close");
  return false;
}

/// One request that has arrived, and its answer. The start of that is held back, so an early failure can replace it.
class Exchange : public httplib::Stream {
 public:
  /// `begun` is set once it is too late for that.
  Exchange(Client& client, std::string_view request, bool& begun) : client_(client), unread_(request), begun_(begun) {}

  ssize_t read(char* bytes, size_t size) override {
    const size_t count = unread_.copy(bytes, size);
    unread_.remove_prefix(count);
    return static_cast<ssize_t>(count);
  }

  ssize_t write(const char* bytes, size_t size) override {
    constexpr size_t most_held = 16 << 10;  // Most lookups fit, and go out in one piece.
    if (held_.size() + size <= most_held) {
      held_.append(bytes, size);
    } else {
      intact_ = flush() && client_.send({bytes, size});
    }
    return intact_ ? static_cast<ssize_t>(size) : -1;
  }

  bool flush() {
    begun_ = true;
    return intact_ && client_.send(std::exchange(held_, ""));
  }

  [[nodiscard]] bool is_readable() const override { return true; }
  [[nodiscard]] bool is_writable() const override { return intact_; }
  [[nodiscard]] socket_t socket() const override { return INVALID_SOCKET; }
  void get_remote_ip_and_port(std::string& /*ip*/, int& /*port*/) const override {}
  void get_local_ip_and_port(std::string& /*ip*/, int& /*port*/) const override {}

 private:
  Client& client_;
  std::string_view unread_;
  std::string held_;
  bool& begun_;
  bool intact_ = true;
};

struct NoQueue : httplib::TaskQueue {
  using Accepted = decltype(std::declval<httplib::TaskQueue&>().enqueue({}));  // Early versions return nothing.
  Accepted enqueue(std::function<void()> task) override {
    task();
    return static_cast<Accepted>(true);
  }
  void shutdown() override {}
};

}  // namespace

HttpServer::HttpServer(Handler answer) : answer_(std::move(answer)) {
  const size_t descriptors = os::raise_descriptor_limit();
  most_clients_ = std::min(most_connections, descriptors - std::min(spare_descriptors, descriptors / 2));
  new_task_queue = [] { return new NoQueue; };
  set_tcp_nodelay(true);
  set_keep_alive_max_count(requests_a_connection);
  set_keep_alive_timeout(Client::keep_alive.count());
  set_default_headers({{"Accept-Ranges", "none"}});
  // httplib's own options would let a second service share the port.
  set_socket_options([](socket_t socket) {
    const int on = 1;
    setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
  });
  set_pre_routing_handler([this](const httplib::Request& request, httplib::Response& response) {
    handle(request, response);
    return HandlerResponse::Handled;
  });
  set_post_routing_handler(explain_refusal);
}

int HttpServer::bind(const std::string& host, int port) {
  const int bound = port == 0 ? bind_to_any_port(host) : bind_to_port(host, port) ? port : -1;
  if (bound < 0) fail(Status::failed, "Cannot listen on {} port {}; choose another with --host or --port.", host, port);
  ::listen(svr_sock_, SOMAXCONN);  // httplib's queue of five drops bursts of connections.
  return bound;
}

bool HttpServer::run(const std::stop_token& stop) {
  {
    // httplib's own `stop` does nothing before it has begun to accept.
    const std::stop_callback on_stop(stop, [this] {
      const Descriptor listener(svr_sock_.exchange(INVALID_SOCKET));
      shutdown(listener.get(), SHUT_RDWR);
    });
    listen_after_bind();
  }
  std::unique_lock lock(mutex_);
  for (Client& client : clients_) client.dismiss();
  client_left_.wait(lock, [&] { return clients_.empty(); });
  return stop.stop_requested();
}

void HttpServer::make_room(std::unique_lock<std::mutex>& lock, size_t most) {
  while (clients_.size() >= most && svr_sock_ != INVALID_SOCKET) {
    Client& slowest = *std::ranges::min_element(clients_, {}, &Client::waiting_since);
    if (slowest.waiting_since() < Client::Clock::now() - request_time_when_full) slowest.dismiss();
    client_left_.wait_for(lock, request_time_when_full / 10);
  }
}

bool HttpServer::process_and_close_socket(socket_t socket) {
  std::unique_lock lock(mutex_);
  make_room(lock, most_clients_);
  const auto client = clients_.emplace(clients_.end(), socket, stalled_);
  const auto serve = [this, client] {
    converse(*client);
    const std::lock_guard leaving(mutex_);
    clients_.erase(client);
    client_left_.notify_all();
  };
  while (svr_sock_ != INVALID_SOCKET) {
    try {
      std::thread(serve).detach();
      return true;
    } catch (const std::system_error&) {
      // The system allows no more threads, so the service is full as it is.
      if (clients_.size() == 1) break;
      make_room(lock, clients_.size());
    }
  }
  clients_.erase(client);
  return false;
}

template <class... Rest>
bool HttpServer::process(httplib::Stream& stream, Rest&&... rest) {
  if constexpr (requires { this->process_request(stream, rest...); }) {
    return this->process_request(stream, rest...);
  } else {
    return this->process_request(stream, "", 0, "", 0, rest...);  // Later versions take both ends' addresses.
  }
}

void HttpServer::converse(Client& client) {
  bool begun = false;
  try {
    for (size_t count = 1;; ++count) {
      begun = false;
      const std::optional<std::string> request = client.next_request();
      if (!request) break;
      Exchange exchange(client, *request, begun);
      const bool is_last = count == requests_a_connection || svr_sock_ == INVALID_SOCKET;
      bool closed = false;
      bool goes_on = false;  // A request that httplib refuses is never prepared.
      const auto prepare = [&](httplib::Request& parsed) { goes_on = prepare_request(parsed); };
      if (!process(exchange, is_last, closed, prepare) || !exchange.flush()) return client.abandon();
      if (is_last || closed || !goes_on) break;
    }
  } catch (...) {
    if (begun || !client.send(error_answer(current_error(), client.asked_for_head()))) return client.abandon();
  }
  client.finish();
}

void HttpServer::handle(const httplib::Request& request, httplib::Response& response) const {
  try {
    if (!only_reads(request)) throw wrong_method();
    if (has_body(request)) throw HttpError{413, "Requests have no body."};
    response.status = 200;
    answer_(request, response);
  } catch (...) {
    set_error(response, current_error());
  }
}

}  // namespace hnstune::cli
