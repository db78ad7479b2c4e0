#include "cli/present.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "cli/summary.hpp"
#include "core/text.hpp"

namespace hnstune::cli {
namespace {

void append(std::string& list, const std::string& item) { list += (list.empty() ? "" : ", ") + item; }

std::string sizes_text(const Result& result) {
  std::vector<std::string> checked(result.checked_sizes.size());
  std::transform(result.checked_sizes.begin(), result.checked_sizes.end(), checked.begin(),
                 [](const Shape& shape) { return to_string(shape); });
  std::string text = fmt::format("right at {}", fmt::join(checked, "; "));
  if (!result.plan.conditions.empty())
    text += fmt::format(". Offered only where ({})", fmt::join(result.plan.conditions, ") and ("));
  for (const Fallback& fallback : result.fallbacks)
    text += fmt::format(". Else {} where that is safe", to_string(fallback.plan.config));
  return text;
}

/// The one that binds, and then the others.
std::string ceiling_text(const Result& result) {
  if (result.ceiling.empty()) return "not measured; 'hnstune probe --measure' and then 'hnstune tune' add it";
  std::string text = fmt::format("{} of the measured {}", share_text(result), result.ceiling);
  if (!result.bounds.empty() && result.bounds[0].kind != Bound::Kind::launch) {
    const Bound& bound = result.bounds[0];
    text += fmt::format(" ({0}{2}/s of {1}{2}/s)", with_prefix(bound.amount / result.time.median),
                        with_prefix(bound.rate), bound.kind == Bound::Kind::operations ? "op" : "B");
  }
  for (size_t i = 1; i < result.bounds.size(); ++i) {
    const Bound& other = result.bounds[i];
    if (other.kind != Bound::Kind::launch)
      append(text, fmt::format("{:.0f}% of the {}", 100 * other.seconds() / result.time.median, other.ceiling));
  }
  return text + (result.beats_ceiling() ? "; so it was measured too low, or a spec counts too much" : "");
}

}  // namespace

std::string rate_text(double rate, const std::string& unit) { return fmt::format("{} {}/s", with_prefix(rate), unit); }

bool natural_less(const std::string& a, const std::string& b) { return strverscmp(a.c_str(), b.c_str()) < 0; }

std::vector<std::string> natural_keys(const std::map<std::string, double>& entries) {
  std::vector<std::string> keys(entries.size());
  std::ranges::transform(entries, keys.begin(), [](const auto& entry) { return entry.first; });
  std::ranges::sort(keys, natural_less);
  return keys;
}

std::string byte_rate(double rate) { return with_prefix(rate) + (rate < 1000 ? " B/s" : "B/s"); }

Facts device_facts(const DeviceInfo& device) {
  return {
      {"platform", fmt::format("{}, driver {}", device.platform, device.driver)},
      {"kind", fmt::format("{} by {}, {} compute units", device.type, device.vendor, device.compute_units)},
      {"work-group", fmt::format("up to {} ({})", device.max_work_group, fmt::join(device.max_work_items, " x "))},
      {"warp", device.warp > 0 ? fmt::format("{} ({})", device.warp, device.warp_source) : "unknown"},
      {"memory",
       fmt::format("{} {}, {} in one buffer, {} local, {} constant, {} cache", bytes_text(device.global_bytes),
                   device.unified_memory ? "shared with the host" : "of its own", bytes_text(device.max_allocation),
                   bytes_text(device.local_bytes), bytes_text(device.constant_bytes), bytes_text(device.cache_bytes))},
      {"64 bits", !device.int64                             ? "no integers"
                  : device.has("cl_khr_int64_base_atomics") ? "integers and atomics"
                                                            : "integers, no atomics"}};
}

Facts result_facts(const Result& result) {
  const Work& work = result.work;
  Facts facts{{"settings", to_string(result.plan.config) + (result.tie ? " (a tie with another)" : "")}};
  if (!result.checked.empty()) facts.emplace_back("checked", "against " + result.checked);
  if (!result.spec.empty() && !result.question.shape.empty()) facts.emplace_back("sizes", sizes_text(result));
  if (result.time.median == 0) return facts;
  facts.emplace_back(
      "rate",
      fmt::format("{} ({} to {}), {} a run by the {} clock", rate_text(result.rate(), work.unit),
                  with_prefix(work.operations / result.time.high), with_prefix(work.operations / result.time.low),
                  duration_text(result.time.median), result.clock == "events" ? "device's" : "host's"));
  if (result.uncertain) facts.emplace_back("noise", "high: the rate is rough, and another configuration may be faster");
  facts.emplace_back("operation", work.operation);
  if (work.bytes > 0)
    facts.emplace_back("bandwidth", byte_rate(result.bytes_per_second()) +
                                        (work.bytes_are_estimated ? ", with each argument counted once" : ""));
  if (result.default_seconds > 0)
    facts.emplace_back("speed-up",
                       fmt::format("{:.2f} times the default", result.default_seconds / result.time.median));
  facts.emplace_back("ceiling", ceiling_text(result));
  if (!result.trials.empty())
    facts.emplace_back("trials", outcome_counts(result.trials) + (result.exhaustive ? " (the whole space)" : ""));
  return facts;
}

Facts worth_facts(const Result& result) {
  Facts facts;
  for (const Worth& worth : result.worth) {
    if (facts.empty() || facts.back().first != worth.parameter) facts.emplace_back(worth.parameter, "");
    const std::string value = to_string(worth.value);
    append(facts.back().second,
           fmt::format("{} {}{:.0f}%", value.empty() ? "\"\"" : value, worth.raced ? "" : "~", 100 * worth.share));
  }
  if (!result.baselines.empty()) facts.emplace_back("baselines", "");
  for (const std::string& label : natural_keys(result.baselines))
    append(facts.back().second, fmt::format("{} {}/s", label, with_prefix(result.baselines.at(label))));
  return facts;
}

std::string facts_text(const Facts& facts) {
  constexpr size_t width = 110;
  size_t column = 14;
  for (const auto& fact : facts) column = std::max(column, fact.first.size());
  std::string text;
  for (const auto& [label, value] : facts) {
    std::string line = fmt::format("  {:<{}} ", label, column);
    for (const std::string_view word : split(value, " ")) {
      if (line.size() + word.size() > width && line.size() > column + 3)
        text += std::exchange(line, std::string(column + 3, ' ')) + '\n';
      line.append(" ").append(word);
    }
    text += line + '\n';
  }
  return text;
}

}  // namespace hnstune::cli
