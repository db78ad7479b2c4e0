#include "api/init.hpp"

#include "api/device_evaluator.hpp"
#include "api/devices.hpp"
#include "api/selection.hpp"
#include "core/files.hpp"
#include "core/text.hpp"

namespace hnstune {

Initialized init(const Workspace& workspace, const InitOptions& options) {
  namespace fs = std::filesystem;
  fs::path spec = options.spec;
  if (spec.empty()) {
    spec = fs::path(options.file).replace_extension(".json");
    if (is_identifier(options.kernel)) spec.replace_filename(options.kernel + ".json");
  }
  open_input(options.file);
  if (std::error_code absent; fs::equivalent(spec, options.file, absent))
    refuse("{} is the kernel file; give another name with -o.", spec.string());
  if (fs::exists(spec) && !options.force)
    refuse("{} exists; give another name with -o, or replace it with --force.", spec.string());

  const Database database = workspace.read_db();
  constexpr Seconds timeout{20};
  // A run that leaves its output as it was, or all zeros, has been given wrong sizes or macros.
  std::string weakness;
  Control control = workspace.control;
  control.warn = [&](const std::string& warning) { weakness = warning; };
  RemoteDevice device(open_devices(workspace, options.device).at(0), timeout, database, control);
  const remote::Draft draft = device.call(remote::DraftSpec{options.file, fs::absolute(spec).parent_path(),
                                                            options.kernel, options.defines, options.include_folders});
  write_file(spec, draft.text);
  try {
    const auto workload = load_spec(spec);
    DeviceEvaluator(device, *workload, workload->shapes(device.info(), {})[0], Scenario::resident, 0).examine();
  } catch (const Error& error) {
    return {spec, draft.guesses, error.what()};
  }
  return {spec, draft.guesses, weakness};
}

}  // namespace hnstune
