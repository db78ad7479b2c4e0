#include "spec/argument.hpp"

#include "core/text.hpp"
#include "spec/source.hpp"

namespace hnstune::spec {
namespace {

const std::map<std::string, ScalarType> scalar_types{
    {"bool", {'u', 1}},    {"int8", {'i', 1}},   {"uint8", {'u', 1}}, {"int16", {'i', 2}},  {"uint16", {'u', 2}},
    {"int32", {'i', 4}},   {"uint32", {'u', 4}}, {"int64", {'i', 8}}, {"uint64", {'u', 8}}, {"half", {'f', 2}},
    {"float", {'f', 4}},   {"double", {'f', 8}}, {"char", {'i', 1}},  {"uchar", {'u', 1}},  {"short", {'i', 2}},
    {"ushort", {'u', 2}},  {"int", {'i', 4}},    {"uint", {'u', 4}},  {"long", {'i', 8}},   {"ulong", {'u', 8}},
    {"float32", {'f', 4}}, {"float64", {'f', 8}}};

/// T1's names come first, so int8 and int16 are scalars; vectors of them are written int32x8 and int32x16.
void read_type(const Field& field, Argument& argument) {
  const std::string name = lower(trim(field.at("Type").text()));
  if (name == "custom") {
    argument.type = {'u', 1};
    argument.lanes = static_cast<size_t>(field.at("TypeSize").number());
    if (argument.lanes == 0 || argument.lanes > 1 << 16) field.at("TypeSize").expected("1 to 65536 bytes");
    return;
  }
  for (const std::string suffix : {"", "2", "3", "4", "8", "16", "x2", "x3", "x4", "x8", "x16"}) {
    const auto scalar =
        name.ends_with(suffix) ? scalar_types.find(name.substr(0, name.size() - suffix.size())) : scalar_types.end();
    if (scalar == scalar_types.end()) continue;
    argument.type = scalar->second;
    argument.lanes = parse_number<size_t>(trim(suffix, "x")).value_or(1);
    return;
  }
  field.at("Type").expected("a type such as float, int32, uint64, float4 or long8");
}

Fill read_fill(const Field& field, const Document& document) {
  Fill fill;
  fill.where = field.where();
  const auto type = field.find("FillType");
  const size_t kind = type ? type->choice({"Constant", "Random", "Generator", "BinaryRaw", "Npy", "Uninitialized"})
                      : field.find("DataSource") ? 3
                                                 : 0;
  fill.kind = kind == 5 ? Fill::Kind::constant : static_cast<Fill::Kind>(std::min<size_t>(kind, 3));
  if (fill.kind == Fill::Kind::generator) {
    fill.value = document.rule(field.at("DataSource"), {"i"});
    if (mentions(fill.value, "i") && (document.sizes.contains("i") || document.defaults.contains("i")))
      refuse("{}.DataSource: i is the element's index here, and a size or parameter too; rename that.", fill.where);
  } else if (fill.kind == Fill::Kind::file) {
    fill.file = document.beside(field.at("DataSource").text());
    if (!std::filesystem::is_regular_file(fill.file))
      field.at("DataSource").expected("a file that exists, relative to the spec");
  } else if (const auto value = field.find("FillValue", "value")) {
    fill.value = document.rule(*value);
  }
  if (const auto seed = field.find("RandomSeed")) fill.seed = static_cast<uint64_t>(seed->number());
  return fill;
}

Tolerance read_tolerance(const Field& field) {
  const auto method = field.find("ValidationMethod");
  const auto threshold = field.find("ValidationThreshold");
  const size_t kind =
      method ? method->choice({"AbsoluteDifference", "SideBySideComparison", "SideBySideRelativeComparison"}) : 1;
  return threshold ? Tolerance{static_cast<Tolerance::Method>(kind), threshold->number()} : Tolerance{};
}

Argument read_argument(const Field& field, size_t position, const Document& document) {
  Argument argument;
  argument.where = field.where();
  argument.name = field.find("Name") ? field.at("Name").text() : fmt::format("argument {}", position);
  read_type(field, argument);
  argument.fill = read_fill(field, document);
  const auto size = field.find("Size", "length");
  const bool sized = size || argument.fill.kind == Fill::Kind::file;
  const auto memory = field.find("MemoryType");
  argument.memory = static_cast<Argument::Memory>(memory  ? memory->choice({"Scalar", "Vector", "Local"})
                                                  : sized ? 1
                                                          : 0);
  if (argument.memory == Argument::Memory::scalar) {
    if (argument.lanes == 3) argument.lanes = 4;
    if (argument.fill.kind == Fill::Kind::constant) std::ignore = field.at("FillValue", "value");
    return argument;
  }
  if (argument.lanes == 3) field.at("Type").expected("the type with four lanes, which is how three are stored");
  if (size || !sized) argument.size = document.rule(field.at("Size", "length"));
  if (argument.memory == Argument::Memory::local) return argument;
  argument.size = over_all_values(argument.size, document);
  argument.fill.value = over_all_values(argument.fill.value, document);
  const auto access = field.find("AccessType");
  argument.access = static_cast<Access>(access ? access->choice({"ReadOnly", "WriteOnly", "ReadWrite"}) : 2);
  return argument;
}

}  // namespace

hnstune::Argument Argument::in_plan() const {
  using Kind = hnstune::Argument::Kind;
  if (memory == Memory::vector) return buffer_argument(name);
  if (memory == Memory::local) return {Kind::local, name, fmt::format("({}) * {}", size, element_bytes())};
  return {Kind::scalar, name, fill.kind == Fill::Kind::constant ? fill.value : "", type, lanes};
}

Rule over_all_values(Rule rule, const Document& document) {
  for (const Parameter& parameter : document.parameters) {
    if (parameter.values.size() == 1 || !mentions(rule, parameter.name)) continue;
    const auto range = parameter.values.progression();
    const Rule list = range ? fmt::format("range({}, {}, {})", range->first, range->at(range->size), range->step)
                            : dump(std::vector<Value>(parameter.values));
    for (size_t at = 0; (at = find_word(rule, parameter.name, at)) != Rule::npos; at += list.size())
      rule.replace(at, parameter.name.size(), list);
  }
  return rule;
}

std::vector<Argument> read_arguments(Document& document) {
  const Field kernel = document.kernel();
  const auto reference_kernel = kernel.find("ReferenceKernel");
  const std::vector<Field> references = kernel.list("ReferenceArguments");
  std::vector<Argument> arguments;
  for (const Field& field : kernel.list("Arguments")) {
    Argument& argument = arguments.emplace_back(read_argument(field, arguments.size(), document));
    if (std::count_if(arguments.begin(), arguments.end(), [&](const Argument& a) { return a.name == argument.name; }) >
        1)
      argument.name += fmt::format(" (argument {})", arguments.size() - 1);
    const auto output = field.find("Output");
    const bool scratch = output && (output->json() == 0 || output->json() == false);
    argument.checked = argument.access != Access::read_only && !scratch && (references.empty() || reference_kernel);
    if (reference_kernel) argument.tolerance = read_tolerance(*reference_kernel);
  }
  for (const Field& field : references) {
    const Field target = field.at("TargetName");
    const auto argument =
        std::find_if(arguments.begin(), arguments.end(), [&](const Argument& a) { return a.name == target.text(); });
    if (argument == arguments.end() || argument->access == Access::read_only)
      target.expected("the Name of a vector that the kernel writes");
    argument->checked = true;
    argument->reference = read_fill(field, document);
    argument->reference->value = over_all_values(argument->reference->value, document);
    argument->tolerance = read_tolerance(field);
  }
  for (const Argument& argument : arguments) {
    if (argument.access != Access::read_only && !argument.checked) {
      document.warnings.push_back(argument.where + " may be written, but is not checked.");
    }
  }
  if (std::none_of(arguments.begin(), arguments.end(), [](const Argument& a) { return a.checked; })) {
    refuse("{}.Arguments: expected a WriteOnly or ReadWrite vector, since a kernel without output cannot be checked.",
           kernel.where());
  }
  return arguments;
}

}  // namespace hnstune::spec
