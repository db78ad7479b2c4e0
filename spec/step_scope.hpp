// What the names in a spec's steps stand for: arguments, slices of them, and the steps' own variables.
#pragma once

#include <set>

#include "spec/argument.hpp"

namespace hnstune::spec {

/// Of the scalar that stands for a null pointer. No argument of a kernel can have it.
constexpr const char* null_name = "(null)";

/// What a step passes, and the arguments that this may turn out to be.
struct ListEntry {
  hnstune::Argument passed;
  std::vector<const Argument*> choices;
};

class StepScope {
 public:
  /// `top` is the KernelSpecification or its ReferenceKernel.
  StepScope(const Field& top, const Document& document, const Arguments& arguments)
      : document_(document), arguments_(arguments), is_tuned_(&top.json() == &document.kernel().json()) {}

  /// An expression, in which a scalar argument stands for its value. With `named`, a vector or an image stands for its
  /// name, and is added there.
  Rule rule(const Field& field, std::vector<const Argument*>* named = nullptr) const;
  [[nodiscard]] Rule list_rule(const Field& field) const;

  /// Of a launch's list. Its choices count as used.
  ListEntry read_entry(const Field& field);
  /// Of a fill or a copy.
  ListEntry read_memory(const Field& field, bool is_written);
  void use(const Argument& argument) { used_.insert(&argument); }
  [[nodiscard]] bool is_used(const Argument& argument) const { return used_.contains(&argument); }

  /// A loop's variable is its own, and one that is Set may be set again.
  std::string declare(const Field& field, bool again);
  void forget(const std::string& variable) { std::erase(variables_, variable); }

 private:
  [[nodiscard]] bool is_variable(const std::string& name) const;
  /// NAME[FROM:TO], where the name is a vector's. Either end may be left out.
  [[nodiscard]] std::optional<ListEntry> read_slice(const Field& field, std::string_view text) const;

  const Document& document_;
  const Arguments& arguments_;
  bool is_tuned_;
  std::vector<std::string> variables_;
  std::set<const Argument*> used_;
};

}  // namespace hnstune::spec
