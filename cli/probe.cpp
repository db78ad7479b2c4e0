// hnstune probe: what each device reports, and with --measure what it really does.
#include "api/probe.hpp"

#include <fmt/ranges.h>

#include "cli/commands.hpp"
#include "cli/measured.hpp"
#include "cli/progress.hpp"
#include "core/text.hpp"
#include "opencl/pipeline.hpp"
#include "probe/advice.hpp"
#include "probe/bit_fields.hpp"

namespace hnstune::cli {
namespace {

std::string probe_summary(const Snapshot& snapshot, const std::optional<Measured>& measured) {
  const Instance& device = snapshot.instance;
  const auto property = [&](const std::string& name) {
    const auto found = snapshot.properties.find("CL_DEVICE_" + name);
    return found == snapshot.properties.end() ? "?" : to_string(found->second);
  };
  Facts facts = device_facts(device.info);
  facts.insert(facts.begin() + 1, {"version", property("VERSION") + ", " + property("OPENCL_C_VERSION")});
  std::vector<std::string> items;
  for (const char* type : {"INT", "LONG", "FLOAT"}) {
    items.push_back(fmt::format("{} {}/{}", lower(type), property(std::string("PREFERRED_VECTOR_WIDTH_") + type),
                                property(std::string("NATIVE_VECTOR_WIDTH_") + type)));
  }
  facts.emplace_back("vector widths", fmt::format("{} (preferred/native); buffers align to {} bits",
                                                  fmt::join(items, ", "), property("MEM_BASE_ADDR_ALIGN")));
  facts.emplace_back("extensions", fmt::format("{}, listed by --json", device.info.extensions.size()));
  const auto add_list = [&](const char* label, const auto& entries, const auto& words) {
    items.clear();
    for (const auto& [name, entry] : entries) items.push_back(name + " " + words(entry));
    if (!items.empty()) facts.emplace_back(label, fmt::format("{}", fmt::join(items, ", ")));
  };
  add_list("kernel groups", snapshot.kernels, [](const Properties& p) {
    return p.contains("error") ? "fails: " + first_line(text(p, "error"))
                               : fmt::format("{}/{}", number(p, "CL_KERNEL_WORK_GROUP_SIZE"),
                                             number(p, "CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE"));
  });
  if (!items.empty()) facts.back().second += " (largest/preferred multiple)";
  add_list("special units", device.info.units,
           [](const std::string& verdict) { return verdict == "ok" ? "ok" : "no"; });
  add_list("memory flags", snapshot.memory_flags, first_line);
  add_list("failed queries", snapshot.failed_queries, first_line);
  if (!device.unusable.empty()) facts.emplace_back("unusable", device.unusable);
  std::string summary = fmt::format("Device {}: {}\n{}", device.index, device.info.title(), facts_text(facts));
  if (!measured || measured_facts(device.info, *measured).empty()) return summary;
  summary += "Measured (the best of several runs; three in four came within the share in brackets):\n" +
             facts_text(measured_facts(device.info, *measured));
  if (const auto lines = advice(device.info, *measured); !lines.empty())
    summary += fmt::format("Advice:\n  {}\n", fmt::join(lines, "\n  "));
  return summary;
}

Json probe_json(const Snapshot& snapshot, const std::optional<Measured>& measured) {
  const Instance& device = snapshot.instance;
  Json json = device.info;
  json.update({{"index", device.index},
               {"model", device.info.model()},
               {"usable", device.unusable.empty()},
               {"unusable", device.unusable},
               {"properties", snapshot.properties},
               {"decoded", decode_bit_fields(snapshot.properties)},
               {"failed_queries", snapshot.failed_queries},
               {"kernels", snapshot.kernels},
               {"memory_flags", snapshot.memory_flags},
               {"measured", measured ? Json(*measured) : Json::object()},
               {"advice", measured ? Json(advice(device.info, *measured)) : Json::array()}});
  for (const char* name : transfer_names) json["buffer_flags"][name] = transfer_flags(name);
  return json;
}

void run_probe(Context& context, const ProbeOptions& options) {
  Json devices = Json::array();
  std::vector<IdlePlatform> idle;
  ProgressBar bar;
  context.status = probe(context, options,
                         {[&](double done, const std::string& activity) { bar.show(done, activity); },
                          [&](const Snapshot& snapshot, const std::optional<Measured>& measured) {
                            if (!context.json) print((devices.empty() ? "" : "\n") + probe_summary(snapshot, measured));
                            devices.push_back(probe_json(snapshot, measured));
                            bar.restart();
                          },
                          [&](const std::vector<IdlePlatform>& found) { idle = found; }});
  if (context.json) print_json({{"devices", devices}, {"platforms_without_device", idle}});
  if (!context.json && !idle.empty()) {
    print("\nWithout a device:\n");
    for (const IdlePlatform& platform : idle)
      print(platform.name.empty() ? fmt::format("  {}\n", platform.title())
                                  : fmt::format("  {}: {}\n", platform.name, platform.version));
  }
  if (context.status == Status::no_device)
    fail(Status::no_device, "No device is usable; install your GPU's driver, or pocl-opencl-icd for the CPU.");
}

}  // namespace

void add_probe(CLI::App& app, Context& context) {
  const auto [command, options] =
      add_command(app, context, "probe", "What each device reports, and really does", run_probe);
  add_device_option(*command, options->device);
  command->add_flag("--measure", options->measure, "Measure the ceilings: arithmetic, memory, caches and transfers");
  command->add_flag("--brief", options->brief, "Only what the drivers report, without building or trying anything");
  add_timeout_option(*command, options->timeout, "Seconds that a runtime may take to list its devices");
}

}  // namespace hnstune::cli
