#include "db/size_tree.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

namespace hnstune {

SizeTree::SizeTree(std::vector<std::string> names, const std::vector<const Shape*>& shapes) : names_(std::move(names)) {
  std::vector<Point> points(shapes.size());
  for (uint32_t i = 0; i < points.size(); ++i) points[i] = {place_of(*shapes[i]), i};
  add_node(points);
}

std::vector<double> SizeTree::place_of(const Shape& shape) const {
  std::vector<double> place(names_.size(), -1);
  for (size_t axis = 0; axis < place.size(); ++axis) {
    const auto size = shape.find(names_[axis]);
    if (size != shape.end() && size->second > 0) place[axis] = std::log2(static_cast<double>(size->second));
  }
  return place;
}

void SizeTree::add_node(std::span<Point> points) {
  const size_t node = nodes_.size();
  const auto by_position = [](const Point& a, const Point& b) { return a.position < b.position; };
  const auto along = [](size_t axis) {
    return [axis](const Point& a, const Point& b) { return a.place[axis] < b.place[axis]; };
  };
  nodes_.push_back({std::min_element(points.begin(), points.end(), by_position)->position});
  size_t widest_axis = 0;
  double widest = 0;
  for (size_t axis = 0; axis < names_.size(); ++axis) {
    const auto [low, high] = std::minmax_element(points.begin(), points.end(), along(axis));
    const Range range = ranges_.emplace_back(Range{low->place[axis], high->place[axis]});
    if (range.high - range.low > widest) std::tie(widest_axis, widest) = std::pair(axis, range.high - range.low);
  }
  if (points.size() == 1) return;
  const size_t half = points.size() / 2;
  if (widest > 0) std::nth_element(points.begin(), points.begin() + half, points.end(), along(widest_axis));
  add_node(points.first(half));
  nodes_[node].right = nodes_.size();
  add_node(points.subspan(half));
}

SizeTree::Walk::Walk(const SizeTree& tree, const Shape& from) : tree_(&tree), from_(tree.place_of(from)) {
  constexpr size_t usual_branches = 60;
  pending_.reserve(usual_branches);
  push(0);
  descend();
}

void SizeTree::Walk::advance() {
  pop();
  descend();
}

bool SizeTree::Walk::is_later(const Branch& a, const Branch& b) {
  const auto& [first, second] = std::tie(a.nearest, b.nearest);
  return first.distance != second.distance ? first.distance > second.distance : first.position > second.position;
}

void SizeTree::Walk::push(uint32_t node) {
  double distance = 0;
  for (size_t axis = 0; axis < from_.size(); ++axis) {
    const Range& range = tree_->ranges_[node * from_.size() + axis];
    distance += std::abs(std::clamp(from_[axis], range.low, range.high) - from_[axis]);
  }
  pending_.push_back({{distance, tree_->nodes_[node].first_position}, node});
  std::push_heap(pending_.begin(), pending_.end(), [](auto& a, auto& b) { return is_later(a, b); });
}

uint32_t SizeTree::Walk::pop() {
  std::pop_heap(pending_.begin(), pending_.end(), [](auto& a, auto& b) { return is_later(a, b); });
  const uint32_t node = pending_.back().node;
  pending_.pop_back();
  return node;
}

void SizeTree::Walk::descend() {
  while (!done() && tree_->nodes_[pending_.front().node].right != 0) {
    const uint32_t node = pop();
    push(node + 1);
    push(tree_->nodes_[node].right);
  }
}

}  // namespace hnstune
