// Works out a plan's rules from the values of their names.
#pragma once

#include "core/plan.hpp"

namespace hnstune {

/// The names that rules may read, with their values.
class Scope {
 public:
  explicit Scope(const Config& values, const Shape& shape = {});

  void set(const std::string& name, Value value);
  [[nodiscard]] Value evaluate(const Rule& rule) const;
  [[nodiscard]] int64_t integer(const Rule& rule) const;

 private:
  std::vector<std::string> names_;
  std::vector<Value> values_;
};

Config as_values(const Shape& shape);

}  // namespace hnstune
