// hnstune serve: read-only lookups over HTTP.
#include <httplib.h>

#include <future>
#include <mutex>

#include "cli/commands.hpp"
#include "cli/export.hpp"
#include "cli/report/page.hpp"

namespace hnstune::cli {
namespace {

struct ServeOptions {
  std::string host = "127.0.0.1";
  int port = 8080;
};

/// The winners and devices at one moment.
struct View {
  std::string revision;
  Catalog catalog;
  std::vector<DeviceInfo> here;  ///< in the order of this host's last probe
  std::vector<DeviceInfo> all;
};

/// Lookups read memory, and news is loaded beside them, so that a tuning which is writing holds none of them up.
class Service {
 public:
  explicit Service(const Context& context) : context_(context), stamp_(stamp()) { refresh(); }

  std::shared_ptr<const View> view() {
    if (const std::unique_lock only_one(refreshing_, std::try_to_lock); only_one) {
      // The request that notices a change waits a moment for it, so that on a quiet service nothing is ever behind.
      Seconds patience(0);
      if (const Stamp now = stamp(); !loading_.valid() && now != stamp_) {
        loading_ = std::async(std::launch::async, [this, now] {
          refresh();
          return now;
        });
        patience = Seconds(0.5);
      }
      if (loading_.valid() && loading_.wait_for(patience) == std::future_status::ready) stamp_ = loading_.get();
    }
    const std::lock_guard lock(swapping_);
    return view_;
  }

  [[nodiscard]] Database database() const { return context_.read_db(); }

 private:
  using Stamp = std::array<int64_t, 4>;

  [[nodiscard]] Stamp stamp() const { return os::file_stamp(context_.db_path()); }

  void refresh() {
    const Database opened = database();
    const std::string revision = opened.revision();
    if (!view_ || revision != view_->revision) {
      auto next =
          std::make_shared<View>(View{revision, load_catalog(opened), infos_of(opened.probe(os::host_name())), {}});
      for (const auto& [model, device] : next->catalog.devices()) next->all.push_back(device);
      std::shared_ptr<const View> swapped = std::move(next);  // The old view is freed outside the lock.
      const std::lock_guard lock(swapping_);
      view_.swap(swapped);
    }
  }

  const Context& context_;
  std::mutex refreshing_, swapping_;
  Stamp stamp_;
  std::shared_ptr<const View> view_;
  std::future<Stamp> loading_;  ///< last, so that it ends before the rest is destroyed
};

DeviceInfo requested_device(const View& view, const httplib::Request& request) {
  const std::string wanted = request.has_param("device") ? request.get_param_value("device") : "0";
  const auto known = view.catalog.devices().find(wanted);
  const auto& devices = wanted.size() < 3 && !view.here.empty() ? view.here : view.all;
  if (wanted == "all") refuse("Name one device.");
  DeviceInfo device = known != view.catalog.devices().end() ? known->second : devices[pick_devices(devices, wanted)[0]];
  if (request.has_param("driver")) device.driver = request.get_param_value("driver");
  return device;
}

Json serve_best(const View& view, const httplib::Request& request) {
  const DeviceInfo device = requested_device(view, request);
  const Selection selection{"", "", request.get_param_value("size"), request.get_param_value("scenario"), {}};
  std::set<std::string> names;
  if (request.has_param("kernel")) {
    names = {request.get_param_value("kernel")};
  } else {
    for (const Entry* entry : view.catalog.entries_of(device.model())) names.insert(entry->question.kernel);
  }
  Json results = Json::array();
  for (const std::string& name : names) {
    for (const Answer& answer :
         look_up_all(view.catalog, device, KernelRef(name), parse_shape(selection.size), selection.chosen_scenario())) {
      results.emplace_back(answer_json(answer, device)).erase("spec");
    }
  }
  if (results.empty()) fail(Status::no_result, "Nothing is stored for this kernel and device.");
  return {{"results", std::move(results)}};
}

Json serve_devices(const View& view) {
  Json devices = Json::array();
  for (const auto& [model, device] : view.catalog.devices()) {
    devices.emplace_back(device).update({{"model", model}, {"results", view.catalog.entries_of(model).size()}});
  }
  return {{"devices", std::move(devices)}};
}

void answer_request(Service& service, const httplib::Request& request, httplib::Response& response) {
  const auto json = [&](const Json& body) { response.set_content(dump(body) + '\n', "application/json"); };
  const auto view = service.view();
  if (request.path == "/v1/health" || request.path == "/health")
    return json({{"status", "ok"}, {"version", HNSTUNE_VERSION}});
  if (request.path == "/v1/best" || request.path == "/v1/lookup") return json(serve_best(*view, request));
  if (request.path == "/v1/devices") return json(serve_devices(*view));
  const auto by_name = [](const Result& result) { return KernelRef(result.question.kernel); };
  if (request.path == "/v1/export") {
    const DeviceResults results = results_for_export(view->catalog, requested_device(*view, request), by_name);
    const std::string format = request.has_param("format") ? request.get_param_value("format") : "json";
    const Exported exported = render_export(format, results, service.database());
    if (results.current.empty()) fail(Status::no_result, "This device has no current winner.");
    response.set_header("Content-Disposition", fmt::format("inline; filename=\"{}\"", exported.file_name));
    return response.set_content(exported.text,
                                exported.file_name.ends_with(".json") ? "application/json" : "text/plain");
  }
  if (request.path != "/")
    fail(Status::no_result, "The routes are /, /v1/health, /v1/devices, /v1/best and /v1/export.");
  const Database database = service.database();
  std::vector<DeviceInfo> devices = view->here;
  devices.insert(devices.end(), view->all.begin(), view->all.end());
  if (request.has_param("device")) devices = {requested_device(*view, request)};
  response.set_content(report_page(database, devices, by_name), "text/html; charset=utf-8");
}

/// Runs before any body is read.
void handle_request(Service& service, const httplib::Request& request, httplib::Response& response) {
  const auto reject = [&](int status, const std::string& sentence) {
    response.status = status;
    response.set_content(dump({{"error", sentence}}) + '\n', "application/json");
  };
  size_t header_bytes = 0;
  for (const auto& [name, value] : request.headers) header_bytes += name.size() + value.size();
  const bool has_body =
      request.has_header("Transfer-Encoding") || std::atoll(request.get_header_value("Content-Length").c_str()) > 0;
  if (has_body) response.set_header("Connection", "close");
  if (request.method != "GET" && request.method != "HEAD") return reject(405, "The service is read-only; use GET.");
  if (has_body) return reject(413, "Requests have no body.");
  if (header_bytes > 16384) return reject(431, "The headers are over 16 KiB.");
  try {
    response.status = 200;
    answer_request(service, request, response);
  } catch (const Error& error) {
    reject(error.status() == Status::bad_input ? 400 : error.status() == Status::failed ? 503 : 404, error.what());
  } catch (const std::exception& error) {
    reject(500, error.what());
  }
}

void run_serve(Context& context, const ServeOptions& options) {
  Service service(context);
  httplib::Server server;
  // A connection holds a thread for as long as it is kept alive.
  server.new_task_queue = [] { return new httplib::ThreadPool(128); };
  server.set_tcp_nodelay(true)
      .set_keep_alive_max_count(200)
      .set_keep_alive_timeout(1)
      .set_read_timeout(2)
      .set_payload_max_length(0);
  int listener = -1;
  server.set_socket_options([&](int socket) {
    const int on = 1;
    setsockopt(listener = socket, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
  });
  server.set_pre_routing_handler([&](const httplib::Request& request, httplib::Response& response) {
    handle_request(service, request, response);
    return httplib::Server::HandlerResponse::Handled;
  });
  const int port = options.port == 0                                 ? server.bind_to_any_port(options.host)
                   : server.bind_to_port(options.host, options.port) ? options.port
                                                                     : -1;
  if (port < 0)
    fail(Status::failed, "Cannot listen on {} port {}; choose another with --host or --port.", options.host,
         options.port);
  listen(listener, SOMAXCONN);  // The library's queue of five drops bursts of connections.
  const std::string url =
      fmt::format(fmt::runtime(options.host.find(':') == std::string::npos ? "http://{}:{}/" : "http://[{}]:{}/"),
                  options.host, port);
  print(context.json ? dump({{"url", url}}) + '\n'
                     : fmt::format("Serving {} at {}\n", context.db_path().string(), url));

  auto listening = std::async(std::launch::async, [&] { return server.listen_after_bind(); });
  while (listening.wait_for(Seconds(0.1)) != std::future_status::ready) {
    context.control.tick();
    if (context.control.stop.stop_requested() && listener >= 0 && server.is_running()) {
      server.stop();
      listener = -1;
    }
  }
  if (listener >= 0) fail(Status::failed, "The service stopped listening on {}.", url);
}

}  // namespace

void add_serve(CLI::App& app, Context& context) {
  const auto [command, options] = add_command(app, context, "serve", "Answer lookups over HTTP, read-only", run_serve);
  command->add_option("--host", options->host, "The address to listen on")->capture_default_str();
  command->add_option("--port", options->port, "0 takes any free one")
      ->check(CLI::Range(0, 65535))
      ->capture_default_str();
}

}  // namespace hnstune::cli
