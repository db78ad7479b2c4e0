#include "spec/captured/arguments.hpp"

#include <cmath>
#include <numeric>

#include "core/text.hpp"

namespace hnstune::spec {
namespace {

using capture::Block;
using capture::Passed;

Json byte_struct(size_t bytes) { return Json::array({{"bytes", "uint8", bytes}}); }

/// With the fewest digits that give the same bits.
Json number_at(const uint8_t* at, ScalarType type) {
  const double value = type.read(at);
  if (type != ScalarType{'f', 4}) return type.value_at(at);
  const double shortest = parse_number<double>(fmt::format("{}", static_cast<float>(value))).value_or(value);
  return static_cast<float>(shortest) == value ? shortest : value;
}

PixelFormat pixel_format_of(const Block& image) {
  for (const ChannelOrder& order : channel_orders) {
    for (const char* type : {"char", "uchar", "short", "ushort", "int", "uint", "half", "float"}) {
      PixelFormat format{*scalar_type_named(type), order.channels};
      if (format.order().code != order.code) format.unusual_order = order.name;
      const auto is_it = [&] {
        return order.code == image.order && image_format(format).image_channel_data_type == image.data_type;
      };
      if (is_it()) return format;
      format.normalized = format.channel.kind != 'f' && format.channel.bytes <= 2;
      if (is_it()) return format;
    }
  }
  refuse("an image has packed or unusual pixels (order {:#x}, type {:#x}), which specs do not have", image.order,
         image.data_type);
}

class ArgumentWriter {
 public:
  ArgumentWriter(const capture::Record& record, const std::vector<Typed>& typed, const Rule& group,
                 const OutputGuess& guess)
      : record_(record),
        typed_(typed),
        is_typed_(typed.size() == record.arguments.size()),
        group_(group),
        guess_(guess) {
    typed_.resize(record.arguments.size());
    for (size_t i = 0; i < typed_.size(); ++i) {
      constexpr size_t longest_name = 100;  // It becomes a file's.
      std::string& name = typed_[i].name;
      if (!is_identifier(name) || name.size() > longest_name) name = fmt::format("argument{}", i);
    }
  }

  CapturedArguments write() {
    Line passed = Line::array();
    for (size_t i = 0; i < typed_.size(); ++i) passed.push_back(add(record_.arguments[i], typed_[i]));
    if (made_.outputs.empty()) refuse("it writes no memory, so there is nothing to check");
    const auto is_in_order = [](const Line& entry, const Line& listed) { return entry == listed["Name"]; };
    if (!std::equal(passed.begin(), passed.end(), made_.listed.begin(), made_.listed.end(), is_in_order))
      made_.passed = passed;
    return std::move(made_);
  }

 private:
  /// Returns its entry in the launch's list.
  Line add(const Passed& passed, const Typed& typed) {
    using Memory = Argument::Memory;
    if (passed.as == Passed::As::memory) return add_memory(passed, typed);
    const bool is_plain = passed.as == Passed::As::value || passed.as == Passed::As::no_value;
    if (is_typed_ && is_plain && typed.memory != Memory::scalar && typed.memory != Memory::local) {
      if (typed.memory == Memory::vector && std::ranges::count(passed.value, 0) == std::ssize(passed.value)) return {};
      refuse("'{}' was made through an extension, or released before it was set", typed.name);
    }
    Line& line = made_.listed.emplace_back(Line{{"Name", typed.name}});
    if (passed.as == Passed::As::value) describe_scalar(line, passed, typed);
    if (passed.as == Passed::As::no_value) describe_local(line, passed, typed);
    if (passed.as == Passed::As::sampler) {
      line.update({{"MemoryType", "Sampler"},
                   {"Filter", filter_words.at(passed.filter - CL_FILTER_NEAREST)},
                   {"Addressing", addressing_words.at(passed.addressing - CL_ADDRESS_NONE)},
                   {"Normalized", passed.normalized != 0}});
    }
    return typed.name;
  }

  void describe_scalar(Line& line, const Passed& passed, const Typed& typed) {
    constexpr size_t most_spelt_out = 64;
    const bool fits = !typed.type.is_null() && layout_of(typed.type).bytes() == passed.bytes;
    const Json type = fits ? typed.type : byte_struct(passed.bytes);
    const Layout layout = layout_of(type);
    Line values = Line::array();
    bool is_finite = true;
    for (size_t i = 0; i < layout.numbers(); ++i) {
      const Place place = layout.place(i);
      is_finite = is_finite && std::isfinite(place.type.read(&passed.value[place.offset]));
      values.push_back(Line(number_at(&passed.value[place.offset], place.type)));
    }
    line.update({{"Type", Line(type)}, {"MemoryType", "Scalar"}});
    if (is_finite && values.size() <= most_spelt_out) {
      line["FillValue"] = values.size() == 1 ? values[0] : values;
      return;
    }
    line.update(from_file(typed.name + ".in.bin"));
    made_.written[typed.name + ".in.bin"].assign(passed.value.begin(), passed.value.end());
  }

  /// It grows with the work-group, in case it is so much an item, and never shrinks, in case it is not.
  void describe_local(Line& line, const Passed& passed, const Typed& typed) const {
    const Json type = dividing_type(typed.type, passed.bytes);
    const size_t count = passed.bytes / layout_of(type).bytes();
    const size_t items = std::reduce(record_.local.begin(), record_.local.end(), size_t{1}, std::multiplies<>());
    line.update({{"Type", Line(type)}, {"MemoryType", "Local"}, {"Size", count}});
    if (!group_.empty()) line["Size"] = fmt::format("max({0}, ceil({0} * {1} / {2}))", count, group_, items);
  }

  /// That type, or else its lanes', or else bytes.
  static Json dividing_type(const Json& type, size_t bytes) {
    if (type.is_null()) return "uint8";
    const Layout layout = layout_of(type);
    if (bytes % layout.bytes() == 0) return type;
    return bytes % layout.type.bytes == 0 ? type_name({layout.type}) : "uint8";
  }

  static Line from_file(const std::string& file) { return {{"FillType", "BinaryRaw"}, {"DataSource", file}}; }

  /// Arguments that overlap are slices of one vector.
  Line add_memory(const Passed& passed, const Typed& typed) {
    if (!blocks_.contains(passed.block)) add_block(passed.block);
    const auto& [name, type] = blocks_.at(passed.block);
    const Block& block = record_.blocks.at(passed.block);
    if (!block.image_size.empty() || (passed.bytes == block.bytes && (name == typed.name || type == typed.type)))
      return name;
    const size_t unit = layout_of(type).bytes();
    return fmt::format("{}[{}:{}]", name, passed.offset / unit, (passed.offset + passed.bytes) / unit);
  }

  void add_block(size_t position) {
    const Block& block = record_.blocks.at(position);
    const Typed *whole = nullptr, *typical = nullptr;
    size_t unit = 0;
    for (size_t i = 0; i < typed_.size(); ++i) {
      const Passed& passed = record_.arguments[i];
      if (passed.as != Passed::As::memory || passed.block != position) continue;
      unit = std::gcd(unit, std::gcd(passed.offset, passed.bytes));
      // It is compared as what is written to it.
      if (typical == nullptr || (typed_[i].may_be_written && !typical->may_be_written)) typical = &typed_[i];
      if (passed.bytes == block.bytes && (whole == nullptr || typical == &typed_[i])) whole = &typed_[i];
    }
    const bool is_its_own = whole != nullptr && whole->type == typical->type;
    const std::string name = is_its_own ? whole->name : unused_name(typical->name + "_whole");
    Line line{{"Name", name}};
    if (block.image_size.empty()) {
      describe_vector(line, block, dividing_type(typical->type, unit));
    } else {
      describe_image(line, block);
    }
    blocks_[position] = {name, line["Type"]};

    const bool nothing_changed = std::ranges::none_of(record_.blocks, &Block::is_changed);
    const bool is_poisoned = guess_.written_whole.contains(name);
    const bool is_output =
        block.is_changed || is_poisoned || (typical->may_be_written && (nothing_changed || !block.image_size.empty()));
    if (typical->may_be_written && !block.is_changed) made_.unchanged.push_back(name);
    line["AccessType"] = !is_output ? "ReadOnly" : is_poisoned ? "WriteOnly" : "ReadWrite";
    line.update(from_file(made_.renamed[capture::file_before(position)] = name + ".in.bin"));
    if (is_output) {
      add_check(line);
      made_.outputs.push_back(name);
      if (block.is_changed) made_.renamed[capture::file_after(position)] = name + ".out.bin";
      made_.references.emplace_back(Line{{"TargetName", name}})
          .update(from_file(name + (block.is_changed ? ".out.bin" : ".in.bin")));
    }
    made_.listed.push_back(line);
  }

  static void describe_vector(Line& line, const Block& block, const Json& type) {
    line.update({{"Type", Line(type)}, {"MemoryType", "Vector"}, {"Size", block.bytes / layout_of(type).bytes()}});
  }

  static void describe_image(Line& line, const Block& block) {
    const PixelFormat format = pixel_format_of(block);
    line.update(
        {{"Type", type_name({format.channel, format.channels})}, {"MemoryType", "Image"}, {"Size", block.image_size}});
    if (block.type != image_types.at(block.image_size.size() - 1).code)
      line["ImageType"] = image_type_of(block.type)->name;
    if (format.normalized) line["Normalized"] = true;
    if (!format.unusual_order.empty()) line["Channels"] = format.unusual_order;
  }

  void add_check(Line& line) const {
    const Layout layout = layout_of(line["Type"]);
    if (layout.type.kind == 'f' || std::ranges::any_of(layout.slots, [](const Slot& s) { return s.type.kind == 'f'; }))
      line["Check"]["EqualNaN"] = true;
    // OpenCL lets devices round to either neighbour.
    if (line.contains("Normalized")) line["Check"]["Absolute"] = 1;
    if (guess_.unordered.contains(line["Name"])) line["Check"]["Compare"] = "unordered";
  }

  [[nodiscard]] std::string unused_name(std::string name) const {
    while (std::ranges::count(typed_, name, &Typed::name) > 0) name += '_';
    return name;
  }

  const capture::Record& record_;
  std::vector<Typed> typed_;
  bool is_typed_;
  const Rule& group_;
  const OutputGuess& guess_;
  std::map<size_t, std::pair<std::string, Json>> blocks_;  ///< the name and the type of each
  CapturedArguments made_;
};

}  // namespace

CapturedArguments captured_arguments(const capture::Record& record, const std::vector<Typed>& typed, const Rule& group,
                                     const OutputGuess& guess) {
  return ArgumentWriter(record, typed, group, guess).write();
}

}  // namespace hnstune::spec
