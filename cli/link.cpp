#include "cli/link.hpp"

#include "core/error.hpp"
#include "core/os/channel.hpp"

namespace hnstune::cli {
namespace {

int link_socket = -1;

std::string ask_for_fault(const Outputs& outputs, const Control& control) {
  send_event("check", outputs);
  const Json answer = receive_answer(control);
  if (!answer.is_object() || !answer.value("fault", Json()).is_string())
    refuse(R"(The answer to a check must be one line such as {{"fault": ""}}.)");
  return answer["fault"];
}

}  // namespace

void open_link(int socket, Control& control) {
  if (!os::adopt_socket(socket)) refuse("--link takes the number of an open socket, which {} is not.", socket);
  link_socket = socket;
  control.judge = [control](const Outputs& outputs) { return ask_for_fault(outputs, control); };
}

Json receive_answer(const Control& control) {
  constexpr Seconds poll_period{0.05};
  while (!os::has_news(link_socket, poll_period)) control.throw_if_stopped();
  const auto line = os::receive_line(link_socket);
  if (!line) throw Stopped{true};
  return Json::parse(*line, nullptr, false);
}

bool send_event(const std::string& event, Json details) {
  if (link_socket < 0) return false;
  details["event"] = event;
  if (!os::send_line(link_socket, dump(details))) throw Stopped{true};
  return true;
}

}  // namespace hnstune::cli
