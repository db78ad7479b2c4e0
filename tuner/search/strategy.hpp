// The seam between the tuning loop and a way of searching. Strategies are seeded, and have no clock and no I/O.
#pragma once

#include <array>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "core/space.hpp"

namespace hnstune {

class Strategy {
 public:
  virtual ~Strategy() = default;
  /// A valid point that it has not been told of; nothing once there is none, or the walk of the space gave up.
  virtual std::optional<Point> ask() = 0;
  /// The point will be told later. Until then, `ask` offers others.
  virtual void reserve(const Point& point) = 0;
  /// Any point may be told, asked for or not. A failure takes infinite seconds.
  virtual void tell(const Point& point, double seconds) = 0;
  /// The wall time that trying the point took: its share of building, and running. Only where time is the limit.
  virtual void charge(const Point& /*point*/, double /*seconds*/) {}
};

/// Normal scores of the times that points took elsewhere; lower is faster.
using Prior = std::map<Point, double>;
/// Adds one earlier search to a prior, where the prior has nothing for a point yet.
void extend_prior(Prior& prior, const Space& space, const std::vector<std::pair<Config, double>>& timings);

inline constexpr std::array<const char*, 3> strategy_names{"model", "random", "exhaustive"};
/// The space must outlive the strategy.
std::unique_ptr<Strategy> make_strategy(const std::string& name, const Space& space, uint64_t seed,
                                        const Prior& prior = {});

/// Every point in order.
class Exhaustive : public Strategy {
 public:
  explicit Exhaustive(const Space& space) : space_(space) {}
  std::optional<Point> ask() override;
  void reserve(const Point& point) override { told_.insert(point); }
  void tell(const Point& point, double /*seconds*/) override { told_.insert(point); }

 protected:
  const Space& space_;
  std::set<Point> told_;

 private:
  std::vector<Point> listed_;  ///< the latest stretch of the walk
  size_t next_ = 0;
  bool walk_ended_ = false;  ///< at the end of the space, or by giving up
};

/// Uniform samples, and then whatever sampling has missed.
class RandomSearch : public Exhaustive {
 public:
  RandomSearch(const Space& space, uint64_t seed) : Exhaustive(space), random_(seed) {}
  std::optional<Point> ask() override;

 protected:
  Random random_;
  std::vector<Point> pool_;

 private:
  void drop_told();

  bool sampling_ended_ = false;
};

std::unique_ptr<Strategy> make_model_strategy(const Space& space, uint64_t seed, const Prior& prior);

}  // namespace hnstune
