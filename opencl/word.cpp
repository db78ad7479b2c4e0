#include "opencl/word.hpp"

#include <fmt/format.h>

#include "core/text.hpp"

namespace hnstune {

Word::Word(const std::string& name)
    : scalar(name.starts_with("long")    ? "ulong"
             : name.starts_with("short") ? "ushort"
                                         : "uint"),
      lane_bits(scalar == "ulong"    ? 64
                : scalar == "ushort" ? 16
                                     : 32),
      lanes(parse_number<int64_t>(name.substr(name.find_last_not_of("0123456789") + 1)).value_or(1)) {}

std::string Word::options() const { return fmt::format("-DSCALAR={} -DVECTOR={} -DLANES={}", scalar, vector(), lanes); }

std::vector<Value> usable_words(const DeviceInfo& device, const std::vector<std::string>& names) {
  std::vector<Value> words;
  for (const std::string& name : names) {
    if (device.int64 || Word(name).lane_bits < 64) words.emplace_back(name);
  }
  return words;
}

}  // namespace hnstune
