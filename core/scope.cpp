#include "core/scope.hpp"

#include <algorithm>
#include <boost/container/small_vector.hpp>
#include <unordered_map>

#include "core/error.hpp"
#include "core/expression.hpp"
#include "core/text.hpp"

namespace hnstune {
namespace {

constexpr size_t usual_variables = 4;

/// A search works out thousands of plans from the same few rules.
const Expression& parsed(const Rule& rule) {
  constexpr size_t most_kept = 4096;
  thread_local std::unordered_map<Rule, Expression> kept;
  if (const auto found = kept.find(rule); found != kept.end()) return found->second;
  if (kept.size() == most_kept) kept.clear();
  return kept.emplace(rule, Expression(rule)).first->second;
}

}  // namespace

Scope::Scope(const Config& values, const Shape& shape) {
  names_.reserve(values.size() + shape.size() + usual_variables);
  values_.reserve(names_.capacity());
  for (const auto& [name, value] : values) {
    names_.push_back(name);
    values_.push_back(value);
  }
  for (const auto& [name, amount] : shape) set(name, amount);
}

void Scope::set(const std::string& name, Value value) {
  const size_t at = std::find(names_.begin(), names_.end(), name) - names_.begin();
  if (at == names_.size()) names_.push_back(name);
  values_.resize(names_.size());
  values_[at] = std::move(value);
}

Value Scope::evaluate(const Rule& rule) const {
  // Most rules are one number or one name.
  if (const auto whole = rule[0] <= '9' ? parse_number<int64_t>(rule) : std::nullopt) return *whole;
  if (const auto name = std::find(names_.begin(), names_.end(), rule); name != names_.end())
    return values_[name - names_.begin()];
  const Expression& expression = parsed(rule);
  boost::container::small_vector<Value, usual_variables> read;
  for (const std::string& name : expression.names()) {
    const auto known = std::find(names_.begin(), names_.end(), name);
    if (known == names_.end()) refuse("the name {} is not defined", excerpt(name));
    read.push_back(values_[known - names_.begin()]);
  }
  return expression.evaluate({read.data(), read.size()});
}

int64_t Scope::integer(const Rule& rule) const { return as_integer(evaluate(rule)); }

Config as_values(const Shape& shape) { return {shape.begin(), shape.end()}; }

}  // namespace hnstune
