#include "db/export.hpp"

#include <fmt/ranges.h>

#include <cctype>
#include <cmath>
#include <set>

#include "core/error.hpp"
#include "core/expression.hpp"
#include "core/files.hpp"
#include "core/text.hpp"

namespace hnstune {
namespace {

constexpr const char* weak_check_note = "weaker check: compared only with the default configuration's output";

/// The ASCII letters and digits of `text`, with one `joint` for each run of anything else.
std::string slug(const std::string& text, char joint, int (*change_case)(int)) {
  std::string result;
  for (const unsigned char c : text) {
    if (std::isalnum(c) != 0) {
      result += static_cast<char>(change_case(c));
    } else if (!result.empty() && result.back() != joint) {
      result += joint;
    }
  }
  return std::string(trim(result, {&joint, 1}));
}

/// A value for `NAME := value` whose words reach a recipe's shell as they are.
std::string make_words(const std::string& options) {
  std::string words;
  bool quoted = false;
  for (const unsigned char c : options) {
    if (c == '"') quoted = !quoted;
    if (c == '"') continue;
    if (std::isalnum(c) != 0 || (c == ' ' && !quoted) ||
        std::string_view("-_=.,+/:").find(static_cast<char>(c)) != std::string_view::npos) {
      words += static_cast<char>(c);
    } else {
      words += c == '$'               ? "\\$$"
               : c == '#'             ? "'\\#'"
               : std::iscntrl(c) != 0 ? " "
                                      : std::string{'\\', static_cast<char>(c)};
    }
  }
  return words;
}

/// The macro prefix of each result: kernel and scenario, and the size where those two do not tell results apart.
std::vector<std::pair<std::string, const Result*>> with_prefixes(const std::vector<Result>& results) {
  std::vector<std::pair<std::string, const Result*>> named;
  std::set<std::string> taken;
  std::map<std::pair<std::string, Scenario>, size_t> counts;
  for (const Result& result : results) ++counts[{result.question.kernel, result.question.scenario}];
  for (const Result& result : results) {
    const Question& question = result.question;
    const size_t sizes = counts.at({question.kernel, question.scenario});
    std::string prefix = slug(fmt::format("hnstune {} {} {}", question.kernel, to_string(question.scenario),
                                          sizes > 1 ? to_string(question.shape) : ""),
                              '_', std::toupper);
    if (!taken.insert(prefix).second) prefix += "_" + question.id();
    named.emplace_back(prefix, &result);
  }
  return named;
}

/// What an application passes: a buffer's name, or a scalar's value if the plan has it, or the bytes of local memory.
void define_operand(const std::string& prefix, const Operand& operand, std::string& out) {
  const Json argument = operand.argument;
  out += fmt::format("#define {0}_KIND {1}\n#define {0}_NAME {2}\n", prefix, c_string(argument.at("kind")),
                     c_string(operand.argument.name));
  if (operand.bytes > 0) out += fmt::format("#define {}_BYTES {}\n", prefix, operand.bytes);
  if (operand.argument.slice) out += fmt::format("#define {}_OFFSET {}\n", prefix, operand.offset);
  if (!operand.argument.members.empty()) {
    out += fmt::format("#define {}_DATA {{", prefix);
    for (const std::byte byte : operand.encoded()) out += fmt::format("{},", std::to_integer<int>(byte));
    out += "}\n";
  }
  if (!operand.value || !operand.argument.members.empty() || !std::isfinite(as_real(*operand.value))) return;
  const Value& value = *operand.value;
  out += fmt::format(
      "#define {}_VALUE ({})\n", prefix,
      operand.argument.type.kind == 'f' ? fmt::format("{:#}", as_real(value)) : std::to_string(as_integer(value)));
}

std::string step_defines(const std::string& prefix, const Schedule& schedule) {
  std::string out = fmt::format("#define {}_STEPS {}\n", prefix, schedule.commands.size());
  for (size_t s = 0; s < schedule.commands.size(); ++s) {
    const Command& command = schedule.commands[s];
    const std::string step = fmt::format("{}_STEP_{}", prefix, s);
    const bool launches = command.kind == Step::Kind::launch;
    out += fmt::format("#define {}_DO \"{}\"\n", step,
                       launches                           ? "launch"
                       : command.kind == Step::Kind::fill ? "fill"
                                                          : "copy");
    if (launches) {
      out += fmt::format("#define {0}_ENTRY {1}\n#define {0}_OPTIONS {2}\n#define {0}_GLOBAL {{{3}}}\n", step,
                         c_string(command.entry), c_string(schedule.options.at(command.program)),
                         fmt::join(command.global, ", "));
      if (!command.local.empty()) out += fmt::format("#define {}_LOCAL {{{}}}\n", step, fmt::join(command.local, ", "));
      if (!command.offset.empty())
        out += fmt::format("#define {}_GLOBAL_OFFSET {{{}}}\n", step, fmt::join(command.offset, ", "));
    }
    const Extent& extent = command.extent;
    if (extent.bytes > 0) out += fmt::format("#define {}_BYTES {}\n", step, extent.bytes);
    if (extent.has_offset()) out += fmt::format("#define {}_OFFSETS {{{}}}\n", step, fmt::join(extent.offsets, ", "));
    out += fmt::format("#define {}_ARGUMENTS {}\n", step, command.operands.size());
    for (size_t i = 0; i < command.operands.size(); ++i)
      define_operand(fmt::format("{}_ARGUMENT_{}", step, i), command.operands[i], out);
  }
  return out;
}

Json exported_results(const DeviceInfo& device, const std::vector<Result>& results) {
  Json list = Json::array();
  for (const Result& result : results) {
    list.push_back(result_json(result, device.title(), result.question.shape));
    list.back().erase("spec");  // A path on the tuning machine means nothing where the file goes.
  }
  return list;
}

}  // namespace

std::string c_string(const std::string& text) {
  std::string literal = "\"";
  for (size_t i = 0; i < text.size(); ++i) {
    const auto c = static_cast<unsigned char>(text[i]);
    const bool beside_slash = (i > 0 && text[i - 1] == '/') || text[i + 1] == '/';
    const bool plain = c >= ' ' && c <= '~' && c != '"' && c != '\\' && c != '?' && !(c == '*' && beside_slash);
    literal += plain ? std::string(1, text[i]) : c == '\n' ? "\\n" : fmt::format("\\{:03o}", c);
  }
  return literal + '"';
}

Json result_json(const Result& result, const std::string& device, const Shape& shape) {
  Json json = result;
  json["device"] = device;
  json["launch"] = resolve(result.plan, shape);
  json["launch"].update(unroll_if_possible(result.plan, shape));
  return json;
}

Json answer_json(const Answer& answer, const DeviceInfo& asking) {
  Json json = result_json(answer.result, asking.title(), answer.shape);
  json["match"] = to_string(answer.match);
  json["stale"] = answer.match == Match::other_driver;
  json["asked_size"] = answer.shape;
  json["tuned_on"] = answer.tuned_on;
  return json;
}

std::string file_stem(const DeviceInfo& device) {
  const std::string name = slug(device.title(), '-', std::tolower).substr(0, 80);
  return (name.empty() ? "device" : name) + "-" + device.model().substr(0, 12);
}

std::string export_json(const DeviceResults& results) {
  Json device = results.device;
  device["model"] = results.device.model();
  return dump({{"format", export_format},
               {"version", export_version},
               {"device", device},
               {"results", exported_results(results.device, results.current)},
               {"stale", exported_results(results.device, results.other_drivers)}},
              2) +
         '\n';
}

std::string export_header(const DeviceResults& results) {
  std::string out =
      fmt::format("/* Written by hnstune export. */\n#ifndef HNSTUNE_CONFIG_{0}\n#define HNSTUNE_CONFIG_{0}\n\n",
                  results.device.model());
  const auto define = [&](const std::string& name, const auto& value) {
    out += fmt::format("#define {} {}\n", name, value);
  };
  define("HNSTUNE_FORMAT_VERSION", export_version);
  define("HNSTUNE_DEVICE_NAME", c_string(results.device.title()));
  define("HNSTUNE_DEVICE_DRIVER", c_string(results.device.driver));
  for (const auto& [prefix, result] : with_prefixes(results.current)) {
    const Launch launch = resolve(result->plan, result->question.shape);
    out += result->weak_check ? fmt::format("\n/* {} */\n", weak_check_note) : "\n";
    define(prefix + "_SIZE", c_string(to_string(result->question.shape)));
    define(prefix + "_ENTRY", c_string(launch.entry));
    define(prefix + "_OPTIONS", c_string(launch.options));
    define(prefix + "_DIMENSIONS", launch.global.size());
    for (size_t axis = 0; axis < launch.global.size(); ++axis) {
      define(fmt::format("{}_GLOBAL_{}", prefix, "XYZ"[axis]), launch.global[axis]);
      if (axis < result->plan.global.size())
        define(fmt::format("{}_GLOBAL_RULE_{}", prefix, "XYZ"[axis]), c_string(result->plan.global[axis]));
      define(fmt::format("{}_LOCAL_{}", prefix, "XYZ"[axis]), launch.local.empty() ? 0 : launch.local[axis]);
      if (!launch.offset.empty()) define(fmt::format("{}_GLOBAL_OFFSET_{}", prefix, "XYZ"[axis]), launch.offset[axis]);
    }
    define(prefix + "_LOCAL_BYTES", launch.local_bytes);
    define(prefix + "_BUFFERS", c_string(result->plan.buffers));
    define(prefix + "_IN_PLACE", int{result->plan.in_place});
    define(prefix + "_WEAK_CHECK", int{result->weak_check});
    for (const auto& [name, value] : result->plan.config) {
      const auto* flag = std::get_if<bool>(&value);
      define(fmt::format("{}_PARAM_{}", prefix, name), std::holds_alternative<std::string>(value)
                                                           ? c_string(to_string(value))
                                                       : flag != nullptr ? std::to_string(int{*flag})
                                                                         : to_string(value));
    }
    out += step_defines(prefix, unroll_if_possible(result->plan, result->question.shape));
  }
  return out + "\n#endif\n";
}

std::string export_flags(const DeviceResults& results) {
  std::string out =
      fmt::format("# Written by hnstune export, format {}, for {}\n", export_version, c_string(results.device.title()));
  for (const auto& [prefix, result] : with_prefixes(results.current)) {
    const Launch launch = resolve(result->plan, result->question.shape);
    out += result->weak_check ? fmt::format("\n# {}\n", weak_check_note) : "\n";
    out += fmt::format("{0}_FLAGS := {1}\n{0}_GLOBAL := {2}\n{0}_LOCAL := {3}\n{0}_BUFFERS := {4}\n", prefix,
                       make_words(launch.options), fmt::join(launch.global, " "), fmt::join(launch.local, " "),
                       make_words(result->plan.buffers));
    if (!launch.offset.empty()) out += fmt::format("{}_GLOBAL_OFFSET := {}\n", prefix, fmt::join(launch.offset, " "));
  }
  return out;
}

}  // namespace hnstune
