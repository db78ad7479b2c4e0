#include "cli/commands.hpp"
namespace hnstune::cli { void add_init(CLI::App&, Context&) {} }
