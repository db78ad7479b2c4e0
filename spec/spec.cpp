#include "spec/spec.hpp"

#include <fmt/ranges.h>

#include <cmath>

#include "core/files.hpp"
#include "core/text.hpp"
#include "opencl/pipeline.hpp"
#include "spec/macros.hpp"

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
  const auto type = (kernel.find("GlobalSizeType") ? kernel : document.kernel()).find("GlobalSizeType");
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

/// The words of `text`, which spaces separate outside quotes.
std::vector<std::string> option_words(const std::string& text) {
  std::vector<std::string> words{""};
  bool quoted = false;
  for (const char c : text) {
    quoted = quoted != (c == '"');
    c == ' ' && !quoted ? words.emplace_back() : words.back() += c;
  }
  std::erase(words, "");
  return words;
}

struct Options {
  std::string kept;
  std::vector<std::filesystem::path> folders;  ///< the spec's and those of -I, whose headers go into the source
};

Options read_options(Document& document) {
  std::vector<std::filesystem::path> folders{document.beside("")};
  std::vector<std::string> kept;
  bool folder_follows = false;
  for (const Field& field : document.kernel().list("CompilerOptions")) {
    const std::string text = field.text();
    if (std::any_of(text.begin(), text.end(), [](unsigned char c) { return c < ' '; }))
      field.expected("options on one line");
    if (text.size() > 4096) field.expected("at most 4096 bytes");
    if (std::count(text.begin(), text.end(), '"') % 2 != 0) field.expected("quotes in pairs");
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

void add_arguments(Plan& plan, const std::vector<Argument>& arguments) {
  std::vector<hnstune::Argument> passed;
  for (const Argument& argument : arguments) {
    passed.push_back(argument.in_plan());
    if (argument.memory == Argument::Memory::local) plan.local_bytes += " + " + passed.back().value;
    if (argument.memory == Argument::Memory::vector) {
      plan.memory.push_back(
          {argument.name, argument.access,
           argument.size.empty() ? "" : fmt::format("({}) * {}", argument.size, argument.element_bytes())});
    }
    if (argument.type == ScalarType{'f', 8}) plan.extensions = {"cl_khr_fp64"};
    plan.needs_int64 = plan.needs_int64 || (argument.type.kind != 'f' && argument.type.bytes == 8);
  }
  plan.steps = {plan.whole_launch(passed)};
}

Kernel read_kernel(const Field& field, const Spec& spec, const Options& options) {
  const Document& document = spec.document;
  Kernel kernel{spec.kernel.file};
  Plan& plan = kernel.plan;
  plan.entry = field.at("KernelName").text();
  if (!is_identifier(plan.entry)) field.at("KernelName").expected("the name of a kernel function");
  if (!kernel.file.source || field.find("KernelFile")) {
    const auto file = document.beside(field.at("KernelFile").text());
    if (!std::filesystem::is_regular_file(file))
      field.at("KernelFile").expected("a file that exists, relative to the spec");
    const auto defines = document.kernel().find("Defines");
    kernel.file = read_source(
        file, options.folders,
        options.kept + dump({defines ? defines->json() : Json(), document.root().at("ConfigurationSpace").json()}));
  }
  plan.programs = {{options.kept, {}, kernel.file.source, "", kernel.file.digest}};
  read_launch(field, document, plan);
  return kernel;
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

std::string read_name(const Spec& spec) {
  const auto field = spec.document.kernel().find("Name");
  if (!field) return spec.kernel.plan.entry;
  std::string name = field->text();
  if (name.empty() || name.size() > 200 || name != printable(name) || name.find_first_of("@\t\n") != std::string::npos)
    field->expected("a name of up to 200 bytes on one line, without @");
  return name;
}

std::string spec_hash(const Spec& spec) {
  std::string all = dump({spec.document.root().at("ConfigurationSpace").json(), spec.document.kernel().json()}) +
                    spec.kernel.file.hashed + spec.kernel.implied;
  if (spec.reference) all += spec.reference->file.hashed + spec.reference->implied;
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
  const Options options = read_options(spec.document);
  spec.kernel = read_kernel(kernel, spec, options);
  if (const auto field = kernel.find("ReferenceKernel")) spec.reference = read_kernel(*field, spec, options);
  spec.arguments = read_arguments(spec.document);
  add_arguments(spec.kernel.plan, spec.arguments);
  if (spec.reference) add_arguments(spec.reference->plan, spec.arguments);
  spec.kernel.plan.conditions = spec.document.size_conditions;
  read_extensions(spec);
  choose_macros(spec);
  read_search(spec);
  Traits& traits = spec.traits;
  traits.name = read_name(spec);
  traits.source = spec.kernel.file.source;
  traits.hash = spec_hash(spec);
  traits.spec = std::filesystem::absolute(path);
  traits.weak_check = !spec.reference && kernel.list("ReferenceArguments").empty();
  // Nothing is known of its space, and nearly every trial takes a build.
  traits.time_factor = 15;
  traits.strategy_trials = 100;
  traits.builds_dominate = true;
  return spec;
}

Plan Kernel::with_config(const Config& config) const {
  Plan configured = plan;
  configured.config = config;
  std::string& options = configured.programs[0].options;
  for (const std::string& name : macros) options += (options.empty() ? "" : " ") + define_option(name, config.at(name));
  return configured;
}

}  // namespace hnstune::spec
