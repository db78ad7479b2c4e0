// The depth-first search for valid points behind counting, listing and sampling a space.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "core/space.hpp"

namespace hnstune {

/// Chooses some parameters in turn, each by halving its list of values. A condition is tested once the last value that
/// it reads is chosen, and before that against the bounds of what is still open.
class SpaceWalk {
 public:
  using Visit = std::function<bool(const Point&)>;

  /// A condition must read only parameters in `order`, or none of them.
  SpaceWalk(const Space& space, const std::vector<size_t>& order);

  /// Calls `visit` for each point after `start` until it returns false or `budget` steps are spent. True if the walk
  /// came to its end. With `random`, each choice starts anywhere.
  bool run(int64_t budget, const Visit& visit, Random* random = nullptr, const Point& start = {});
  /// Changes how many more steps the present run may take.
  void set_budget(int64_t budget) { last_step_ = steps_ + budget; }
  /// A uniformly random point, if it happens to be valid.
  std::optional<Point> draw(Random& random);
  /// How a path picks a value. Halving is quick, but where bounds cannot tell which half is empty, as with divisors, it
  /// nearly always ends nowhere.
  enum class Choice { by_halving, among_all };
  /// Knuth's estimator of the number of points: the product of the numbers of open choices along one random path.
  double estimate(Random& random, Choice choice);

  /// So far. One step is one choice, or one test of a simple condition.
  [[nodiscard]] int64_t steps() const { return steps_; }
  [[nodiscard]] bool unconstrained() const;

 private:
  /// Positions in a parameter's values, from `first` to before `last`.
  struct Stretch {
    size_t first, last;

    [[nodiscard]] size_t size() const { return last - first; }
    [[nodiscard]] size_t parts() const;
    [[nodiscard]] Stretch part(size_t index) const;
  };

  struct Level {
    size_t parameter;
    Stretch all;
    Interval bounds;
    std::vector<size_t> due, waiting;  ///< the conditions that read it: last of all, or before another
  };

  /// How the search of a stretch ended. `hopeless`: for a reason that no other value of this parameter would mend.
  enum class End { searched, hopeless, stopped };
  enum class Side { front, back };

  /// Drops from both ends of each list the values that the bounds of the other parameters rule out.
  void trim();
  /// The first or last position that the bounds do not rule out, or have no steps left to.
  std::optional<size_t> outermost(const Level& level, Stretch stretch, Side side);
  bool is_spent();
  void reopen();
  /// Confines a parameter to a stretch. False if a condition rules that out.
  bool narrow(const Level& level, Stretch stretch);
  void add_open_parts(const Level& level, Stretch stretch, Choice choice, std::vector<Stretch>& open);
  [[nodiscard]] bool mattered_since(const Level& level, int64_t step) const;
  End search(size_t depth, Stretch stretch, const Point* start);
  bool descend(size_t depth, const Point* start);

  const Space& space_;
  std::vector<Level> levels_;
  Point point_;
  std::vector<Value> values_;
  std::vector<Interval> box_;
  bool possible_ = true;
  int64_t steps_ = 0, last_step_ = 0, asked_at_ = 0;
  int64_t found_at_ = -1;             ///< the step of the latest valid point
  std::vector<int64_t> rejected_at_;  ///< for each condition, the step at which it last failed
  const Visit* visit_ = nullptr;
  Random* random_ = nullptr;
};

}  // namespace hnstune
