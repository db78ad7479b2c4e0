#include "spec/argument.hpp"

#include <fmt/ranges.h>

#include <bit>

#include "core/text.hpp"
#include "spec/words.hpp"

namespace hnstune::spec {
namespace {

using Memory = Argument::Memory;

void flatten(const Field& field, std::vector<Field>& leaves) {
  if (!field.json().is_array()) return leaves.push_back(field);
  for (const Field& element : field.elements()) flatten(element, leaves);
}

Tolerance read_validation(const Field& field) {
  const auto method = field.find("ValidationMethod");
  const auto threshold = field.find("ValidationThreshold");
  const size_t kind =
      method ? method->choice({"AbsoluteDifference", "SideBySideComparison", "SideBySideRelativeComparison"}) : 1;
  if (!threshold) return {};
  return {kind == 0 ? Tolerance::Method::summed : Tolerance::Method::mixed, kind == 2 ? 0 : threshold->number(),
          kind == 2 ? threshold->number() : 0};
}

bool is_marked_scratch(const Field& field) {
  const auto output = field.find("Output");
  return output && (output->json() == 0 || output->json() == false);
}

Sampler read_sampler(const Field& field) {
  Sampler sampler{.normalized = field.flag("Normalized")};
  if (const auto filter = field.find("Filter"))
    sampler.filter = static_cast<Sampler::Filter>(filter->choice(filter_words));
  if (const auto addressing = field.find("Addressing")) {
    sampler.addressing = static_cast<Sampler::Addressing>(addressing->choice(addressing_words));
    if (sampler.addressing >= Sampler::Addressing::repeat && !sampler.normalized)
      addressing->expected(R"("Normalized": true beside it, which OpenCL needs to repeat)");
  }
  return sampler;
}

/// The name of one of the table's rows that have this count; empty for the first of them, which is the usual one.
template <class Table, class Row>
std::string read_unusual(const std::optional<Field>& field, const Table& table, size_t Row::*counted, size_t count) {
  std::vector<std::string> fitting;
  for (const Row& row : table) {
    if (row.*counted == count) fitting.emplace_back(row.name);
  }
  const size_t chosen = field ? field->choice(fitting) : 0;
  return chosen > 0 ? fitting[chosen] : "";
}

class ArgumentReader {
 public:
  explicit ArgumentReader(Document& document) : document_(document) {}

  Arguments read() {
    const Field kernel = document_.kernel();
    const auto reference_kernel = kernel.find("ReferenceKernel");
    for (const Field& field : kernel.list("Arguments")) add(field);
    for (const Field& field : reference_kernel ? reference_kernel->list("Arguments") : std::vector<Field>{}) {
      if (field.json().is_object() && find_argument(arguments_, field.at("Name").text()) == nullptr) add(field);
    }
    const std::vector<Field> references = kernel.list("ReferenceArguments");
    const bool only_data_references = !references.empty() && !reference_kernel && !kernel.find("Checker");
    for (Argument& argument : arguments_) {
      argument.checked =
          argument.access != Access::read_only && !only_data_references && !is_marked_scratch(field_of(argument));
      if (reference_kernel) argument.check.tolerance = read_validation(*reference_kernel);
    }
    for (const Field& field : references) add_reference(field);
    for (Argument& argument : arguments_) add_check(argument, only_data_references);
    for (Argument& argument : arguments_) settle(argument);
    return std::move(arguments_);
  }

 private:
  [[nodiscard]] const Field& field_of(const Argument& argument) const { return fields_[&argument - arguments_.data()]; }

  /// An expression that may also read the arguments so far. A size or a parameter of the same name hides one, except
  /// where it is used as a list.
  [[nodiscard]] Rule data_rule(const Field& field, std::vector<std::string> more = {}) const {
    const Rule spelt = document_.spell(field);
    const std::vector<std::string> free = located(field.where(), [&] { return Expression(spelt).names(); });
    const Rule rule = replace_words(spelt, [&](const Word& word) -> std::optional<std::string> {
      const Argument* named = find_argument(arguments_, word.name);
      const bool hidden = document_.has_name(word.name) || std::count(more.begin(), more.end(), word.name) > 0;
      if (named == nullptr || std::count(free.begin(), free.end(), word.name) == 0) return std::nullopt;
      if (hidden && !(named->is_memory() && !document_.defaults.contains(word.name) && word.is_used_as_list()))
        return std::nullopt;
      if (!named->has_rule() || named->layout.numbers() > 1) return data_variable(named - arguments_.data());
      named->is_fixed = named->is_fixed || reading_scalar_;
      return "(" + named->fill.values[0] + ")";
    });
    for (size_t i = 0; i < arguments_.size(); ++i) more.insert(more.end(), {data_variable(i), arguments_[i].name});
    for (const Field& later : document_.kernel().list("Arguments")) {
      const std::string name = later.find("Name") ? later.at("Name").text() : "";
      if (std::count(free.begin(), free.end(), name) > std::count(more.begin(), more.end(), name) &&
          !document_.has_name(name))
        refuse("{}: the argument '{}' comes later, and only earlier ones can be read; move it up.", field.where(),
               name);
    }
    return document_.checked(rule, field, more);
  }

  /// `argument` is the last so far if the fill is its own, so that a generator can read what it has made.
  void read_fill(const Field& field, const Argument& argument, Fill& fill) const {
    const auto type = field.find("FillType");
    const auto range = field.find("Range");
    const size_t kind = type ? type->choice({"Constant", "Random", "Generator", "BinaryRaw", "Npy", "Uninitialized"})
                        : field.find("DataSource") ? 3
                        : range                    ? 1
                                                   : 0;
    fill = {.kind = kind == 5 ? Fill::Kind::constant : static_cast<Fill::Kind>(std::min<size_t>(kind, 3)),
            .sorted = field.flag("Sorted"),
            .seed = field.find("RandomSeed") ? static_cast<uint64_t>(field.at("RandomSeed").number()) : 0,
            .where = field.where()};
    std::vector<Rule> values;
    if (range && (fill.kind != Fill::Kind::random || !range->json().is_array() || range->json().size() != 2))
      range->expected(R"([low, high], with "FillType": "Random")");
    if (fill.kind == Fill::Kind::generator) {
      const Field source = field.at("DataSource");
      values = read_values(source, argument.layout, [&](const Field& each) { return data_rule(each, {"i"}); });
      fill.by_element = argument.layout.is_struct() || source.json().is_array();
      if (mentions(source.json().dump(), "i") && document_.has_name("i"))
        refuse("{}: i is the element's index here, and a size or parameter too; rename that.", source.where());
    } else if (fill.kind == Fill::Kind::file) {
      std::tie(fill.folder, fill.file) = std::pair(document_.beside(""), field.at("DataSource").text());
      if (data_files(fill, document_.sizes).empty())
        field.at("DataSource").expected("a file that exists, relative to the spec");
    } else if (range) {
      fill.low = document_.over_all_values(data_rule(range->elements()[0]));
      values = {data_rule(range->elements()[1])};
    } else if (const auto value = field.find("FillValue", "value")) {
      values = read_values(*value, argument.layout, [&](const Field& each) { return data_rule(each); });
    }
    for (Rule& value : values) value = argument.is_memory() ? document_.over_all_values(value) : value;
    fill.values = std::move(values);
  }

  void read_image(const Field& field, Argument& argument) const {
    const Layout& layout = argument.layout;
    if (layout.is_struct() || layout.lanes == 3 || layout.lanes > 4 || layout.type.bytes > 4)
      field.at("Type").expected("one, two or four channels of up to 32 bits, such as uchar, half2 or float4");
    Image<Rule> image{{}, {layout.type, layout.lanes, field.flag("Normalized")}};
    if (image.format.normalized && (layout.type.kind == 'f' || layout.type.bytes > 2))
      field.at("Type").expected("integers of 8 or 16 bits, since the image is Normalized");
    image.format.unusual_order =
        read_unusual(field.find("Channels"), channel_orders, &ChannelOrder::channels, layout.lanes);
    for (const Field& axis : field.list("Size")) image.size.push_back(document_.spell_lists(data_rule(axis)));
    if (image.size.empty() || image.size.size() > 3 || std::any_of(image.size.begin(), image.size.end(), reads_data))
      field.at("Size").expected("one to three expressions of the sizes, such as [\"width\", \"height\"]");
    image.unusual_type = read_unusual(field.find("ImageType"), image_types, &ImageType::axes, image.size.size());
    argument.size = fmt::format("({})", fmt::join(image.size, ") * ("));
    argument.image = image;
  }

  void add(const Field& field) {
    Argument read{field.find("Name") ? field.at("Name").text() : fmt::format("argument {}", arguments_.size()),
                  field.where()};
    if (find_argument(arguments_, read.name) != nullptr) read.name += fmt::format(" (argument {})", arguments_.size());
    const auto size = field.find("Size", "length");
    const auto type = field.find("FillType");
    const bool from_file = field.find("DataSource") && (!type || mentions("binaryraw npy", lower(trim(type->text()))));
    const auto memory = field.find("MemoryType");
    read.memory = memory ? static_cast<Memory>(memory->choice({"Scalar", "Vector", "Local", "Image", "Sampler"}))
                  : size || from_file ? Memory::vector
                                      : Memory::scalar;
    if (read.memory == Memory::sampler) {
      read.sampler = read_sampler(field);
    } else {
      read.layout = read_layout(field);
    }
    if (read.layout.lanes == 3 && !read.layout.is_struct()) {
      if (read.memory != Memory::scalar)
        field.at("Type").expected("the type with four lanes, which is how three are stored");
      read.layout.lanes = 4;
    }
    if (read.memory == Memory::image) read_image(field, read);
    if (read.memory == Memory::local || (read.memory == Memory::vector && (size || !from_file)))
      read.size = data_rule(field.at("Size", "length"));
    if (read.memory == Memory::local && reads_data(read.size)) size->expected("a size that reads no other argument");
    if (read.is_memory()) {
      read.size = document_.spell_lists(read.size);
      read.size_varies = document_.varies(read.size);
      const auto access = field.find("AccessType");
      read.access = static_cast<Access>(access ? access->choice({"ReadOnly", "WriteOnly", "ReadWrite"}) : 2);
      read.meant_as_output = read.access == Access::write_only;
    }
    fields_.push_back(field);
    Argument& argument = arguments_.emplace_back(std::move(read));
    reading_scalar_ = argument.memory == Memory::scalar;
    if (argument.memory != Memory::sampler) read_fill(field, argument, argument.fill);
    reading_scalar_ = false;
    if (argument.memory != Memory::scalar) return;
    // T1 takes only a number as a FillValue, so a plain expression comes as a generator.
    const auto source = argument.fill.kind == Fill::Kind::generator ? field.find("DataSource") : std::nullopt;
    if (source && !mentions(source->json().dump(), "i") && !mentions(source->json().dump(), "random"))
      argument.fill.kind = Fill::Kind::constant;
    if (argument.fill.kind == Fill::Kind::constant) {
      const Field value = source ? *source : field.at("FillValue", "value");
      if (argument.fill.values.size() > argument.layout.numbers()) value.expected("one value for each lane at most");
      for (const Rule& rule : argument.fill.values) {
        if (mentions(rule, data_variable(arguments_.size() - 1))) value.expected("a value that does not read itself");
      }
    }
  }

  void add_reference(const Field& field) {
    const Field target = field.at("TargetName");
    const Argument* found = find_argument(arguments_, target.text());
    if (found == nullptr || found->access == Access::read_only)
      target.expected("the Name of a vector that the kernel writes", suggestion(target.text(), names_of(arguments_)));
    Argument& argument = arguments_[found - arguments_.data()];
    argument.checked = argument.meant_as_output = true;
    read_fill(field, argument, argument.reference.emplace());
    argument.check.tolerance = read_validation(field);
    if (const auto size = field.find("Size")) argument.reference_size = document_.over_all_values(data_rule(*size));
  }

  [[nodiscard]] Rule tolerance_rule(const Field& field) const {
    if (field.json().is_number()) return dump(field.number());
    Rule rule = data_rule(field);
    if (document_.varies(rule) || reads_data(rule)) field.expected("a tolerance that depends on the sizes alone");
    return rule;
  }

  void add_check(Argument& argument, bool only_data_references) {
    const auto field = field_of(argument).find("Check");
    if (!field) return;
    if (argument.access == Access::read_only)
      refuse("{}: only a written vector or image can be checked.", field->where());
    Check& check = argument.check;
    if (const auto compare = field->find("Compare"))
      check.compare = static_cast<Check::Compare>(compare->choice({"elements", "sum", "unordered", "none"}));
    argument.checked = argument.meant_as_output = check.compare != Check::Compare::none;
    if (argument.checked && only_data_references && !argument.reference)
      refuse("{}: no ReferenceArguments entry has '{}' as its TargetName; add one.", field->where(), argument.name);
    if (const auto count = field->find("Count")) check.count = data_rule(*count);
    const auto absolute = field->find("Absolute");
    const auto relative = field->find("Relative");
    if (absolute || relative) check.tolerance = {Tolerance::Method::mixed};
    if (absolute) check.absolute = tolerance_rule(*absolute);
    if (relative) check.relative = tolerance_rule(*relative);
    check.equal_nan = field->flag("EqualNaN");
    for (size_t i = 0; argument.reference && i < arguments_.size(); ++i) {
      if (mentions(check.count, data_variable(i)) && arguments_[i].access != Access::read_only &&
          !arguments_[i].reference)
        refuse("{}.Count reads '{}', which needs an entry in ReferenceArguments too.", field->where(),
               arguments_[i].name);
    }
  }

  /// Decides what is scratch, and holds the sizes against the checks.
  void settle(Argument& argument) {
    const Field& field = field_of(argument);
    const Fill& fill = argument.fill;
    const bool is_counted = is_read_by_a_count(arguments_, &argument - arguments_.data());
    const bool is_plain =
        fill.kind == Fill::Kind::constant && !reads_data(argument.size) && argument.access != Access::read_only;
    // Beside a single launch it may count on starting as zeros, as it could in 1.0.0.
    const bool is_own = document_.kernel().find("Launches") || argument.size_varies;
    const bool can_fill =
        fill.values.empty() ||
        (!argument.image && fill.values.size() == 1 && !reads_data(fill.values[0]) && !argument.layout.is_struct() &&
         std::has_single_bit(argument.layout.bytes()) && argument.layout.lanes <= 16);
    if (is_marked_scratch(field) && !argument.checked && !is_counted && is_plain && is_own && can_fill)
      argument.access = Access::scratch;
    argument.starts_as_zeros = is_marked_scratch(field) && argument.access == Access::read_write && is_plain &&
                               !argument.checked && !argument.image && fill.values.empty();

    const bool any_length = argument.check.compare == Check::Compare::sum || !argument.check.count.empty();
    if (argument.size_varies && !(is_plain && (any_length || !argument.checked))) {
      field.at("Size", "length")
          .expected(
              R"(the same size in all configurations, as with max(PARAMETER), unless it is scratch ("Output": 0) )"
              "or is checked by a sum or a Count");
    }
    if (argument.reference && !any_length &&
        std::exchange(argument.reference_size, {}).value_or(argument.size) != argument.size)
      document_.warnings.push_back(argument.reference->where +
                                   ".Size is ignored: only a Check by a sum or a Count takes another.");
    if (argument.reference && !argument.reference_size && any_length && argument.reference->kind == Fill::Kind::file)
      argument.reference_size = "";
    if (argument.access != Access::read_only && !argument.checked && !is_marked_scratch(field) && !field.find("Check"))
      document_.warnings.push_back(argument.where + " may be written, but is not checked.");
  }

  Document& document_;
  Arguments arguments_;
  std::vector<Field> fields_;
  bool reading_scalar_ = false;
};

}  // namespace

bool Argument::has_rule() const {
  return memory == Memory::scalar && fill.kind == Fill::Kind::constant && !fill.values.empty() &&
         std::none_of(fill.values.begin(), fill.values.end(), reads_data);
}

hnstune::Argument Argument::in_plan() const {
  using Kind = hnstune::Argument::Kind;
  if (is_memory()) return buffer_argument(name);
  if (memory == Memory::local) return {Kind::local, name, fmt::format("({}) * {}", size, layout.bytes())};
  if (memory == Memory::sampler) return {.kind = Kind::sampler, .name = name, .sampler = sampler};
  return scalar_argument(name, layout, has_rule() ? fill.values : std::vector<Rule>{});
}

Buffer Argument::in_memory() const {
  return {name, access, size.empty() || reads_data(size) ? "" : fmt::format("({}) * {}", size, layout.bytes()),
          starts_as_zeros ? "0" : "", image};
}

const Argument* find_argument(const Arguments& arguments, const std::string& name) {
  const auto found =
      std::find_if(arguments.begin(), arguments.end(), [&](const Argument& a) { return a.name == name; });
  return found == arguments.end() ? nullptr : &*found;
}

bool is_read_by_a_count(const Arguments& arguments, size_t position) {
  const std::string contents = data_variable(position);
  return std::any_of(arguments.begin(), arguments.end(),
                     [&](const Argument& other) { return mentions(other.check.count, contents); });
}

std::vector<std::string> names_of(const Arguments& arguments) {
  std::vector<std::string> names(arguments.size());
  std::transform(arguments.begin(), arguments.end(), names.begin(), std::mem_fn(&Argument::name));
  return names;
}

std::vector<Rule> read_values(const Field& field, const Layout& layout, const std::function<Rule(const Field&)>& rule) {
  std::vector<Field> leaves;
  flatten(field, leaves);
  if (layout.is_struct() && field.json().is_array() && leaves.size() != layout.numbers()) {
    // One value may stand for all the numbers of a member.
    const std::vector<Field> members = field.elements();
    if (members.size() != layout.slots.back().member + 1)
      field.expected(fmt::format("a value for each of the {} members", layout.slots.back().member + 1));
    leaves.clear();
    for (size_t i = 0; i < layout.slots.size(); i = leaves.size()) {
      const Field& member = members[layout.slots[i].member];
      const size_t numbers = std::count_if(layout.slots.begin(), layout.slots.end(),
                                           [&](const Slot& slot) { return slot.member == layout.slots[i].member; });
      member.json().is_array() ? flatten(member, leaves) : void(leaves.insert(leaves.end(), numbers, member));
      if (leaves.size() != i + numbers) member.expected(fmt::format("one value or {}", numbers));
    }
  }
  std::vector<Rule> rules(leaves.size());
  std::transform(leaves.begin(), leaves.end(), rules.begin(), rule);
  if (rules.size() == 3 && layout.numbers() == 4) rules.emplace_back("0");
  if (field.json().is_array() && (rules.empty() || rules.size() % layout.numbers() != 0))
    field.expected(fmt::format("one value, or {} in a list", layout.numbers()));
  return rules;
}

hnstune::Argument scalar_argument(std::string name, const Layout& layout, const std::vector<Rule>& values) {
  hnstune::Argument scalar{hnstune::Argument::Kind::scalar, std::move(name), "", layout.type, layout.lanes};
  if (values.size() == 1 && !layout.is_struct()) scalar.value = values[0];
  for (size_t i = 0; scalar.value.empty() && !values.empty() && i < layout.numbers(); ++i)
    scalar.members.push_back({layout.place(i).offset, layout.place(i).type, values[i % values.size()]});
  return scalar;
}

Arguments read_arguments(Document& document) { return ArgumentReader(document).read(); }

}  // namespace hnstune::spec
