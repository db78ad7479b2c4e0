#include "db/standalone/header.hpp"

#include <algorithm>
#include <numeric>
#include <span>

#include "core/error.hpp"
#include "core/text.hpp"
#include "db/standalone/plan.hpp"

namespace hnstune::standalone {
namespace {

/// Each after those that it includes.
constexpr std::array runtime_files{
#include "standalone/interface.h.inc"
    ,
#include "standalone/support.h.inc"
    ,
#include "standalone/tables.h.inc"
    ,
#include "standalone/reals.h.inc"
    ,
#include "standalone/arithmetic.h.inc"
    ,
#include "standalone/rules.h.inc"
    ,
#include "standalone/schedule.h.inc"
    ,
#include "standalone/device.h.inc"
    ,
#include "standalone/question.h.inc"
    ,
#include "standalone/lookup.h.inc"
    ,
#include "standalone/recent.h.inc"
    ,
#include "standalone/build.h.inc"
    ,
#include "standalone/enqueue.h.inc"
};

/// With their line ends.
std::vector<std::string> lines_of(std::string_view text) {
  std::vector<std::string> lines;
  while (!text.empty())
    text.remove_prefix(lines.emplace_back(text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1)).size());
  return lines;
}

std::string runtime() {
  std::string joined;
  for (const char* file : runtime_files) {
    for (const std::string& line : lines_of(fmt::format("\n{}", file))) {
      const bool is_repeated_blank = line == "\n" && joined.ends_with("\n\n");
      if (!is_repeated_blank && line != "#pragma once\n" && !line.starts_with("#include \"")) joined += line;
    }
  }
  return joined;
}

std::vector<std::string> names_of(const Shape& shape) {
  std::vector<std::string> names;
  for (const auto& size : shape) names.push_back(size.first);
  return names;
}

/// A winner, and the position of its device.
struct Row {
  const Result* result;
  size_t device;
};

using Rows = std::vector<Row>;

/// The winners of one kernel that answer for one set of size names.
struct Family {
  Shape limits;
  Rows rows;
  const BuiltIn* built_in = nullptr;
};

std::vector<Family> families_of(const Rows& rows, const BuiltIn* built_in) {
  std::vector<Family> families;
  if (built_in != nullptr) {
    for (const Shape& limits : built_in->limits) families.push_back({limits, rows, built_in});
    return families;
  }
  for (const Row& row : rows) {
    Shape limits = row.result->question.shape;
    for (auto& size : limits) size.second = INT64_MAX;
    const auto same =
        std::find_if(families.begin(), families.end(), [&](const Family& f) { return f.limits == limits; });
    (same != families.end() ? *same : families.emplace_back(Family{limits})).rows.push_back(row);
  }
  return families;
}

/// A winner's place among the sizes of its family.
struct TreeNode {
  size_t winner = 0, age = 0, axis = 0;
  std::vector<int64_t> sizes;  ///< zero for one that it lacks
};

std::string size_entry(int64_t size) { return braces({size, size_logarithm(size)}); }

std::pair<int64_t, int64_t> extent_of(std::span<const TreeNode> nodes, size_t axis) {
  const auto [low, high] = std::minmax_element(
      nodes.begin(), nodes.end(), [&](const TreeNode& a, const TreeNode& b) { return a.sizes[axis] < b.sizes[axis]; });
  return {low->sizes[axis], high->sizes[axis]};
}

/// Puts the nodes in the order of tables.h, each stretch parted along its widest axis.
void arrange_as_tree(std::span<TreeNode> nodes) {
  if (nodes.size() < 2) return;
  std::vector<double> widths;
  for (size_t axis = 0; axis < nodes[0].sizes.size(); ++axis) {
    const auto [low, high] = extent_of(nodes, axis);
    widths.push_back(size_logarithm(high) - size_logarithm(low));
  }
  const size_t axis = std::max_element(widths.begin(), widths.end()) - widths.begin();
  const size_t middle = nodes.size() / 2;
  std::nth_element(nodes.begin(), nodes.begin() + middle, nodes.end(), [&](const TreeNode& a, const TreeNode& b) {
    return std::pair(a.sizes.at(axis), a.winner) < std::pair(b.sizes.at(axis), b.winner);
  });
  nodes[middle].axis = axis;
  arrange_as_tree(nodes.first(middle));
  arrange_as_tree(nodes.subspan(middle + 1));
}

class CatalogWriter {
 public:
  explicit CatalogWriter(const Notify& warn) : warn_(warn) {}

  Tables tables;

  std::string device(const DeviceInfo& device) {
    const std::map<std::string, std::string> types{
        {"gpu", "CL_DEVICE_TYPE_GPU"}, {"cpu", "CL_DEVICE_TYPE_CPU"}, {"accelerator", "CL_DEVICE_TYPE_ACCELERATOR"}};
    std::string units;
    for (const char* unit : special_units) units += device.has(unit) ? std::string(unit) + ' ' : "";
    return braces(
        {tables.text(device.title()),
         tables.text(fmt::format("{}\n{}\n{}\n{}", device.platform, device.vendor, device.name, device.board)),
         tables.text(device.lineage()), tables.text(device.platform), tables.text(device.vendor),
         types.contains(device.type) ? types.at(device.type) : "0", device.warp, device.compute_units,
         tables.text(device.driver), tables.text(units)});
  }

  /// `latest` is the device that was tuned last for any kernel of this name.
  std::string kernel(const Rows& rows, size_t latest, const BuiltIn* built_in) {
    std::set<size_t> devices;
    for (const Row& row : rows) devices.insert(row.device);
    const Question& question = rows[0].result->question;
    return braces({tables.text(question.kernel), tables.text(question.hash), int{devices.contains(latest)},
                   tables.list("size_t", devices, [](size_t device) { return std::to_string(device); }),
                   tables.texts(lines_of(built_in != nullptr ? built_in->source : "")),
                   tables.list("hnstune_tuned_family", families_of(rows, built_in),
                               [&](const Family& each) { return family(each); })});
  }

 private:
  std::string family(const Family& family) {
    const Rows& rows = family.rows;
    std::vector<size_t> newest_first(rows.size());
    std::iota(newest_first.begin(), newest_first.end(), 0);
    std::sort(newest_first.begin(), newest_first.end(), [&](size_t a, size_t b) {
      return std::pair(rows[b].result->finished, a) < std::pair(rows[a].result->finished, b);
    });
    std::vector<size_t> ages(rows.size());
    for (size_t age = 0; age < rows.size(); ++age) ages[newest_first[age]] = age;

    std::vector<std::string> winners;
    std::vector<std::string> sizes;
    std::map<std::string, std::vector<TreeNode>> by_origin;
    for (size_t i = 0; i < rows.size(); ++i) {
      winners.push_back(winner(family, *rows[i].result));
      const Shape& tuned = rows[i].result->question.shape;
      TreeNode& node = by_origin[origin(family, rows[i])].emplace_back(TreeNode{i, ages[i]});
      for (const auto& [name, most] : family.limits)
        sizes.push_back(size_entry(node.sizes.emplace_back(tuned.contains(name) ? tuned.at(name) : 0)));
    }
    const auto axis = [&](const auto& limit) {
      return braces({tables.text(limit.first), limit.second == INT64_MAX ? "INT64_MAX" : std::to_string(limit.second)});
    };
    return braces({tables.list("hnstune_tuned_axis", family.limits, axis), rows.size(),
                   tables.array("hnstune_tuned_winner", winners), tables.array("hnstune_tuned_size", sizes),
                   tables.list("hnstune_tuned_series", by_origin,
                               [&](const auto& each) { return series(each.first, each.second); })});
  }

  /// The fields that the winners of a series share.
  std::string origin(const Family& family, const Row& row) {
    const Question& question = row.result->question;
    Shape kept = question.shape;
    std::erase_if(kept, [&](const auto& size) { return !family.limits.contains(size.first); });
    return fmt::format("{}, {}, HNSTUNE_TUNED_{}, {}", row.device, tables.text(question.driver),
                       question.scenario == Scenario::resident ? "RESIDENT" : "ROUNDTRIP",
                       distance(question.shape, kept));
  }

  std::string series(const std::string& origin, std::vector<TreeNode> nodes) {
    std::vector<std::string> lowest;
    std::vector<std::string> highest;
    for (size_t axis = 0; axis < nodes[0].sizes.size(); ++axis) {
      const auto [low, high] = extent_of(nodes, axis);
      lowest.push_back(size_entry(low));
      highest.push_back(size_entry(high));
    }
    arrange_as_tree(nodes);
    return braces({origin, tables.array("hnstune_tuned_size", lowest), tables.array("hnstune_tuned_size", highest),
                   tables.list("hnstune_tuned_node", nodes, [](const TreeNode& node) {
                     return braces({node.winner, node.age, node.axis});
                   })});
  }

  std::string winner(const Family& family, const Result& result) {
    const Question& question = result.question;
    const auto pointer = [&](const std::string& offer) { return tables.array("hnstune_tuned_offer", {offer}); };
    std::string fallback = "NULL";
    for (size_t i = result.fallbacks.size(); i-- > 0;) {
      const Fallback& each = result.fallbacks[i];
      fallback = pointer(offer(family, question, each.plan, each.checked_sizes, fallback));
    }
    return braces(
        {int{result.weak_check}, offer(family, question, result.plan, result.checked_sizes, fallback),
         result.default_seconds > 0 ? pointer(offer(family, question, result.default_plan, {}, "NULL")) : "NULL"});
  }

  std::string offer(const Family& family, const Question& question, const Plan& stored,
                    const std::vector<Shape>& checked, const std::string& fallback) {
    std::string sizes;
    for (const Shape& shape : checked) sizes += (sizes.empty() ? "" : " ") + to_string(shape);
    const Plan plan = family.built_in != nullptr ? family.built_in->plan(stored.config, family.limits) : stored;
    return braces({plan_with_condition(plan, question, names_of(family.limits)), tables.text(sizes), fallback});
  }

  std::string plan_with_condition(const Plan& plan, const Question& question, const std::vector<std::string>& sizes) {
    try {
      return translated(plan, sizes);
    } catch (const Untranslatable& lack) {
      if (warned_.emplace(question.kernel, lack.what()).second) {
        warn_(
            fmt::format("{} offers a plan of {} only at the size that was tuned, since {}. The library has no such "
                        "limit.",
                        header_name, question.kernel, lack.what()));
      }
    }
    try {
      return translated(worked_out(plan, question.shape), sizes);
    } catch (const std::runtime_error&) {  // A fallback need not hold at the tuned size.
      return "NULL, NULL";
    }
  }

  std::string translated(Plan plan, const std::vector<std::string>& sizes) {
    const std::string condition = write_conditions(tables, plan, sizes);
    plan.conditions.clear();
    // Thousands of winners have the same few plans, but for their conditions.
    std::string& pointer = plans_[dump({plan, sizes})];
    if (pointer.empty()) pointer = write_plan(tables, plan, sizes);
    return pointer + ", " + condition;
  }

  const Notify& warn_;
  std::set<std::pair<std::string, std::string>> warned_;
  std::map<std::string, std::string> plans_;
};

}  // namespace

std::string write_header(const std::vector<DeviceResults>& devices, const std::map<std::string, BuiltIn>& built_ins,
                         const Notify& warn) {
  CatalogWriter writer(warn);
  std::map<std::string, const DeviceResults*> by_model;
  for (const DeviceResults& results : devices) by_model[results.device.model()] = &results;
  std::vector<std::string> device_rows;
  std::map<std::pair<std::string, std::string>, Rows> by_version;
  std::map<std::string, Row> latest;
  for (const auto& [model, results] : by_model) {
    for (const std::vector<Result>* list : {&results->current, &results->other_drivers}) {
      for (const Result& result : *list) {
        const Row row{&result, device_rows.size()};
        by_version[{result.question.kernel, result.question.hash}].push_back(row);
        Row& last = latest.emplace(result.question.kernel, row).first->second;
        if (result.finished > last.result->finished) last = row;
      }
    }
    device_rows.push_back(writer.device(results->device));
  }
  const std::string kernels = writer.tables.list("hnstune_tuned_kernel", by_version, [&](const auto& version) {
    const std::string& name = version.first.first;
    return writer.kernel(version.second, latest.at(name).device,
                         built_ins.contains(name) ? &built_ins.at(name) : nullptr);
  });
  const std::string catalog = writer.tables.array(
      "hnstune_tuned_catalog",
      {braces({device_rows.size(), writer.tables.array("hnstune_tuned_device", device_rows), kernels})});
  return fmt::format(
      "/* Written by hnstune export. */\n#ifndef HNSTUNE_TUNED_H\n#define HNSTUNE_TUNED_H\n{}\n"
      "/* The winners. */\n\n{}\n"
      "static inline const hnstune_tuned_catalog* hnstune_tuned_stored(void) {{ return {}; }}\n\n#endif\n",
      runtime(), writer.tables.definitions(), catalog);
}

}  // namespace hnstune::standalone
