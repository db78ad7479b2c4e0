#include "spec/spec.hpp"

#include <fmt/ranges.h>

#include <cmath>

#include "core/files.hpp"
#include "core/options.hpp"
#include "core/text.hpp"
#include "opencl/pipeline.hpp"
#include "spec/keys.hpp"
#include "spec/macros.hpp"
#include "spec/words.hpp"

namespace hnstune::spec {
namespace {

BuildOptions read_options(Document& document) {
  std::vector<std::filesystem::path> folders{document.beside("")};
  std::vector<std::string> kept;
  bool folder_follows = false;
  for (const Field& field : document.kernel().list("CompilerOptions")) {
    const std::string text = field.text();
    if (std::any_of(text.begin(), text.end(), [](unsigned char c) { return c < ' '; }))
      field.expected("options on one line");
    if (text.size() > 4096) field.expected("at most 4096 bytes");
    if (std::count(text.begin(), text.end(), '"') % 2 != 0) field.expected("quotes in pairs");
    for (const std::string& name : placeholders(text)) {
      if (document.defaults.contains(name)) continue;
      document.warnings.push_back(fmt::format(
          "{}: {{{}}} is no parameter, and is passed on as it is; Defines can pass a size.", field.where(), name));
    }
    for (const std::string& option : option_words(text)) {
      if (option.starts_with("-std=c++")) {
        document.warnings.push_back(field.where() + " is ignored: it is no option of OpenCL.");
      } else if (folder_follows || option.starts_with("-I")) {
        folders.push_back(document.beside(std::string(trim(option.substr(folder_follows ? 0 : 2), "\""))));
      } else {
        kept.push_back(option);
      }
      folder_follows = option == "-I";
    }
  }
  return {fmt::format("{}", fmt::join(kept, " ")), folders};
}

/// What only one side writes cannot be compared.
void settle_checks(Spec& spec) {
  const Field kernel = spec.document.kernel();
  for (Argument& argument : spec.arguments) {
    const auto uses = [&](const Kernel& side) {
      return std::any_of(side.plan.memory.begin(), side.plan.memory.end(),
                         [&](const Buffer& b) { return b.name == argument.name; });
    };
    const bool lacks_reference = spec.reference && !argument.reference && !uses(*spec.reference);
    if (!argument.checked || (uses(spec.kernel) && !lacks_reference)) continue;
    argument.checked = false;
    if (!uses(spec.kernel) && !argument.where.starts_with(kernel.where() + ".Arguments")) continue;
    const std::string cause = fmt::format("{}: no step of {} uses '{}', so it", argument.where,
                                          uses(spec.kernel) ? "the reference" : "the run", argument.name);
    if (argument.meant_as_output) refuse(R"({} cannot be checked; pass it to one, or mark it "Output": 0.)", cause);
    spec.document.warnings.push_back(cause + R"( is not checked; if it is scratch, mark it "Output": 0.)");
  }
  const auto checker = kernel.find("Checker");
  spec.traits.needs_judge = checker && !checker->text().empty();
  if (checker && !spec.traits.needs_judge) checker->expected("a text that names the check");
  if (!checker && std::none_of(spec.arguments.begin(), spec.arguments.end(), std::mem_fn(&Argument::checked))) {
    refuse(
        "{}.Arguments: expected a WriteOnly or ReadWrite vector that is compared, since a kernel without output cannot "
        "be checked.",
        kernel.where());
  }
}

/// The fills of its arguments and of their references that read files.
std::vector<Fill> file_fills(const Spec& spec) {
  std::vector<Fill> fills;
  for (const Argument& argument : spec.arguments)
    fills.insert(fills.end(), {argument.fill, argument.reference.value_or(Fill{})});
  std::erase_if(fills, [](const Fill& fill) { return fill.kind != Fill::Kind::file; });
  return fills;
}

void read_extensions(Spec& spec) {
  const Document& document = spec.document;
  const Field kernel = document.kernel();
  for (const Field& field : kernel.list("CheckSizes")) {
    const Shape asked = field.json().is_object() ? read_shape(field) : parse_shape(field.expression());
    spec.check_sizes.push_back(located(field.where(), [&] { return document.shape(asked); }));
    for (const Fill& fill : file_fills(spec)) {
      if (placeholders(fill.file).empty())
        field.expected("no further size, since data from a file has only one; put a {SIZE} in its name");
      require_file(fill, spec.check_sizes.back());
    }
  }
  const std::vector<std::string> all(transfer_names.begin(), transfer_names.end());
  for (const Field& field : kernel.list("BufferFlags")) {
    if (field.json() == true) spec.buffer_flags.assign(all.begin(), all.end());
    if (!field.json().is_boolean()) spec.buffer_flags.emplace_back(all[field.choice(all)]);
  }
  if (!spec.buffer_flags.empty() && document.defaults.contains("buffers"))
    kernel.at("BufferFlags").expected("no parameter named buffers beside it");
  for (const Argument& argument : spec.arguments) {
    if (!spec.buffer_flags.empty() && argument.image)
      kernel.at("BufferFlags").expected("no image among the arguments, since they move only vectors");
  }
}

void read_counts(Spec& spec) {
  const Document& document = spec.document;
  const Field kernel = document.kernel();
  if (const auto field = kernel.find("Operations")) {
    spec.operations = document.rule(*field);
    spec.unit = "operations";
  }
  if (const auto field = kernel.find("Unit")) spec.unit = field->text();
  if (const auto field = kernel.find("Bytes")) spec.bytes = document.rule(*field);
  if (const auto field = kernel.find("Arithmetic")) {
    if (!field->json().is_object()) field->expected(R"(counts by type, such as {"fp32": "2 * n"})");
    std::vector<std::string> types(arithmetic_types.begin(), arithmetic_types.end());
    for (const char* type : matrix_types) types.push_back(std::string(matrix_prefix) + type);
    for (const auto& [type, count] : field->members()) {
      const Json name = type;
      spec.arithmetic[types[count.with(name).choice(types)]] = document.rule(count);
    }
  }
}

void read_search(Spec& spec) {
  Document& document = spec.document;
  for (const Field& budget : document.root().list("Budget")) {
    const size_t type = budget.at("Type").choice({"TuningDuration", "ConfigurationCount", "ConfigurationFraction"});
    const double amount =
        budget.at("BudgetValue").number() * (type == 2 ? document.space(document.sizes).count().amount : 1);
    if (type == 0) spec.traits.effort.seconds = amount;
    if (type > 0) spec.traits.effort.trials = static_cast<int64_t>(std::clamp(std::ceil(amount), 1.0, 1e18));
  }
  for (const Field& search : document.root().list("Search")) {
    const std::string name = lower(search.at("Name").text());
    const bool in_order = name == "exhaustive" || name == "deterministic" || name == "brute_force";
    spec.traits.strategy = name.starts_with("random") ? "random" : in_order ? "exhaustive" : "model";
    if (spec.traits.strategy == "model" && name != "model")
      document.warnings.push_back(search.where() + " names another tuner's strategy; the model is used.");
  }
}

std::string read_name(const Spec& spec) {
  const auto field = spec.document.kernel().find("Name");
  if (!field) {
    const auto usual = spec.document.kernel().find("KernelName");
    const std::string entry = usual ? usual->text() : spec.kernel.plan.entry;
    if (is_identifier(entry)) return entry;
    refuse("{}.Name is missing; add it, since the kernel's name {} varies.", spec.document.kernel().where(),
           excerpt(entry));
  }
  std::string name = field->text();
  if (name.empty() || name.size() > 200 || name != printable(name) || name.find_first_of("@\t\n") != std::string::npos)
    field->expected("a name of up to 200 bytes on one line, without @");
  return name;
}

/// Whether 1.0.0, which ignored some keys, would have stored results of other work under the same text.
bool uses_later_keys(const Spec& spec) {
  const Field kernel = spec.document.kernel();
  std::vector<Field> objects = kernel.list("Arguments");
  for (const Field& field : kernel.list("ReferenceArguments")) objects.push_back(field);
  for (const Field& field : kernel.list("ReferenceKernel")) objects.push_back(field);
  return kernel.find("Launches", "GlobalOffset") || std::any_of(objects.begin(), objects.end(), [](const Field& field) {
           return field.find("Check", "Range") || field.find("Launches", "Arguments") ||
                  field.find("Sorted", "GlobalOffset");
         });
}

std::string spec_hash(const Spec& spec) {
  const Document& document = spec.document;
  // A size that joins a family leaves the results of the others as they are.
  Json kernel = document.kernel().json();
  // So does a count that only says which ceiling they are held against.
  for (const auto& [key, member] : document.kernel().members()) {
    if (lower(key) == "arithmetic") kernel.erase(key);
  }
  for (auto& [key, value] : kernel.items()) {
    if (lower(key) != "sizes" || document.family.empty()) continue;
    value = Json::array();
    for (const auto& size : document.sizes) value.push_back(size.first);
  }
  std::string all = dump({document.root().at("ConfigurationSpace").json(), kernel});
  for (const Kernel* side : {&spec.kernel, spec.reference ? &*spec.reference : nullptr}) {
    if (side == nullptr) continue;
    for (const Kernel::Unit& unit : side->units) all += unit.file.hashed;
    all += side->implied;
  }
  std::string block(1 << 20, '\0');
  for (const Fill& fill : file_fills(spec)) {
    for (const std::filesystem::path& path : data_files(fill, document.sizes)) {
      if (!placeholders(fill.file).empty())
        all += path.lexically_relative(fill.folder.empty() ? "." : fill.folder).string();
      for (std::ifstream file(path, std::ios::binary); file.read(block.data(), std::ssize(block)).gcount() > 0;)
        all += digest(std::string_view(block).substr(0, file.gcount()));
    }
  }
  return digest(uses_later_keys(spec) ? all + "+" : all);
}

/// Of what decides the programs that an application builds, but for the parameters' and sizes' values.
std::string programs_hash(const Spec& spec) {
  const Field kernel = spec.document.kernel();
  Json all = Json::array();
  for (const char* key : {"KernelName", "CompilerOptions", "Defines"}) {
    const auto field = kernel.find(key);
    all.push_back(field ? field->json() : Json());
  }
  const auto launches = kernel.find("Launches");
  const Json leaves = launches ? launches->json().flatten() : Json::object();
  for (const auto& [path, value] : leaves.items()) {
    if (lower(path).ends_with("/kernelname")) all.push_back(value);
  }
  for (const auto& size : spec.document.sizes) all.push_back(size.first);
  for (const Kernel::Unit& unit : spec.kernel.units) all.push_back(digest(unit.file.hashed));
  return digest(dump(all));
}

void read_kernels(Spec& spec) {
  Document& document = spec.document;
  const Field kernel = document.kernel();
  if (const auto language = kernel.find("Language"); language && lower(language->text()) != "opencl") {
    refuse("{}: the kernel is {}, not OpenCL, so it cannot be tuned; --dry-run counts its space.", language->where(),
           language->text());
  }
  const BuildOptions options = read_options(document);
  spec.arguments = read_arguments(document);
  spec.kernel = read_kernel(kernel, document, spec.arguments, options);
  if (const auto field = kernel.find("ReferenceKernel"))
    spec.reference = read_kernel(*field, document, spec.arguments, options);
  spec.kernel.plan.conditions = document.size_conditions;
  settle_checks(spec);
  read_extensions(spec);
  read_counts(spec);
  choose_macros(spec);
  read_search(spec);
}

}  // namespace

void require_files(const Spec& spec, const Shape& shape) {
  for (const Fill& fill : file_fills(spec)) require_file(fill, shape);
}

Spec read_spec(const std::filesystem::path& path, const DeviceInfo* device, Hash hash) {
  Spec spec{Document(path, device)};
  with_hints(spec.document.warnings, [&] { read_kernels(spec); });
  Traits& traits = spec.traits;
  traits.name = read_name(spec);
  traits.source = spec.kernel.units[0].file.source;
  if (hash == Hash::computed) traits.hash = spec_hash(spec);
  if (spec.document.kernel().flag("KeepOtherSizes")) traits.setup = std::exchange(traits.hash, programs_hash(spec));
  traits.spec = std::filesystem::absolute(path);
  traits.weak_check =
      !spec.reference && !traits.needs_judge && spec.document.kernel().list("ReferenceArguments").empty();
  traits.device_properties = spec.document.properties;
  traits.has_sizes = !spec.document.sizes.empty();
  traits.is_family = spec.document.family.size() > 1;
  // Nothing is known of its space.
  traits.time_factor = 15;
  traits.strategy_trials = 100;
  return spec;
}

}  // namespace hnstune::spec
