// Python's operators on strings, lists, tuples, ranges and sets, and its comparisons.
#include <algorithm>
#include <memory>

#include "core/expression_operations.hpp"
#include "core/text.hpp"

namespace hnstune::python {
namespace {

/// The kind of a container travels as the deleter of its List, so that no code outside expressions has to know of it.
struct ContainerTag {
  Container container;
  void operator()(const Values* items) const { delete items; }
};

bool is_string(const Value& value) { return std::holds_alternative<std::string>(value); }
bool is_container(const Value& value) { return std::holds_alternative<List>(value); }
bool is_number(const Value& value) { return !is_string(value) && !is_container(value); }

/// A string or a container of the same kind as `model`.
Value sequence_like(const Value& model, Values items) {
  if (is_container(model)) return make_container(container_of(std::get<List>(model)), std::move(items));
  std::string joined;
  for (const Value& letter : items) joined += std::get<std::string>(letter);
  return joined;
}

bool equal(const Value& a, const Value& b, Steps& steps);

bool contains(const Value& whole, const Value& part, Steps& steps) {
  if (is_string(whole)) {
    if (!is_string(part)) refuse("only a string can be in a string");
    const auto& words = std::get<std::string>(whole);
    steps.spend(words.size());
    return words.find(std::get<std::string>(part)) != std::string::npos;
  }
  const List items = members(whole, steps);
  return std::any_of(items->begin(), items->end(), [&](const Value& item) { return equal(part, item, steps); });
}

bool equal(const Value& a, const Value& b, Steps& steps) {
  steps.copy(a);
  if (is_number(a) && is_number(b)) return std::is_eq(compare_numbers(a, b));
  if (!is_container(a) || !is_container(b)) return a == b;
  const List& left = std::get<List>(a);
  const List& right = std::get<List>(b);
  if (container_of(left) != container_of(right) || left->size() != right->size()) return false;
  return std::equal(left->begin(), left->end(), right->begin(), [&](const Value& x, const Value& y) {
    return container_of(left) == Container::set ? contains(b, x, steps) : equal(x, y, steps);
  });
}

std::partial_ordering order(const Value& a, const Value& b, Steps& steps) {
  steps.copy(a);
  if (is_string(a) && is_string(b)) return std::get<std::string>(a) <=> std::get<std::string>(b);
  if (!is_container(a) || !is_container(b)) return compare_numbers(a, b);
  const List left = ordered_members(a, steps);
  const List right = ordered_members(b, steps);
  const auto [x, y] = std::mismatch(left->begin(), left->end(), right->begin(), right->end(),
                                    [&](const Value& p, const Value& q) { return equal(p, q, steps); });
  return x != left->end() && y != right->end() ? order(*x, *y, steps) : left->size() <=> right->size();
}

/// Whether two equal numbers or strings are one object is up to Python's implementation.
bool identical(const Value& a, const Value& b) {
  if (!std::holds_alternative<bool>(a) && !std::holds_alternative<bool>(b))
    refuse("'is' only compares with True or False; use ==");
  return a == b;
}

}  // namespace

Value make_container(Container container, Values items) {
  if (container == Container::list) return make_list(std::move(items));
  return List(new Values(std::move(items)), ContainerTag{container});
}

Container container_of(const List& list) {
  const auto* tag = std::get_deleter<ContainerTag>(list);
  return tag != nullptr ? tag->container : Container::list;
}

List members(const Value& value, Steps& steps) {
  if (is_container(value)) return std::get<List>(value);
  if (!is_string(value)) refuse("{} is not a list", excerpt(to_string(value)));
  Values letters;
  for (const char letter : std::get<std::string>(value)) {
    if ((letter & 0x80) != 0) refuse("only a string in ASCII can be taken apart");
    steps.spend(1);
    letters.emplace_back(std::string(1, letter));
  }
  return std::make_shared<const Values>(std::move(letters));
}

List ordered_members(const Value& value, Steps& steps) {
  List items = members(value, steps);
  if (container_of(items) == Container::set) refuse("a set has no order; put sorted() around it");
  return items;
}

size_t position_in(size_t size, int64_t index) {
  const auto count = static_cast<int64_t>(size);
  if (index < -count || index >= count) refuse("the index {} is out of range", index);
  return index < 0 ? index + count : index;
}

Value item_at(const Value& sequence, int64_t index, Steps& steps) {
  const List items = ordered_members(sequence, steps);
  return steps.copy((*items)[position_in(items->size(), index)]);
}

Progression slice_positions(int64_t size, const std::array<std::optional<int64_t>, 3>& start_stop_step) {
  const int64_t step = start_stop_step[2].value_or(1);
  const int64_t low = step > 0 ? 0 : -1;
  const int64_t high = low + size;
  const auto limit = [&](std::optional<int64_t> given, int64_t usual) {
    return given ? std::clamp(*given < 0 ? *given + size : *given, low, high) : usual;
  };
  return range_of(
      {limit(start_stop_step[0], step > 0 ? low : high), limit(start_stop_step[1], step > 0 ? high : low), step});
}

Value slice(const Value& sequence, const std::array<std::optional<int64_t>, 3>& start_stop_step, Steps& steps) {
  const List items = ordered_members(sequence, steps);
  const Progression positions = slice_positions(std::ssize(*items), start_stop_step);
  Values chosen;
  for (size_t i = 0; i < positions.size; ++i) chosen.push_back(steps.copy((*items)[positions.at(i)]));
  return sequence_like(sequence, std::move(chosen));
}

Value operate(Operator op, const Value& a, const Value& b, Steps& steps) {
  if (is_number(a) && is_number(b)) return arithmetic(op, a, b);
  const Value& sequence = is_number(a) ? b : a;
  Values items;
  const auto extend = [&](const Value& more) {
    steps.spend(1);
    const List list = ordered_members(more, steps);
    for (const Value& item : *list) items.push_back(steps.copy(item));
  };
  if (op == Operator::add && a.index() == b.index()) {
    extend(a);
    extend(b);
  } else if (op == Operator::multiply) {
    for (int64_t i = as_integer(is_number(a) ? a : b); i > 0; --i) extend(sequence);
  } else {
    refuse("{} is not a number, and can only be repeated or added to its like",
           is_string(sequence) ? excerpt(to_string(sequence)) : "a list");
  }
  return sequence_like(sequence, std::move(items));
}

bool compare(Operator op, const Value& a, const Value& b, Steps& steps) {
  switch (op) {
    case Operator::less: return std::is_lt(order(a, b, steps));
    case Operator::less_equal: return std::is_lteq(order(a, b, steps));
    case Operator::greater: return std::is_gt(order(a, b, steps));
    case Operator::greater_equal: return std::is_gteq(order(a, b, steps));
    case Operator::equal:
    case Operator::not_equal: return equal(a, b, steps) == (op == Operator::equal);
    case Operator::is:
    case Operator::is_not: return identical(a, b) == (op == Operator::is);
    default: return contains(b, a, steps) == (op == Operator::in);
  }
}

}  // namespace hnstune::python
