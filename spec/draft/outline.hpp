// What the text of one kernel suggests of its launch and its data.
#pragma once

#include <map>

#include "spec/draft/tokens.hpp"

namespace hnstune::spec {

class Outline {
 public:
  /// `integers` are the names of its integer scalars.
  Outline(const std::string& code, const std::string& kernel, std::vector<std::string> integers);

  /// For each axis that it asks after: the integer that its index is held against, or else empty.
  std::vector<std::string> extents;
  /// The integers that are limits, or are named as sizes usually are.
  std::vector<std::string> sizes;

  /// Whether a size is a factor somewhere, as the length of a row is.
  [[nodiscard]] bool multiplies_sizes() const;
  [[nodiscard]] bool may_write(const std::string& pointer) const;
  /// The sizes whose product its subscripts stay below. Empty where they are not that plain.
  [[nodiscard]] std::vector<std::string> reach_of(const std::string& pointer) const;
  /// The function that reads or writes the image.
  [[nodiscard]] std::string image_function(const std::string& image) const;
  /// The three expressions of a reqd_work_group_size, or none.
  [[nodiscard]] std::vector<Tokens> required_group() const;
  /// The leading word of each length of its first local array, last one first.
  [[nodiscard]] std::vector<std::string> local_array() const;
  /// The members of a struct, each as its declaration.
  [[nodiscard]] std::vector<Tokens> members_of(const std::string& type) const;

 private:
  void find_limits();
  void find_axes();
  /// What it is first given.
  [[nodiscard]] Tokens value_of(const std::string& variable) const;

  std::vector<std::string> all_, integers_;
  Tokens head_, body_;
  std::map<std::string, std::string> limits_;  ///< of variables
};

}  // namespace hnstune::spec
