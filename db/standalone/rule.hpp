// Translates a plan's rules into the prefix form that rules.h works out.
#pragma once

#include <stdexcept>

#include "core/plan.hpp"

namespace hnstune::standalone {

/// A rule uses something that rules.h lacks.
struct Untranslatable : std::runtime_error {
  using runtime_error::runtime_error;
};

class RuleTranslator {
 public:
  /// All rules of the plan may read the `sizes` and its variables. The rest of its configuration is folded in.
  RuleTranslator(const Plan& plan, const std::vector<std::string>& sizes);

  [[nodiscard]] std::string operator()(const Rule& rule) const { return translate(rule).text; }

  /// What a value may be: a bit each for a number, a text and a list, and above those the same for a list's items.
  using Types = uint64_t;
  struct Term {
    std::string text;
    Types types = 0;
  };

 private:
  [[nodiscard]] Term translate(const Rule& rule) const;

  Config config_;
  std::map<std::string, Types> varying_;
};

}  // namespace hnstune::standalone
