// Reads the kernel's part of a T1 file, in the dialect of KTT or of Kernel Tuner.
#include <regex>

#include "core/files.hpp"
#include "core/text.hpp"
#include "opencl/pipeline.hpp"
#include "spec/source.hpp"
#include "spec/workload.hpp"

namespace hnstune::spec {
namespace {

/// One rule for each of X, Y and Z up to the last that is given. A lone value is X.
std::vector<Rule> read_axes(const std::optional<Field>& field, const Document& document) {
  if (!field) return {};
  if (!field->json().is_object()) return {document.rule(*field)};
  std::vector<Rule> rules{document.rule(field->at("X"))};
  for (const size_t axis : {1, 2}) {
    const auto given = field->find(std::string(1, "XYZ"[axis]));
    if (!given) continue;
    rules.resize(axis, "1");
    rules.push_back(document.rule(*given));
  }
  return rules;
}

void read_launch(const Field& kernel, const Document& document, Plan& plan) {
  const bool divided = kernel.find("GridDivX") || kernel.find("GridDivY") || kernel.find("GridDivZ");
  const bool by_problem = !document.problem_size.empty() && (divided || !kernel.find("GlobalSize"));
  plan.local = read_axes(kernel.find("LocalSize", "blockSize"), document);
  plan.global = by_problem ? document.problem_size : read_axes(kernel.at("GlobalSize", "gridSize"), document);
  const size_t axes = std::max(plan.global.size(), plan.local.size());
  plan.global.resize(axes, "1");
  if (!plan.local.empty()) plan.local.resize(axes, "1");
  const auto type = kernel.find("GlobalSizeType");
  const bool in_groups = type ? type->choice({"OpenCL", "CUDA", "Vulkan"}) > 0 : kernel.find("gridSize").has_value();
  for (size_t axis = 0; axis < axes; ++axis) {
    Rule& global = plan.global[axis];
    const Rule local = plan.local.empty() ? "1" : plan.local[axis];
    std::vector<Rule> divisors;
    for (const Field& divisor : kernel.list(std::string("GridDiv") + "XYZ"[axis]))
      divisors.push_back(document.rule(divisor));
    if (by_problem && !divisors.empty()) {
      global = fmt::format("ceil(({}) / (({}))) * ({})", global, fmt::join(divisors, ") * ("), local);
    } else if (!by_problem && in_groups) {
      global = fmt::format("({}) * ({})", global, local);
    }
  }
}

/// Keeps the compiler's options, and returns the folders of -I, whose headers go into the source.
std::vector<std::filesystem::path> read_options(Spec& spec) {
  std::vector<std::filesystem::path> folders{spec.document.beside("")};
  std::vector<std::string> kept;
  bool folder_follows = false;
  for (const Field& field : spec.document.kernel().list("CompilerOptions")) {
    const std::string text = field.text();
    if (std::any_of(text.begin(), text.end(), [](unsigned char c) { return c < ' '; }))
      field.expected("options on one line");
    const std::regex word(R"((?:[^ "]|"[^"]*")+)");
    if (text.size() > 4096) field.expected("at most 4096 bytes");
    for (std::sregex_iterator match(text.begin(), text.end(), word); match != std::sregex_iterator(); ++match) {
      const std::string option = match->str();
      if (option.starts_with("-std=c++")) {
        spec.document.warnings.push_back(field.where() + " is ignored: it is no option of OpenCL.");
      } else if (folder_follows || option.starts_with("-I")) {
        folders.push_back(spec.document.beside(std::string(trim(option.substr(folder_follows ? 0 : 2), "\""))));
      } else {
        kept.push_back(option);
      }
      folder_follows = option == "-I";
    }
  }
  spec.kernel.plan.options = fmt::format("{}", fmt::join(kept, " "));
  return folders;
}

Program read_program(const Field& field, const Spec& spec, const std::vector<std::filesystem::path>& folders) {
  Program program{spec.kernel.source,
                  {{}, field.at("KernelName").text(), spec.kernel.plan.options, spec.kernel.plan.size_defines}};
  if (!is_identifier(program.plan.entry)) field.at("KernelName").expected("the name of a kernel function");
  if (program.source.empty() || field.find("KernelFile")) {
    const auto file = spec.document.beside(field.at("KernelFile").text());
    if (!std::filesystem::is_regular_file(file))
      field.at("KernelFile").expected("a file that exists, relative to the spec");
    program.source = read_source(file, folders);
  }
  read_launch(field, spec.document, program.plan);
  return program;
}

void read_needs(Spec& spec) {
  Plan& plan = spec.kernel.plan;
  plan.conditions = spec.document.size_conditions;
  std::string at_launch = fmt::format("{} {}", fmt::join(plan.global, " "), fmt::join(plan.local, " "));
  for (const Argument& argument : spec.arguments) {
    if (argument.memory == Argument::Memory::local)
      plan.local_bytes += fmt::format(" + ({}) * {}", argument.size, argument.element_bytes());
    if (argument.memory != Argument::Memory::vector)
      at_launch += fmt::format(" {} {}", argument.size, argument.fill.value);
    if (argument.type == ScalarType{'f', 8}) plan.extensions = {"cl_khr_fp64"};
    plan.needs_int64 = plan.needs_int64 || (argument.type.kind != 'f' && argument.type.bytes == 8);
  }
  // A parameter that only the launch reads needs no build of its own.
  for (Parameter& parameter : spec.document.parameters) {
    parameter.needs_build =
        mentions(spec.kernel.source + plan.options, parameter.name) || !mentions(at_launch, parameter.name);
  }
}

void read_extensions(Spec& spec) {
  const Document& document = spec.document;
  const Field kernel = document.kernel();
  for (const Field& field : kernel.list("CheckSizes")) {
    const Shape asked = field.json().is_object() ? read_shape(field) : parse_shape(field.expression());
    spec.check_sizes.push_back(located(field.where(), [&] { return document.shape(asked); }));
    for (const Argument& argument : spec.arguments) {
      if (!argument.fill.file.empty() || (argument.reference && !argument.reference->file.empty()))
        field.expected("no further size, since data from a file has only one");
    }
  }
  const std::vector<std::string> all(transfer_names.begin(), transfer_names.end());
  for (const Field& field : kernel.list("BufferFlags")) {
    if (field.json() == true) spec.buffer_flags.assign(all.begin(), all.end());
    if (!field.json().is_boolean()) spec.buffer_flags.emplace_back(all[field.choice(all)]);
  }
  if (!spec.buffer_flags.empty() && document.defaults.contains("buffers"))
    kernel.at("BufferFlags").expected("no parameter named buffers beside it");
  if (const auto field = kernel.find("Operations")) {
    spec.operations = document.rule(*field);
    spec.unit = "operations";
  }
  if (const auto field = kernel.find("Unit")) spec.unit = field->text();
  if (const auto field = kernel.find("Bytes")) spec.bytes = document.rule(*field);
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

std::string spec_hash(const Spec& spec) {
  std::string all =
      dump({spec.document.root().at("ConfigurationSpace").json(), spec.document.kernel().json()}) + spec.kernel.source;
  if (spec.reference) all += spec.reference->source;
  std::string block(1 << 20, '\0');
  for (const Argument& argument : spec.arguments) {
    for (const Fill& fill : {argument.fill, argument.reference.value_or(Fill{})}) {
      for (std::ifstream file(fill.file, std::ios::binary); file.read(block.data(), std::ssize(block)).gcount() > 0;) {
        all += digest(std::string_view(block).substr(0, file.gcount()));
      }
    }
  }
  return digest(all);
}

}  // namespace

Spec read_spec(const std::filesystem::path& path) {
  Spec spec{Document(path)};
  const Field kernel = spec.document.kernel();
  if (const auto language = kernel.find("Language"); language && lower(language->text()) != "opencl") {
    refuse("{}: the kernel is {}, not OpenCL, so it cannot be tuned; --dry-run counts its space.", language->where(),
           language->text());
  }
  const auto folders = read_options(spec);
  for (const Field& defines : kernel.list("Defines")) {
    for (const auto& [name, field] : defines.members()) {
      if (!is_identifier(name)) field.expected("a C name as its key");
      spec.kernel.plan.size_defines[name] = spec.document.rule(field);
    }
  }
  spec.kernel = read_program(kernel, spec, folders);
  if (const auto field = kernel.find("ReferenceKernel")) spec.reference = read_program(*field, spec, folders);
  spec.arguments = read_arguments(spec.document);
  read_needs(spec);
  read_extensions(spec);
  read_search(spec);
  spec.traits.name = spec.kernel.plan.entry;
  spec.traits.source = spec.kernel.source;
  spec.traits.hash = spec_hash(spec);
  spec.traits.spec = std::filesystem::absolute(path);
  spec.traits.weak_check = !spec.reference && kernel.list("ReferenceArguments").empty();
  return spec;
}

}  // namespace hnstune::spec
