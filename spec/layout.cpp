#include "spec/layout.hpp"

#include <bit>
#include <boost/sort/spreadsort/integer_sort.hpp>
#include <cmath>
#include <cstring>

#include "core/text.hpp"

namespace hnstune::spec {
namespace {

constexpr size_t max_element_bytes = 1 << 16;

const std::map<std::string, ScalarType> t1_types{{"bool", {'u', 1}},    {"int8", {'i', 1}},   {"uint8", {'u', 1}},
                                                 {"int16", {'i', 2}},   {"uint16", {'u', 2}}, {"int32", {'i', 4}},
                                                 {"uint32", {'u', 4}},  {"int64", {'i', 8}},  {"uint64", {'u', 8}},
                                                 {"float32", {'f', 4}}, {"float64", {'f', 8}}};

/// T1's names come first, so int8 and int16 are scalars; vectors of them are written int32x8 and int32x16.
Layout named_layout(const Field& field) {
  const std::string name = lower(trim(field.text()));
  for (const std::string suffix : {"", "2", "3", "4", "8", "16", "x2", "x3", "x4", "x8", "x16"}) {
    const std::string lane = name.ends_with(suffix) ? name.substr(0, name.size() - suffix.size()) : "";
    if (const auto type = t1_types.contains(lane) ? t1_types.at(lane) : scalar_type_named(lane))
      return {*type, parse_number<size_t>(trim(suffix, "x")).value_or(1)};
  }
  field.expected("a type such as float, int32, uint64, float4 or long8");
}

/// What a struct's member needs of its place.
struct MemberType {
  std::vector<Slot> slots;
  size_t bytes = 0, alignment = 1;
};

MemberType member_type(const Field& field);

void add_member(MemberType& whole, const Field& field, size_t position) {
  const std::vector<Field> parts = field.elements();
  if (parts.size() != 2 && parts.size() != 3) field.expected(R"(["name", "type"], or ["name", "type", length])");
  const std::string name = parts[0].text();
  if (!is_identifier(name)) parts[0].expected("a C name");
  const MemberType one = member_type(parts[1]);
  const double length = parts.size() == 3 ? parts[2].number() : 1;
  if (length < 1 || length != std::floor(length)) parts[2].expected("a whole length above zero");
  whole.alignment = std::max(whole.alignment, one.alignment);
  whole.bytes = round_up(whole.bytes, one.alignment);
  for (size_t i = 0; static_cast<double>(i) < length; ++i, whole.bytes += one.bytes) {
    if (whole.bytes + one.bytes > max_element_bytes) field.expected("a struct of at most 65536 bytes");
    for (const Slot& slot : one.slots) {
      whole.slots.push_back({whole.bytes + slot.offset, slot.type,
                             fmt::format(".{}{}{}", name, parts.size() == 3 ? fmt::format("[{}]", i) : "", slot.path),
                             position});
    }
  }
}

MemberType member_type(const Field& field) {
  MemberType type;
  if (field.json().is_array()) {
    size_t position = 0;
    for (const Field& member : field.elements()) add_member(type, member, position++);
    if (position == 0) field.expected("at least one member");
    type.bytes = round_up(type.bytes, type.alignment);
    return type;
  }
  const Layout plain = named_layout(field);
  type.bytes = type.alignment = plain.type.bytes * std::bit_ceil(plain.lanes);
  for (size_t lane = 0; lane < plain.lanes; ++lane)
    type.slots.push_back({lane * plain.type.bytes, plain.type, plain.lanes > 1 ? fmt::format(".s{:x}", lane) : ""});
  return type;
}

/// Unsigned integers in the order of the numbers.
uint64_t rank_of(const std::byte* at, ScalarType type) {
  uint64_t bits = 0;
  std::memcpy(&bits, at, type.bytes);
  const uint64_t sign = uint64_t{1} << (8 * type.bytes - 1);
  if (type.kind != 'f') return type.kind == 'i' ? bits ^ sign : bits;
  const double value = type.read(at);
  if (std::isnan(value)) return sign | (sign - 1);
  return value < 0 ? ~bits & (sign - 1) : bits | sign;
}

}  // namespace

std::string Layout::subscript(size_t number) const {
  if (!is_struct()) return fmt::format("[{}]", number);
  return fmt::format("[{}]{}", number / slots.size(), slots[number % slots.size()].path);
}

std::string Layout::name() const {
  if (is_struct()) return fmt::format("struct of {} bytes", lanes);
  return type.name() + (lanes > 1 ? std::to_string(lanes) : "");
}

Layout read_layout(const Field& argument) {
  const Field field = argument.at("Type");
  if (field.json().is_array()) {
    MemberType whole = member_type(field);
    return {{'u', 1}, whole.bytes, std::move(whole.slots)};
  }
  if (lower(trim(field.text())) != "custom") return named_layout(field);
  const auto bytes = static_cast<size_t>(argument.at("TypeSize").number());
  if (bytes == 0 || bytes > max_element_bytes) argument.at("TypeSize").expected("1 to 65536 bytes");
  return {{'u', 1}, bytes};
}

Bytes sorted_elements(std::span<const std::byte> data, const Layout& layout) {
  struct Ranked {
    uint64_t rank;
    size_t element;

    bool operator<(const Ranked& other) const { return rank < other.rank; }
    uint64_t operator>>(unsigned shift) const { return rank >> shift; }
  };
  const size_t numbers = layout.numbers();
  const auto rank = [&](size_t element, size_t number) {
    const Place place = layout.place(element * numbers + number);
    return rank_of(&data[place.offset], place.type);
  };
  const auto by_later_numbers = [&](const Ranked& a, const Ranked& b) {
    size_t number = 1;
    while (number + 1 < numbers && rank(a.element, number) == rank(b.element, number)) ++number;
    return rank(a.element, number) < rank(b.element, number);
  };
  const size_t size = layout.bytes();
  std::vector<Ranked> order(data.size() / size);
  for (size_t i = 0; i < order.size(); ++i) order[i] = {rank(i, 0), i};
  boost::sort::spreadsort::integer_sort(order.begin(), order.end());
  for (auto first = order.begin(), last = first; numbers > 1 && first != order.end(); first = last) {
    last = std::upper_bound(first, order.end(), *first);
    std::sort(first, last, by_later_numbers);
  }
  Bytes sorted(data.size());
  for (size_t i = 0; i < order.size(); ++i) std::memcpy(&sorted[i * size], &data[order[i].element * size], size);
  return sorted;
}

}  // namespace hnstune::spec
