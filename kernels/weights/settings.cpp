#include "kernels/weights/settings.hpp"

#include <bit>

#include "core/error.hpp"
#include "kernels/builtin.hpp"

namespace hnstune::weights {
namespace {

int64_t exponent(int64_t power_of_two) { return std::countr_zero(static_cast<uint64_t>(power_of_two)); }

/// Work-items from `first` on, `amount` of them, in launches of one parity each. The variables assume a code with an
/// odd row, which is the last; from work-item `odd_from` on, every word is odd.
void add_walk(Plan& plan, const Settings& s) {
  plan.variables = {{"item_bits", fmt::format("min({}, k - 1, 30)", s.fixed_bits() + s.step_bits)},
                    {"odd_from", "2 ** (k - item_bits) // 2"},
                    {"first", "0"},
                    {"amount", "2 ** (k - item_bits)"},
                    {"per_launch", "2 ** min(34 - item_bits, 30)"}};
  const Step launch{.name = plan.entry,
                    .arguments = {buffer_argument("table"), buffer_argument("totals"),
                                  uint_argument("step_bits", fmt::format("item_bits - {}", s.fixed_bits())),
                                  uint_argument("seed_rows", fmt::format("k - item_bits + {}", s.lane_bits)),
                                  uint_argument("first_low", "at % 2**32"), uint_argument("first_high", "at >> 32"),
                                  uint_argument("items", "items"), uint_argument("parity", "int(at >= odd_from)")},
                    .global = {s.pairs.team() == 1 ? "items" : fmt::format("items * {}", s.pairs.team())},
                    .local = {std::to_string(s.group)}};
  plan.steps = {
      set_step("at", "first"),
      loop_step("at < first + amount",
                {set_step("items", "min(per_launch, first + amount - at, odd_from - at if at < odd_from else amount)"),
                 launch, set_step("at", "at + items")})};
  if (s.fixed_bits() > 0) plan.conditions.push_back(fmt::format("k > {}", s.fixed_bits()));
  plan.global = {fmt::format("2 ** max(min(k, 40) - {}, 0)", s.fixed_bits() + s.step_bits)};
  if (s.pairs.team() > 1) plan.global[0] += fmt::format(" * {}", s.pairs.team());
  plan.local = {std::to_string(s.group)};
}

void add_coset_program(Plan& plan, const Settings& s) {
  s.pairs.add_program(plan, "n", false);
  plan.programs[0].options += fmt::format(" -DCOPIES={}", s.copies);
  plan.programs[0].size_defines["LENGTH"] = "n";
  if (s.histogram == "local") plan.local_bytes = "(n // 2 + 2) * 4";
  plan.conditions.emplace_back("n <= 2048");  // Longer rows would leave the registers, and folding wins long before.
}

void add_walk_program(Plan& plan, const Settings& s, const Rule& words) {
  const auto place = [](const std::string& name) {
    return name == "private"    ? "IN_PRIVATE"
           : name == "global"   ? "IN_GLOBAL"
           : name == "constant" ? "IN_CONSTANT"
                                : "IN_LOCAL";
  };
  const int64_t row_word_bits = s.class_word_bits() << s.fold;
  plan.programs = {{fmt::format("{} -DFOLD={} -DPACK_BITS={} -DHISTOGRAM={} -DCOPIES={} -DROWS={}", s.word.options(),
                                s.fold, s.pack_bits, place(s.histogram), s.copies, place(s.rows)),
                    {{"LENGTH", "n"}, {"WORDS", words}}}};
  const bool local_bins = s.histogram == "local" || s.histogram == "replicated";
  plan.local_bytes = fmt::format("(n // 2 + 2) * {} + {} * {}", local_bins ? 4 * s.copies : 0, words,
                                 s.rows == "local" ? (s.pack_bits + 15) * row_word_bits / 8 : 0);
  if (s.rows == "constant") plan.constant_bytes = fmt::format("{} * {} * (k + 2)", words, row_word_bits / 8);
  if (s.pack_bits > 0 || s.word.lane_bits == 16)
    plan.conditions.push_back(fmt::format("(2 * n + 4) * {} < 65536", s.copies));
  // CPU runtimes keep the private memory of a whole work-group on one stack. Uneven classes may double the words.
  plan.conditions.push_back(fmt::format("({} + 1) * {} + n * {} <= {}", words, (s.word.bits() / 4) << s.fold,
                                        s.histogram == "private" ? 2 * s.copies : 0, (1 << 20) / s.group));
  if (s.histogram == "global") plan.extensions = {"cl_khr_int64_base_atomics"};
  plan.needs_int64 = s.word.lane_bits == 64 || s.histogram == "global";
}

}  // namespace

Settings::Settings(const Config& config)
    : word(text(config, "word")),
      pairs(config),
      fold(number(config, "fold")),
      pack_bits(exponent(pairs.is_plain() ? number(config, "pack") : pairs.step())),
      step_bits(exponent(number(config, "steps"))),
      lane_bits(exponent(!pairs.is_plain() ? pairs.held()
                         : fold > 0        ? word.lanes
                                           : 1)),
      copies(number(config, "copies")),
      group(number(config, "work_group")),
      histogram(text(config, "histogram")),
      rows(text(config, "rows")) {}

int64_t Settings::fewest_words(int64_t length) const { return ceil_div(length, class_word_bits() << fold); }

bool Settings::sound() const {
  if (group / pairs.team() << (fixed_bits() + step_bits) > int64_t{1} << 31) return false;
  if (!pairs.is_plain()) {
    const bool bins_fit = pairs.team() > 1 ? histogram == "local" && copies == 1 && group % pairs.team() == 0
                                           : histogram == "private" && copies <= 4 && group == 1 && pairs.tile <= 4;
    return bins_fit && word.vector() == "ulong" && fold == 0 && rows == "global";
  }
  if (histogram != "private" && (histogram == "replicated") != (copies > 1)) return false;
  // Walks come in powers of two, and 16-bit lanes only pay as walks.
  if (fold == 0 ? pack_bits > 0 || word.lane_bits == 16 : word.lanes == 3) return false;
  return 16 << pack_bits <= word.lane_bits;
}

Plan make_plan(const Config& config) {
  const Settings s(config);
  Plan plan{.config = config, .entry = "weights"};
  const int64_t row_word_bits = s.class_word_bits() << s.fold;
  const Rule words = fmt::format("(n + {}) // {}", row_word_bits - 1, row_word_bits);
  plan.memory = {{"table", Access::read_only, fmt::format("{} * {} * (k - {} + 2)", words, row_word_bits / 8, s.fold)},
                 {"totals", Access::read_write, "8 * (n + 1)", "0"}};
  add_walk(plan, s);
  s.pairs.is_plain() ? add_walk_program(plan, s, words) : add_coset_program(plan, s);
  plan.buffers = buffers_of(config);
  return plan;
}

Config fit(Config config, const DeviceInfo& device, int64_t length, int64_t inner_rows) {
  const Value scalar = device.int64 ? "long" : "uint";
  const std::vector<Config> retreats{
      {},
      {{"unit", Pairs::plain}, {"tile", 1}},
      {{"rows", "global"}},
      {{"copies", 1}, {"histogram", text(config, "histogram") == "replicated" ? "local" : config.at("histogram")}},
      {{"work_group", group_up_to(device, std::min<int64_t>(number(config, "work_group"), 64))}},
      {{"pack", 1}, {"word", scalar}},
      {{"fold", 0}},
      {{"work_group", group_up_to(device, 8)}},
      {{"histogram", device.has("cl_khr_int64_base_atomics") ? "global" : "private"}},
      {{"work_group", 1}}};
  for (const Config& retreat : retreats) {
    config = with(config, retreat);
    const Settings settings(config);
    if (settings.sound() && settings.fixed_bits() <= inner_rows &&
        broken_limit(make_plan(config), {{"n", length}, {"k", inner_rows + 1}}, device).empty()) {
      return config;
    }
  }
  fail(Status::no_result, "No configuration fits a code of length {} on this device; use --engine host.", length);
}

}  // namespace hnstune::weights
