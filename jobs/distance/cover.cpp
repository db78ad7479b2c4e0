#include "jobs/distance/cover.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "core/error.hpp"

namespace hnstune::min_distance {
namespace {

/// More of either gain a step or two at best, and cost their number in every step.
constexpr size_t most_useful_sets = 64, most_owners = 24;
/// A step of this many sums takes one GPU some hours.
constexpr double longest_step = 0x1p56;

/// A large code gets as many as a fraction of a second sets up.
size_t most_sets(const Systematic& code) {
  return std::clamp<size_t>((1 << 29) / (code.rows() * code.vectors.size()), 2, most_useful_sets);
}

/// Edmonds's matroid partition, of the columns taken `owners` times each.
class Partition {
 public:
  Partition(const Systematic& code, size_t owners) : code_(code), owners_(owners), load_(code.length) {
    columns_ = code.information;
    columns_.insert(columns_.end(), code.redundancy.begin(), code.redundancy.end());
  }

  Cover cover() {
    const size_t k = code_.rows();
    // Once a set lacks half of its rank, it adds to the bound only after half of all words.
    while (sets_.size() < most_sets(code_) && 2 * (owners_ * columns_.size() - taken_) > k && 2 * add_set() > k)
      continue;
    Cover cover{owners_};
    std::vector<size_t> owned_by(code_.length);
    for (Set& set : sets_) {
      size_t owned = 0;
      for (const uint32_t column : set.form.information) {
        if (!set.owns[column]) continue;
        ++owned;
        if (++owned_by[column] > owners_) fail(Status::failed, "Information sets overlap more than the bound allows.");
      }
      if (2 * owned <= k) continue;
      cover.sets.push_back(std::move(set.form));
      cover.deficiencies.push_back(k - owned);
    }
    return cover;
  }

 private:
  struct Set {
    Systematic form;
    std::vector<bool> owns;
    std::vector<uint32_t> position;  ///< of each column: its row, or the number of rows plus its place
  };
  /// A column could leave a set, if another took its row.
  struct Exchange {
    uint32_t set, entering;
  };
  static constexpr uint32_t none = -1;

  /// Returns how many columns it owns.
  size_t add_set() {
    Set& set = sets_.emplace_back(Set{code_, std::vector<bool>(code_.length), std::vector<uint32_t>(code_.length)});
    for (uint32_t i = 0; i < code_.rows(); ++i) set.position[code_.information[i]] = i;
    for (uint32_t i = 0; i < code_.redundancy.size(); ++i) set.position[code_.redundancy[i]] = code_.rows() + i;
    const size_t before = taken_;
    std::ranges::stable_sort(columns_, {}, [&](uint32_t column) { return load_[column]; });
    for (const uint32_t column : columns_) {
      if (taken_ - before < code_.rows() && load_[column] < owners_ && adopt(set, column)) count(column);
    }
    while (taken_ - before < code_.rows() && probes_left_ > 0 && augment()) continue;
    return taken_ - before;
  }

  void count(uint32_t column) {
    ++load_[column];
    ++taken_;
  }

  void enter(Set& set, uint32_t column, uint32_t leaving) const {
    set.form.pivot(set.position[leaving], set.position[column] - code_.rows());
    std::swap(set.position[column], set.position[leaving]);
    set.owns[leaving] = false;
    set.owns[column] = true;
  }

  /// Gives the set a column, if that is independent of those that it owns.
  bool adopt(Set& set, uint32_t column) const {
    if (set.owns[column]) return false;
    if (set.position[column] < code_.rows()) return set.owns[column] = true;
    for (size_t row = 0; row < code_.rows(); ++row) {
      if (set.owns[set.form.information[row]] || !set.form.has_one(row, set.position[column] - code_.rows())) continue;
      enter(set, column, set.form.information[row]);
      return true;
    }
    return false;
  }

  /// Gives the last set one more column, by the shortest chain of exchanges that starts from one with room for an
  /// owner.
  bool augment() {
    std::vector<uint32_t> queue;
    std::vector<std::optional<Exchange>> freed_by(code_.length);
    for (const uint32_t column : columns_) {
      if (load_[column] == owners_) continue;
      queue.push_back(column);
      freed_by[column] = {none, none};
    }
    for (size_t next = 0; next < queue.size() && probes_left_ > 0; ++next) {
      uint32_t column = queue[next];
      if (adopt(sets_.back(), column)) {
        for (; freed_by[column]->set != none; column = freed_by[column]->entering)
          enter(sets_[freed_by[column]->set], freed_by[column]->entering, column);
        count(column);
        return true;
      }
      for (uint32_t s = 0; s < sets_.size(); ++s) {
        const Set& set = sets_[s];
        if (set.position[column] < code_.rows()) continue;
        probes_left_ -= std::ssize(code_.information);
        for (size_t row = 0; row < code_.rows(); ++row) {
          const uint32_t leaving = set.form.information[row];
          if (freed_by[leaving] || !set.owns[leaving] || !set.form.has_one(row, set.position[column] - code_.rows()))
            continue;
          freed_by[leaving] = {s, column};
          queue.push_back(leaving);
        }
      }
    }
    return false;
  }

  const Systematic& code_;
  size_t owners_, taken_ = 0;
  int64_t probes_left_ = 1 << 26;  ///< a fraction of a second, after which a huge code does with the greedy choice
  std::vector<uint32_t> columns_;
  std::vector<size_t> load_;
  std::vector<Set> sets_;
};

/// The less, the better: by how much a bound stays short of the weight, and then its cost in sums.
using Demerit = std::pair<size_t, double>;

/// Of setting one up, in sums.
double set_cost(const Systematic& code) { return static_cast<double>(4 * code.rows() * code.vectors.size() + 8192); }

Demerit demerit(const Systematic& code, size_t divisor, size_t weight, size_t owners,
                std::vector<size_t> deficiencies) {
  const double setting_up = static_cast<double>(deficiencies.size()) * set_cost(code);
  const auto [reached, sums] =
      Bound(code.rows(), divisor, owners, std::move(deficiencies)).forecast(weight, longest_step);
  return {weight - reached, sums + setting_up};
}

/// For each number of owners that is worth a thought, the best that any code of this size could do.
std::multimap<Demerit, size_t> hopes(const Systematic& code, size_t divisor, size_t weight) {
  const size_t k = code.rows();
  std::multimap<Demerit, size_t> all;
  for (size_t owners = 1; owners <= most_owners; ++owners) {
    const size_t columns = owners * (k + code.redundancy.size());
    std::vector<size_t> deficiencies(std::min(columns / k, most_sets(code)));
    if (deficiencies.size() < most_sets(code) && 2 * (columns % k) > k) deficiencies.push_back(k - columns % k);
    const Demerit setting_up{0, static_cast<double>(deficiencies.size()) * set_cost(code)};
    if (!all.empty() && (all.begin()->first < setting_up || columns / k > most_sets(code))) break;
    all.emplace(demerit(code, divisor, weight, owners, std::move(deficiencies)), owners);
  }
  return all;
}

}  // namespace

Cover largest_cover(const Systematic& code, size_t owners) { return Partition(code, owners).cover(); }

Cover choose_cover(const Systematic& code, size_t divisor, size_t weight) {
  Cover best{1, {code}, {0}};
  Demerit least = demerit(code, divisor, weight, 1, {0});
  int tries = 3;  // Where one cover falls short of its hope, the others mostly do too.
  for (const auto& [hope, owners] : hopes(code, divisor, weight)) {
    if (hope >= least || tries-- == 0) break;
    Cover cover = largest_cover(code, owners);
    const Demerit its = demerit(code, divisor, weight, owners, cover.deficiencies);
    if (its >= least) continue;
    least = its;
    best = std::move(cover);
  }
  return best;
}

double hoped_sums(const Systematic& code, size_t divisor, size_t weight) {
  const auto [short_by, sums] =
      std::min(hopes(code, divisor, weight).begin()->first, demerit(code, divisor, weight, 1, {0}));
  return short_by > 0 ? INFINITY : sums;
}

}  // namespace hnstune::min_distance
