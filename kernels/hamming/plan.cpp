#include "kernels/hamming/plan.hpp"

#include <fmt/format.h>

#include "formats/vector_file.hpp"
#include "kernels/builtin.hpp"
#include "kernels/pairs/pairs.hpp"
#include "opencl/word.hpp"

namespace hnstune::hamming {
namespace {

int64_t padding_bits(const Config& config) {
  return config.contains("word") ? std::max<int64_t>(Word(text(config, "word")).bits(), 64) : 64;
}

Plan with_vectors(const Config& config, const std::string& entry) {
  const int64_t unit = padding_bits(config);
  const Rule stride = fmt::format("(bits + {}) // {} * {}", unit - 1, unit, unit / 8);
  return {.config = config,
          .memory = {{"vectors", Access::read_only, stride + " * n"},
                     {"queries", Access::read_only, stride + " * queries"}},
          .entry = entry,
          .buffers = buffers_of(config)};
}

void add_plain_program(Plan& plan) {
  const Word word(text(plan.config, "word"));
  const Pairs pairs(plan.config);
  const int64_t unit = padding_bits(plan.config);
  plan.programs = {{fmt::format("{} -DTILE={} -DCARRY_SAVE={:d}", word.options(), pairs.tile, pairs.carry_save),
                    {{"BITS", "bits"},
                     {"ONE_QUERY", "queries == 1"},
                     {"WORDS", fmt::format("(bits + {}) // {} * {}", unit - 1, unit, unit / word.bits())}}}};
  plan.needs_int64 = word.lane_bits == 64;
}

// In both, a work-item takes fewer long queries, which keeps its loops under the 65,535 turns that some runtimes allow.
void set_plain_rules(Plan& plan, const Rule& vectors) {
  const int64_t tile = number(plan.config, "tile");
  set_launch_rules(plan, tile, vectors);
  plan.global.push_back(
      fmt::format("ceil(queries / max(1, min({}, {} // bits)))", number(plan.config, "batch"), max_bits / 2 / tile));
}

// A round of few vectors is spread over the device by its queries.
void set_team_rules(Plan& plan, const Rule& vectors) {
  const Pairs pairs(plan.config);
  plan.local = {to_string(plan.config.at("work_group"))};
  plan.global = {fmt::format("({} + {}) // {} * {}", vectors, pairs.held() - 1, pairs.held(), pairs.team()),
                 fmt::format("ceil(queries / min({}, 2**21 // bits, max(16, ({}) // {})))",
                             number(plan.config, "batch"), vectors, 64 * pairs.team())};
}

/// Returns the work-group of `tighten`.
int64_t add_team_program(Plan& plan, Metric metric, bool mutual) {
  const Pairs pairs(plan.config);
  const int64_t group = number(plan.config, "work_group");
  const int64_t tighten_group = pairs.lanes() > 1 ? 1 : std::min<int64_t>(group, 32);
  pairs.add_program(plan, "bits", metric == Metric::tanimoto);
  plan.programs[0].options += fmt::format(" -DMUTUAL={:d} -DGROUP={}", mutual, tighten_group);
  plan.programs[0].size_defines["BITS"] = "bits";
  plan.local_bytes = std::to_string(4 * tighten_group);
  // CPU runtimes keep the private memory of a whole work-group on one stack.
  constexpr int64_t most_private_bits = 1 << 24, list_bits = 1 << 14;
  const int64_t for_vectors = most_private_bits / group - (pairs.lanes() > 1 ? list_bits : 0);
  plan.conditions = {
      fmt::format("bits <= {}", std::min(max_tanimoto_bits, for_vectors / (pairs.held() / pairs.team() + 3)))};
  return tighten_group;
}

}  // namespace

size_t stride_for(const Config& config, int64_t bits) { return round_up(bits, padding_bits(config)) / 8; }

Plan all_distances_plan(const Config& config) {
  Plan plan = with_vectors(config, "all_distances");
  add_plain_program(plan);
  set_plain_rules(plan, "n");
  plan.memory.push_back({"distances", Access::write_only, "4 * n * queries"});
  plan.steps = {plan.whole_launch({buffer_argument("vectors"), buffer_argument("queries"), uint_argument("n", "n"),
                                   uint_argument("query_count", "queries"), buffer_argument("distances")})};
  return plan;
}

Plan near_pairs_plan(Metric metric, const Config& config, bool mutual) {
  const bool plain = Pairs(config).is_plain();
  const bool tanimoto = metric == Metric::tanimoto;
  Plan plan = with_vectors(config, "near_pairs");
  // A round that takes g times the vectors before it adds about g * top hits to a query: at most 70 * top up to 2^30.
  const int growth = plain ? 7 : 3;
  plan.variables = {
      {"start", "0"},
      {"before", "0"},
      {"first_round", "max(64, 2 * top) if top else n"},
      {"capacity", "min(max(queries * (first_round + 70 * top), 2**16) if top else 2**20, n * queries, 2**23)"}};
  plan.memory.insert(plan.memory.end(),
                     {{"limits", Access::read_write, mutual ? "4 * (queries + n)" : "4 * queries",
                       tanimoto ? std::to_string(Distance{2, 1}.word(metric)) : "bits + 1"},
                      {"tally", Access::scratch, tanimoto ? "4 * queries * 1025" : "4 * queries * (bits + 1)"},
                      {"found", Access::read_write, "4", "0"},
                      {"hits", Access::write_only, "12 * capacity"}});

  const Argument queries = uint_argument("query_count", "queries");
  const Argument limits = buffer_argument("limits");
  const Argument tally = buffer_argument("tally");
  const auto set_rules = plain ? set_plain_rules : set_team_rules;
  Plan round{.config = config, .entry = plan.entry};
  set_rules(round, "end - first");
  set_rules(plan, "n");
  Step scan =
      round.whole_launch({buffer_argument("vectors"), buffer_argument("queries"), uint_argument("first", "first"),
                          uint_argument("end", "end"), queries, limits, tally, buffer_argument("found"),
                          buffer_argument("hits"), uint_argument("capacity", "capacity")});
  const Rule each_query = "(queries + 63) // 64 * 64";
  Step tighten{.name = "tighten",
               .arguments = {limits, tally, queries, uint_argument("top", "top")},
               .global = {each_query},
               .when = "end < n"};
  if (plain) {
    add_plain_program(plan);
  } else {
    tighten.local = {std::to_string(add_team_program(plan, metric, mutual))};
    tighten.global = {"queries * " + tighten.local[0]};
  }
  plan.steps = {{.kind = Step::Kind::fill, .arguments = {tally, uint_argument("zero", "0")}}};
  if (tanimoto) {
    plan.memory.push_back({"query_ones", Access::scratch, "4 * queries"});
    scan.arguments.push_back(buffer_argument("query_ones"));
    plan.steps.push_back({.name = "weigh_queries",
                          .arguments = {buffer_argument("queries"), queries, scan.arguments.back()},
                          .global = {each_query}});
  }
  const Rule end = fmt::format("min(n, first + max(first_round, {} * (before + first)))", growth);
  plan.steps.push_back(set_step("end", "start"));
  plan.steps.push_back(loop_step("end < n", {set_step("first", "end"), set_step("end", end), scan, tighten}));
  return plan;
}

}  // namespace hnstune::hamming
