// --link: a socket on which the program that started this one hears of the work, and judges outputs. Each message is
// one line of JSON.
#pragma once

#include "core/control.hpp"
#include "core/json.hpp"

namespace hnstune::cli {

/// From now on events go there, as the log goes to standard error, and `control` has it judge outputs.
void open_link(int socket, Control& control);
/// Waits for the next line, and gives a discarded value if it is no JSON. Throws Stopped once the other end has closed.
Json receive_answer(const Control& control);
/// False without a link. Throws Stopped once its other end has closed.
bool send_event(const std::string& event, Json details);

}  // namespace hnstune::cli
