// hnstune serve: read-only lookups over HTTP.
#include <cstdlib>
#include <future>

#include "cli/commands.hpp"
#include "cli/serve/routes.hpp"
#include "cli/serve/server.hpp"

namespace hnstune::cli {
namespace {

struct ServeOptions {
  std::string host = "127.0.0.1";
  int port = 8080;
};

/// How long answers that are under way may go on after a signal.
constexpr Seconds stopping_time{3};

void serve_until_stopped(const Context& context, const ServeOptions& options) {
  Routes routes(context.db_path());
  HttpServer server(std::bind_front(&Routes::answer, &routes));
  const std::string url =
      fmt::format(fmt::runtime(options.host.find(':') == std::string::npos ? "http://{}:{}/" : "http://[{}]:{}/"),
                  options.host, server.bind(options.host, options.port));
  print(context.json ? dump({{"url", url}}) + '\n'
                     : fmt::format("Serving {} at {}\n", context.db_path().string(), url));
  if (!server.run(context.control.stop)) fail(Status::failed, "The service stopped listening on {}.", url);
}

void run_serve(Context& context, const ServeOptions& options) {
  auto serving = std::async(std::launch::async, [&] { serve_until_stopped(context, options); });
  while (!context.control.stop.stop_requested() && serving.wait_for(Seconds(0.1)) != std::future_status::ready)
    context.control.tick();
  context.control.tick();
  // A long answer or a wait for a writer cannot be interrupted, and a reader has nothing to save.
  if (serving.wait_for(stopping_time) != std::future_status::ready) std::_Exit(0);
  serving.get();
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
