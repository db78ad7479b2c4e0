#include "db/size_tree.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

namespace hnstune {

SizeTree::SizeTree(std::vector<std::string> names, const std::vector<const Shape*>& shapes) : names_(std::move(names)) {
  std::vector<Point> points(shapes.size());
  for (uint32_t i = 0; i < points.size(); ++i) points[i] = {place_of(*shapes[i]), i};
  nodes_.resize(1);
  ranges_.resize((2 * points.size() - 1) * names_.size());
  fill_node(0, points);
}

std::vector<double> SizeTree::place_of(const Shape& shape) const {
  std::vector<double> place(names_.size());
  for (size_t axis = 0; axis < place.size(); ++axis) place[axis] = size_logarithm(shape, names_[axis]);
  return place;
}

void SizeTree::fill_node(uint32_t node, std::span<Point> points) {
  const auto by_position = [](const Point& a, const Point& b) { return a.position < b.position; };
  const auto along = [](size_t axis) {
    return [axis](const Point& a, const Point& b) { return a.place[axis] < b.place[axis]; };
  };
  nodes_[node].first_position = std::min_element(points.begin(), points.end(), by_position)->position;
  size_t widest_axis = 0;
  double widest = 0;
  for (size_t axis = 0; axis < names_.size(); ++axis) {
    const auto [low, high] = std::minmax_element(points.begin(), points.end(), along(axis));
    const Range range = ranges_[node * names_.size() + axis] = {low->place[axis], high->place[axis]};
    if (range.high - range.low > widest) std::tie(widest_axis, widest) = std::pair(axis, range.high - range.low);
  }
  if (points.size() == 1) return;
  const size_t half = points.size() / 2;
  if (widest > 0) std::nth_element(points.begin(), points.begin() + half, points.end(), along(widest_axis));
  const uint32_t children = nodes_[node].children = nodes_.size();
  nodes_.resize(children + 2);
  fill_node(children, points.first(half));
  fill_node(children + 1, points.subspan(half));
}

SizeTree::Walk::Walk(const SizeTree& tree, const Shape& from) : tree_(&tree), from_(tree.place_of(from)) {
  constexpr size_t usual_branches = 40;
  pending_.reserve(usual_branches);
  push(branch_at(0));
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

SizeTree::Walk::Branch SizeTree::Walk::branch_at(uint32_t node) const {
  double distance = 0;
  for (size_t axis = 0; axis < from_.size(); ++axis) {
    const Range& range = tree_->ranges_[node * from_.size() + axis];
    distance += std::abs(std::clamp(from_[axis], range.low, range.high) - from_[axis]);
  }
  return {{distance, tree_->nodes_[node].first_position}, node};
}

void SizeTree::Walk::push(const Branch& branch) {
  pending_.push_back(branch);
  std::push_heap(pending_.begin(), pending_.end(), [](auto& a, auto& b) { return is_later(a, b); });
}

SizeTree::Walk::Branch SizeTree::Walk::pop() {
  std::pop_heap(pending_.begin(), pending_.end(), [](auto& a, auto& b) { return is_later(a, b); });
  const Branch first = pending_.back();
  pending_.pop_back();
  return first;
}

void SizeTree::Walk::descend() {
  const auto children_of = [&](const Branch& branch) { return tree_->nodes_[branch.node].children; };
  while (!done() && children_of(pending_.front()) != 0) {
    // While the nearer child is the first of all, it need not go through the heap.
    Branch nearer = pop();
    do {
      Branch farther = branch_at(children_of(nearer) + 1);
      nearer = branch_at(children_of(nearer));
      if (is_later(nearer, farther)) std::swap(nearer, farther);
      push(farther);
    } while (children_of(nearer) != 0 && !is_later(nearer, pending_.front()));
    push(nearer);
  }
}

}  // namespace hnstune
