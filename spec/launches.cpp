#include "spec/launches.hpp"

#include <fmt/ranges.h>

#include <bit>

#include "core/schedule.hpp"
#include "core/text.hpp"
#include "spec/step_scope.hpp"
#include "spec/words.hpp"

namespace hnstune::spec {
namespace {

/// What OpenCL can fill a buffer with.
constexpr size_t max_pattern_bytes = 128;
/// Scalars are set by name, so a pattern has one that no argument of a kernel can have.
constexpr const char* pattern_name = "(fill)";

bool has_geometry(const Field& field) {
  return field.find("GlobalSize", "gridSize") || field.find("GridDivX") || field.find("GridDivY") ||
         field.find("GridDivZ");
}

class StepReader {
 public:
  StepReader(Field top, const Document& document, const Arguments& arguments, const BuildOptions& options)
      : top_(std::move(top)),
        document_(document),
        arguments_(arguments),
        options_(options),
        scope_(top_, document, arguments) {}

  Kernel read() {
    Plan& plan = kernel_.plan;
    if (const auto launches = top_.find("Launches")) {
      plan.steps = read_steps(*launches, 1);
      if (plan.entry.empty()) launches->expected("at least one launch of a kernel");
    } else {
      const Step& launch = plan.steps.emplace_back(read_launch(top_));
      if (launch.offset.empty()) std::tie(plan.global, plan.local) = std::tie(launch.global, launch.local);
      for (const auto& passed : launch.arguments)
        plan.local_bytes += passed.kind == hnstune::Argument::Kind::local ? " + " + passed.value : "";
    }
    for (const Argument& argument : arguments_) {
      if (scope_.is_used(argument)) add_needs(argument);
    }
    return std::move(kernel_);
  }

 private:
  void add_needs(const Argument& argument) {
    Plan& plan = kernel_.plan;
    const Layout& layout = argument.layout;
    for (size_t i = 0; i < layout.numbers(); ++i) {
      const ScalarType type = layout.place(i).type;
      if (type == ScalarType{'f', 8}) plan.extensions = {"cl_khr_fp64"};
      plan.needs_int64 = plan.needs_int64 || (type.kind != 'f' && type.bytes == 8);
    }
    if (argument.is_memory()) plan.memory.push_back(argument.in_memory());
    if (argument.access != Access::scratch || argument.fill.values.empty()) return;
    plan.steps.insert(plan.steps.begin(),
                      {.kind = Step::Kind::fill,
                       .arguments = {argument.in_plan(), scalar_argument(pattern_name, layout, argument.fill.values)},
                       .where = argument.where});
  }

  Step read_transfer(const Field& field) {
    const auto filled = field.find("Fill");
    const auto count = field.find("Count");
    Step step{filled ? Step::Kind::fill : Step::Kind::copy};
    const auto add_vector = [&](const Field& named, bool is_written, const char* offset_key) -> const Layout& {
      const ListEntry entry = scope_.read_memory(named, is_written);
      const Layout& layout = entry.choices[0]->layout;
      const auto offset = field.find(offset_key);
      if (offset && !count) refuse("{}.Count is missing; {} needs it.", field.where(), offset_key);
      if ((filled || count) &&
          std::ranges::any_of(entry.choices, [](const Argument* a) { return a->image.has_value(); }))
        refuse("{}: an image can only be copied, and only whole.", field.where());
      step.arguments.push_back(entry.passed);
      if (count) step.starts.push_back({offset ? scope_.rule(*offset) : "0", static_cast<int64_t>(layout.bytes())});
      return layout;
    };
    if (count) {
      step.value = scope_.rule(*count);
      step.when = fmt::format("({}) != 0", step.value);
    }
    if (!filled) {
      add_vector(field.at("Copy"), false, "FromOffset");
      add_vector(field.at("To"), true, "ToOffset");
      return step;
    }
    const Layout& layout = add_vector(*filled, true, "Offset");
    if (!std::has_single_bit(layout.bytes()) || layout.bytes() > max_pattern_bytes)
      filled->expected("a vector whose elements have 1, 2, 4 and so on up to 128 bytes");
    const auto value = field.find("FillValue");
    const auto values = value ? read_values(*value, layout, [&](const Field& each) { return scope_.rule(each); })
                              : std::vector<Rule>{"0"};
    if (values.size() > layout.numbers()) value->expected("the value of one element");
    step.arguments.push_back(scalar_argument(pattern_name, layout, values));
    return step;
  }

  /// One rule for each of X, Y and Z up to the last that is given. A lone value is X.
  [[nodiscard]] std::vector<Rule> read_axes(const std::optional<Field>& field, const Rule& left_out = "1") const {
    std::vector<Rule> rules;
    if (field && !field->json().is_object()) {
      for (const Field& axis : field->elements()) rules.push_back(scope_.rule(axis));
      if (rules.empty() || rules.size() > 3) field->expected("one to three sizes");
    }
    for (size_t axis = 0; field && field->json().is_object() && axis < 3; ++axis) {
      const auto given = axis == 0 ? field->at("X") : field->find(std::string(1, "XYZ"[axis]));
      if (!given) continue;
      rules.resize(axis, left_out);
      rules.push_back(scope_.rule(*given));
    }
    return rules;
  }

  void read_geometry(const Field& launch, Step& step) const {
    // A local size that was meant for another global size is not inherited.
    const bool inherits = !has_geometry(launch) && (has_geometry(top_) || !document_.problem_size.empty());
    const Field& field = inherits ? top_ : launch;
    const bool divided = field.find("GridDivX") || field.find("GridDivY") || field.find("GridDivZ");
    const bool by_problem = !document_.problem_size.empty() && (divided || !field.find("GlobalSize"));
    step.local = read_axes((launch.find("LocalSize", "blockSize") ? launch : field).find("LocalSize", "blockSize"));
    step.global = by_problem ? document_.problem_size : read_axes(field.at("GlobalSize", "gridSize"));
    step.offset = read_axes((launch.find("GlobalOffset") ? launch : field).find("GlobalOffset"), "0");
    const size_t axes = std::max({step.global.size(), step.local.size(), step.offset.size()});
    if (!step.offset.empty()) step.offset.resize(axes, "0");
    step.global.resize(axes, "1");
    if (!step.local.empty()) step.local.resize(axes, "1");
    const auto type = nearest(launch, "GlobalSizeType");
    const bool in_groups = type ? type->choice({"OpenCL", "CUDA", "Vulkan"}) > 0 : field.find("gridSize").has_value();
    for (size_t axis = 0; axis < axes; ++axis) {
      Rule& global = step.global[axis];
      const Rule local = step.local.empty() ? "1" : step.local[axis];
      std::vector<Rule> divisors;
      for (const Field& divisor : field.list(std::string("GridDiv") + "XYZ"[axis]))
        divisors.push_back(scope_.rule(divisor));
      if (by_problem && !divisors.empty()) {
        global = fmt::format("ceil(({}) / (({}))) * ({})", global, fmt::join(divisors, ") * ("), local);
      } else if (!by_problem && in_groups) {
        global = fmt::format("({}) * ({})", global, local);
      }
    }
  }

  /// The launch's own, or else the reference's, or else the spec's.
  [[nodiscard]] std::optional<Field> nearest(const Field& launch, const std::string& key) const {
    return (launch.find(key) ? launch : top_.find(key) ? top_ : document_.kernel()).find(key);
  }

  size_t program_of(const Field& field) {
    std::vector<Program>& programs = kernel_.plan.programs;
    const std::string name = std::filesystem::path(field.text()).lexically_normal();
    const auto known = std::find_if(programs.begin(), programs.end(), [&](const Program& p) { return p.file == name; });
    if (known != programs.end()) return known - programs.begin();
    const auto path = document_.beside(field.text());
    if (!std::filesystem::is_regular_file(path)) field.expected("a file that exists, relative to the spec");
    const SourceFile& file =
        kernel_.units.emplace_back(Kernel::Unit{read_source(path, options_.folders, hints())}).file;
    programs.push_back({options_.kept, {}, file.source, name, file.digest});
    return programs.size() - 1;
  }

  /// The text beside a source that may hold its macros.
  [[nodiscard]] std::string hints() const {
    const auto defines = document_.kernel().find("Defines");
    return options_.kept + dump({defines ? defines->json() : Json(), document_.root().at("ConfigurationSpace").json()});
  }

  /// Where macros may make the name, only the compiler can tell.
  void require_kernel(const Field& field, const std::string& code) const {
    for (const std::string& name : placeholders(field.text())) {
      if (document_.defaults.contains(name)) continue;
      std::vector<std::string> parameters = document_.names();
      parameters.resize(document_.parameters.size());
      field.expected("the name of a parameter between the braces", suggestion(name, parameters));
    }
    const std::string name = expand(field.text(), document_.defaults);
    if (!is_identifier(name)) field.expected("the name of a kernel function");
    if (mentions(code, name) || code.find("##") != std::string::npos || !document_.is_bound()) return;
    if (mentions(hints(), name) && name == field.text()) return;
    const std::vector<std::string> known = kernel_names(code);
    const std::string hint = suggestion(name, known);
    refuse("{}: the source has no kernel {}{}{}", field.where(), name,
           known.empty() ? "" : fmt::format(", but only {}", fmt::join(known, ", ")), hint.empty() ? "." : hint);
  }

  Step read_launch(const Field& field) {
    const Field name = (field.find("KernelName") || !top_.find("KernelName") ? field : top_).at("KernelName");
    const auto file = nearest(field, "KernelFile");
    Step step{
        .name = name.text(), .program = program_of(file ? *file : field.at("KernelFile")), .where = field.where()};
    require_kernel(name, kernel_.units[step.program].file.code);
    if (kernel_.plan.entry.empty()) kernel_.plan.entry = step.name;
    read_geometry(field, step);
    const auto listed = nearest(field, "Arguments");
    if (listed && &listed->json() != &document_.kernel().at("Arguments").json()) {
      for (const Field& entry : listed->elements()) step.arguments.push_back(scope_.read_entry(entry).passed);
      return step;
    }
    for (size_t i = 0; i < document_.kernel().list("Arguments").size(); ++i) {
      step.arguments.push_back(arguments_[i].in_plan());
      scope_.use(arguments_[i]);
    }
    return step;
  }

  /// What a step does each time that it is taken.
  std::vector<Step> read_body(const Field& field, size_t depth) {
    const std::map<std::string, std::string> keys_of{{"Launches", "no more"},
                                                     {"Fill", "FillValue, Count and Offset"},
                                                     {"Copy", "To, Count, FromOffset and ToOffset"},
                                                     {"Set", "To"}};
    const auto kind =
        std::find_if(keys_of.begin(), keys_of.end(), [&](const auto& k) { return field.find(k.first).has_value(); });
    const std::string step = kind != keys_of.end() ? "a step with " + kind->first : "a launch";
    const std::string keys = kind != keys_of.end()
                                 ? kind->second
                                 : "KernelName, KernelFile, Arguments, GlobalSize, GlobalOffset and LocalSize";
    for (const std::string key :
         {"Launches", "Fill", "FillValue", "Copy", "Set", "To", "Count", "Offset", "FromOffset", "ToOffset",
          "KernelName", "KernelFile", "Arguments", "GlobalSize", "GlobalOffset", "LocalSize"}) {
      if (field.find(key) && !mentions(step, key) && !mentions(keys, key))
        refuse("{}: {} has no meaning in {}, which takes {}.", field.where(), key, step, keys);
    }
    if (kind == keys_of.end()) return {read_launch(field)};
    if (kind->first == "Launches") return read_steps(field.at("Launches"), depth + 1);
    if (kind->first != "Set") return {read_transfer(field)};
    const Rule value = scope_.list_rule(field.at("To"));
    return {set_step(scope_.declare(field.at("Set"), true), value)};
  }

  Step read_step(const Field& field, size_t depth) {
    const auto variable = field.find("For");
    const auto condition = field.find("While");
    const auto when = field.find("When");
    if (condition && (variable || when))
      refuse("{}: While takes neither For nor When beside it; nest the steps.", field.where());
    if (field.find("In") && !variable) refuse("{}.For is missing; add it.", field.where());
    // Steps that are only grouped are a loop of one turn.
    Step step{.kind = condition ? Step::Kind::loop : Step::Kind::each, .name = "_", .value = "range(1)"};
    if (when || condition) step.when = scope_.rule(when ? *when : *condition);
    if (variable) {
      step.value = scope_.list_rule(field.at("In"));
      step.name = scope_.declare(*variable, false);
    }
    step.steps = read_body(field, depth);
    if (variable) scope_.forget(step.name);
    if (condition) step.name = step.value = "";
    if (!variable && !condition && !field.find("Launches")) {
      Rule& own = step.steps[0].when;
      if (when) own = own.empty() ? step.when : fmt::format("({}) and {}", step.when, own);
      step = Step(step.steps[0]);
    }
    step.where = field.where();
    for (Step& inner : step.steps) inner.where = inner.where.empty() ? step.where : inner.where;
    return step;
  }

  std::vector<Step> read_steps(const Field& list, size_t depth) {
    if (depth > max_nesting) refuse("{}: Launches may nest {} deep at most.", list.where(), max_nesting);
    if (list.json().empty()) list.expected("at least one step");
    std::vector<Step> steps;
    for (const Field& field : list.elements()) {
      if (++listed_ > max_listed_steps)
        refuse("{}: a spec may list {} steps at most; use a loop.", field.where(), max_listed_steps);
      steps.push_back(read_step(field, depth));
    }
    return steps;
  }

  Field top_;
  const Document& document_;
  const Arguments& arguments_;
  const BuildOptions& options_;
  StepScope scope_;
  Kernel kernel_;
  size_t listed_ = 0;
};

}  // namespace

Kernel read_kernel(const Field& field, const Document& document, const Arguments& arguments,
                   const BuildOptions& options) {
  return StepReader(field, document, arguments, options).read();
}

Plan Kernel::with_config(const Config& config) const {
  Plan configured = plan;
  configured.config = config;
  configured.entry = expand(plan.entry, config);
  for_each_step(configured.steps, [&](Step& step) { step.name = expand(step.name, config); });
  for (size_t i = 0; i < units.size(); ++i) {
    std::string& options = configured.programs[i].options;
    options = std::string(trim(expand(options, config)));
    for (const std::string& name : units[i].macros)
      options += (options.empty() ? "" : " ") + define_option(name, config.at(name));
  }
  return configured;
}

}  // namespace hnstune::spec
