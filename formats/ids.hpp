// The names that a file gives to its vectors, held as one text.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace hnstune::hamming {

class Ids {
 public:
  void push_back(std::string_view id) { ends_.push_back((text_ += id).size()); }

  /// A vector with no id goes by its position.
  [[nodiscard]] std::string operator[](uint64_t position) const {
    if (position + 1 >= ends_.size() || ends_[position] == ends_[position + 1]) return std::to_string(position);
    return text_.substr(ends_[position], ends_[position + 1] - ends_[position]);
  }

 private:
  std::string text_;
  std::vector<size_t> ends_{0};
};

}  // namespace hnstune::hamming
