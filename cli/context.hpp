// What all subcommands share: the global options, and the ways to print.
#pragma once

#include <fmt/ranges.h>
#include <spdlog/spdlog.h>

#include "api/devices.hpp"
#include "api/selection.hpp"
#include "core/error.hpp"

namespace hnstune::cli {

struct Context : Workspace {
  std::vector<std::string> words;  ///< of the command line
  bool json = false;
  Status status = Status::done;  ///< for a command that has printed its result and yet must not exit with 0
};

// Whatever specs, drivers and databases hold, none of these passes a control character on to the terminal.
void print(const std::string& text);
void print_json(const Json& json);
void warn(const std::string& sentence);
void inform(const std::string& sentence);
void complain(const std::string& sentence);

}  // namespace hnstune::cli
