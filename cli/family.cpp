#include "cli/family.hpp"

#include <fmt/ranges.h>

#include "tuner/search/cover.hpp"

namespace hnstune::cli {
namespace {

std::string cover_words(const std::vector<Pick>& picks) {
  return fmt::format(
      "{} every size within {:.0f}% of its best",
      picks.size() == 1 ? "One configuration keeps" : fmt::format("{} configurations keep", picks.size()),
      100 * cover_margin);
}

}  // namespace

std::string family_line(const std::vector<Result>& family) {
  return fmt::format("  {}; --details says which.\n", cover_words(cover_sizes(family)));
}

std::string family_text(const std::vector<Result>& family, const DeviceInfo& device) {
  const std::vector<Pick> picks = cover_sizes(family);
  // The picks come first, then the other winners.
  std::vector<Config> columns;
  const auto number_of = [&](const Config& config) {
    if (std::find(columns.begin(), columns.end(), config) == columns.end()) columns.push_back(config);
    return fmt::format("#{}", std::find(columns.begin(), columns.end(), config) - columns.begin() + 1);
  };
  for (const Pick& pick : picks) number_of(pick.config);
  size_t width = 0;
  for (const Result& result : family) {
    number_of(result.plan.config);
    width = std::max(width, to_string(result.question.shape).size());
  }
  std::string text = fmt::format("{} on {}: each configuration's time, as a multiple of the winner's\n  {:{}}",
                                 family[0].question.kernel, device.title(), "", width);
  for (const Config& config : columns) text += fmt::format(" {:>8}", number_of(config));
  for (const Result& result : family) {
    text += fmt::format("\n  {:{}}", to_string(result.question.shape), width);
    for (const Config& config : columns) {
      const auto rival =
          std::find_if(result.rivals.begin(), result.rivals.end(), [&](const Rival& r) { return r.config == config; });
      text += fmt::format(" {:>8}", config == result.plan.config   ? "winner"
                                    : rival == result.rivals.end() ? "untimed"
                                    : rival->slowdown > 0          ? fmt::format("{:.2f}", rival->slowdown)
                                                                   : rival->outcome);
    }
  }
  for (const Config& config : columns) text += fmt::format("\n  {} {}", number_of(config), to_string(config));
  text += fmt::format("\n  {}:\n", cover_words(picks));
  for (const Pick& pick : picks) {
    std::vector<std::string> sizes(pick.sizes.size());
    std::transform(pick.sizes.begin(), pick.sizes.end(), sizes.begin(),
                   [](const Shape& shape) { return to_string(shape); });
    text += fmt::format("  {} for {}\n", number_of(pick.config), fmt::join(sizes, "; "));
  }
  return text + "\n";
}

Json family_json(const std::vector<Result>& family, const DeviceInfo& device) {
  Json out{{"kernel", family[0].question.kernel}, {"device", device.title()}};
  for (const Result& result : family)
    out["sizes"].push_back(
        {{"size", result.question.shape}, {"config", result.plan.config}, {"rivals", result.rivals}});
  for (const Pick& pick : cover_sizes(family))
    out["fewest"].push_back({{"config", pick.config}, {"sizes", pick.sizes}, {"slowdown", pick.slowdown}});
  return out;
}

}  // namespace hnstune::cli
