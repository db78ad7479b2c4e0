#include "probe/advice.hpp"

#include <fmt/ranges.h>

#include "core/text.hpp"
#include "opencl/pipeline.hpp"

namespace hnstune {
namespace {

/// Two processes differ by about this much however steady each is.
constexpr double least_noise = 0.05;
/// A launch of so many times its latency loses 5% to it.
constexpr double launches_of_work = 20;
/// A quiet CPU has a few percent.
constexpr double spread_under_load = 0.25;

struct Choice {
  std::string name;
  double rate = 0, spread = 0;
};

bool clearly_beats(const Choice& a, const Choice& b) {
  return a.rate * (1 - a.spread - b.spread - least_noise) > b.rate;
}

/// Those that the fastest does not clearly beat, from it on.
std::vector<Choice> leaders_of(std::vector<Choice> choices) {
  std::ranges::stable_sort(choices, std::greater{}, &Choice::rate);
  if (!choices.empty()) std::erase_if(choices, [best = choices[0]](const Choice& c) { return clearly_beats(best, c); });
  return choices;
}

void advise_on_words(const DeviceInfo& device, const Measured& measured, std::vector<std::string>& lines) {
  std::vector<Choice> words;
  words.reserve(measured.bandwidth.size());
  for (const auto& [word, rate] : measured.bandwidth)
    words.push_back({word, rate, measured.spread_of("bandwidth." + word)});
  const std::vector<Choice> leaders = leaders_of(words);
  if (leaders.size() == words.size()) return;
  std::vector<std::string> names(leaders.size());
  std::ranges::transform(leaders, names.begin(), &Choice::name);
  std::ranges::sort(names, {}, [](const std::string& name) { return std::pair(name.size(), name); });
  const auto preferred = std::ranges::find(
      words, device.preferred_long_width > 1 ? fmt::format("long{}", device.preferred_long_width) : "long",
      &Choice::name);
  const bool misleads = preferred != words.end() && clearly_beats(leaders[0], *preferred);
  const Choice poor = misleads ? *preferred : std::ranges::min(words, {}, &Choice::rate);
  lines.push_back(fmt::format("Load {}{} for bandwidth; {}{} reaches {:.0f}% of that.",
                              names.size() > 1 ? "any of " : "", fmt::join(names, ", "), poor.name,
                              misleads ? ", which the driver prefers," : "", 100 * poor.rate / leaders[0].rate));
}

void advise_on_buffers(const Measured& measured, std::vector<std::string>& lines) {
  std::vector<Choice> strategies;
  strategies.reserve(measured.transfers.size());
  for (const auto& [name, rates] : measured.transfers)
    strategies.push_back({name, std::min(rates.upload, rates.download), measured.spread_of("transfers." + name)});
  const auto plain = std::ranges::find(strategies, transfer_names[0], &Choice::name);
  if (plain == strategies.end() || plain->rate == 0) return;
  const Choice best = leaders_of(strategies).front();
  if (!clearly_beats(best, *plain)) return;
  const std::string& verdict = measured.transfers.at(best.name).verdict;
  lines.push_back(fmt::format(
      "Move data with {} buffers ({}), which are {}.", best.name, transfer_flags(best.name),
      verdict == "zero-copy" ? verdict : fmt::format("{:.1f} times as fast as plain ones", best.rate / plain->rate)));
}

}  // namespace

std::vector<std::string> advice(const DeviceInfo& device, const Measured& measured) {
  std::vector<std::string> lines;
  const auto is_wide = [](const auto& spread) { return spread.second > spread_under_load; };
  if (2 * std::ranges::count_if(measured.spread, is_wide) > std::ssize(measured.spread))
    lines.emplace_back("Measure again when the machine is quiet: most figures varied widely, so they may be too low.");
  advise_on_words(device, measured, lines);
  advise_on_buffers(measured, lines);
  if (measured.warp > 1) {
    lines.push_back(device.is_cpu() && device.preferred_long_width > 1
                        ? fmt::format("Compute on vectors of {} floats.", measured.warp)
                        : fmt::format("Make work-groups a multiple of {}.", measured.warp));
  }
  if (measured.launch_seconds > 0)
    lines.push_back(
        fmt::format("Give a launch at least {} of work.", duration_text(launches_of_work * measured.launch_seconds)));
  if (measured.cache_bytes > 0) {
    lines.push_back(fmt::format("Time streaming kernels on over {} MiB: the cache speeds up reads up to {}.",
                                std::max<int64_t>(measured.cache_bytes >> 18, 1), bytes_text(measured.cache_bytes)));
  }
  if (!measured.events_trusted) lines.emplace_back("Time with the host's clock: this driver's event times are false.");
  return lines;
}

}  // namespace hnstune
