#include "cli/serve/routes.hpp"

#include "api/devices.hpp"
#include "api/selection.hpp"
#include "cli/export.hpp"
#include "cli/report/page.hpp"
#include "core/error.hpp"

namespace hnstune::cli {
namespace {

DeviceInfo requested_device(const View::Contents& view, const httplib::Request& request) {
  const std::string wanted = request.has_param("device") ? request.get_param_value("device") : "0";
  const auto known = view.catalog.devices().find(wanted);
  const auto& devices = wanted.size() < 3 && !view.here.empty() ? view.here : view.all;
  if (wanted == "all") refuse("Name one device.");
  DeviceInfo device = known != view.catalog.devices().end() ? known->second : devices[pick_devices(devices, wanted)[0]];
  if (request.has_param("driver")) device.driver = request.get_param_value("driver");
  return device;
}

Json serve_best(const View::Contents& view, const httplib::Request& request) {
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
  if (results.empty())
    fail(Status::no_result, "No winner is stored for this kernel and device that is known to be right at this size.");
  return {{"results", std::move(results)}};
}

Json serve_devices(const View::Contents& view) {
  Json devices = Json::array();
  for (const auto& [model, device] : view.catalog.devices()) {
    devices.emplace_back(device).update({{"model", model}, {"results", view.catalog.entries_of(model).size()}});
  }
  return {{"devices", std::move(devices)}};
}

Json serve_health(const View& view) {
  return {{"status", "ok"}, {"version", HNSTUNE_VERSION}, {"database", view.awaited ? "awaited" : "ok"}};
}

KernelRef kernel_by_name(const Result& result) { return KernelRef(result.question.kernel); }

void offer_file(const Exported& exported, bool is_empty, httplib::Response& response) {
  if (is_empty) fail(Status::no_result, "This device has no current winner.");
  response.set_header("Content-Disposition", fmt::format("inline; filename=\"{}\"", exported.file_name));
}

void send_export(const View::Contents& view, const httplib::Request& request, httplib::Response& response) {
  const DeviceResults results = results_for_export(view.catalog, requested_device(view, request), kernel_by_name);
  const std::string format = request.has_param("format") ? request.get_param_value("format") : "json";
  const Exported exported = render_export(format, results);
  offer_file(exported, results.current.empty(), response);
  response.set_header("Content-Type", format == "json" ? "application/json" : "text/plain");
  exported.write([&](std::string_view piece) { response.body += piece; });
}

/// Sends the export while it is made.
void send_t4(const std::shared_ptr<const View>& view, const httplib::Request& request, httplib::Response& response) {
  const DeviceInfo device = requested_device(*view->contents, request);
  auto searches = current_searches(view->contents->catalog, device, kernel_by_name, [](const Result&) { return true; });
  const bool is_empty = searches.empty();
  const auto exported = std::make_shared<const Exported>(render_t4(view->database, device, std::move(searches)));
  offer_file(*exported, is_empty, response);
  const auto provider = [exported, keeps_database_open = view](size_t, httplib::DataSink& sink) {
    exported->write([&](std::string_view piece) {
      if (!sink.write(piece.data(), piece.size())) fail(Status::failed, "The client has stopped reading.");
    });
    sink.done();
    return true;
  };
  if (request.version == "HTTP/1.0") return response.set_content_provider("application/json", provider);
  response.set_chunked_content_provider("application/json", provider);
}

}  // namespace

void Routes::answer(const httplib::Request& request, httplib::Response& response) {
  const auto json = [&](const Json& body) { response.set_content(dump(body) + '\n', "application/json"); };
  const std::string& path = request.path;
  if (path == "/v1/best" || path == "/v1/lookup") return json(serve_best(*watcher_.view()->contents, request));
  if (path == "/v1/health" || path == "/health") return json(serve_health(*watcher_.examined_view()));
  if (path == "/v1/devices") return json(serve_devices(*watcher_.view()->contents));
  if (path == "/v1/export" && request.get_param_value("format") == "t4")
    return send_t4(watcher_.view(), request, response);
  if (path == "/v1/export") return send_export(*watcher_.view()->contents, request, response);
  if (path == "/") return send_report(request, response);
  fail(Status::no_result, "The routes are /, /v1/health, /v1/devices, /v1/best and /v1/export.");
}

void Routes::send_report(const httplib::Request& request, httplib::Response& response) {
  const auto asked = std::chrono::steady_clock::now();
  const auto view = watcher_.view()->contents;
  std::vector<DeviceInfo> devices = view->here;
  devices.insert(devices.end(), view->all.begin(), view->all.end());
  std::string subject = view->revision;
  if (request.has_param("device")) {
    devices = {requested_device(*view, request)};
    subject += fmt::format(" {} {}", devices[0].model(), devices[0].driver);
  }
  const std::lock_guard turn(reporting_);
  if (report_.subject != subject || report_.finished < asked) {
    report_ = {subject, report_page(Database::for_reading(path_), devices, kernel_by_name),
               std::chrono::steady_clock::now()};
  }
  response.set_content(report_.page, "text/html; charset=utf-8");
}

}  // namespace hnstune::cli
