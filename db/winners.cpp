#include "db/winners.hpp"

#include <algorithm>
#include <set>

#include "core/json.hpp"

namespace hnstune {
namespace {

/// What the entries of one series share.
std::string series_key(const Question& question) {
  std::string key = question.version() + '\n' + question.driver + '\n' + to_string(question.scenario);
  for (const auto& size : question.shape) key += '\n' + size.first;
  return key;
}

void put_newest_first(Winners::Entries& entries) {
  std::stable_sort(entries.begin(), entries.end(),
                   [](const Entry* a, const Entry* b) { return a->finished > b->finished; });
}

Winners::Prepared prepare(const std::shared_ptr<const Result>& result) {
  return {result, {result, &result->plan}, shape_texts(result->checked_sizes)};
}

}  // namespace

std::string shape_texts(const std::vector<Shape>& shapes) {
  std::string texts;
  for (const Shape& shape : shapes) texts.append(to_string(shape)) += '\0';
  return texts;
}

Winners::Winners(std::vector<Entry> entries) : entries_(std::move(entries)), latest_(&entries_.at(0)) {
  std::map<std::string, size_t> positions;
  std::map<std::string, std::shared_ptr<const Plan>> plans;
  for (const Entry& entry : entries_) {
    all_.push_back(&entry);
    Prepared& made = prepared_.emplace_back(entry.parsed ? prepare(entry.parsed) : Prepared{});
    if (made.plan) made.plan = plans.emplace(dump(*made.plan), made.plan).first->second;
    if (entry.finished > latest_->finished) latest_ = &entry;
    const auto [position, added] = positions.emplace(series_key(entry.question), series_.size());
    if (added) series_.push_back({entry.question});
    series_[position->second].newest_first.push_back(&entry);
  }
  for (Series& each : series_) put_newest_first(each.newest_first);
}

const Winners::Prepared& Winners::prepared(const Entry& entry) const {
  const std::lock_guard lock(working_out_);
  Prepared& made = prepared_.at(&entry - entries_.data());
  if (!made.result) made = prepare(std::make_shared<const Result>(entry.result()));
  return made;
}

const SizeTree& Winners::tree(const Series& series, const std::vector<std::string>& names) const {
  const std::lock_guard lock(working_out_);
  auto& trees = trees_[&series];
  if (const auto found = trees.find(names); found != trees.end()) return found->second;
  std::vector<const Shape*> shapes;
  shapes.reserve(series.newest_first.size());
  for (const Entry* entry : series.newest_first) shapes.push_back(&entry->question.shape);
  return trees.try_emplace(names, names, shapes).first->second;
}

const Winners::Entries& Winners::other_versions() const {
  const std::lock_guard lock(working_out_);
  if (other_versions_) return *other_versions_;
  Entries others = all_;
  std::erase_if(others, [&](const Entry* entry) { return entry->question.hash == latest_->question.hash; });
  put_newest_first(others);
  Entries distinct;
  std::set<std::pair<std::string, std::string>> seen;
  for (const Entry* entry : others) {
    if (seen.emplace(entry->question.hash, result(*entry)->spec).second) distinct.push_back(entry);
  }
  return other_versions_.emplace(std::move(distinct));
}

const Winners::Entries& Winners::distinct_defaults() const {
  const std::lock_guard lock(working_out_);
  if (distinct_defaults_) return *distinct_defaults_;
  Entries distinct;
  std::set<std::tuple<std::string, bool, std::string>> seen;
  for (const Entry* entry : all_) {
    const Result& stored = *result(*entry);
    if (seen.emplace(series_key(entry->question), stored.default_seconds == 0, dump(stored.default_plan)).second)
      distinct.push_back(entry);
  }
  return distinct_defaults_.emplace(std::move(distinct));
}

}  // namespace hnstune
