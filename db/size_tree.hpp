// A k-d tree over the logarithms of sizes, which hands out shapes in the order of their distance from another.
#pragma once

#include <span>
#include <vector>

#include "core/shape.hpp"

namespace hnstune {

class SizeTree {
 public:
  struct Neighbour {
    double distance = 0;  ///< as `distance` gives it over the tree's names, to the last bit
    uint32_t position = 0;
  };

  /// Visits every shape: the nearest first, and of equals the one that was given first.
  class Walk {
   public:
    Walk(const SizeTree& tree, const Shape& from);

    [[nodiscard]] bool done() const { return pending_.empty(); }
    [[nodiscard]] const Neighbour& current() const { return pending_.front().nearest; }
    void advance();

   private:
    struct Branch {
      Neighbour nearest;  ///< none of its shapes comes before this
      uint32_t node = 0;
    };

    static bool is_later(const Branch& a, const Branch& b);
    [[nodiscard]] Branch branch_at(uint32_t node) const;
    void push(const Branch& branch);
    Branch pop();
    void descend();

    const SizeTree* tree_;
    std::vector<double> from_;
    std::vector<Branch> pending_;  ///< a heap, with a leaf on top
  };

  /// Only the sizes of `names`, which are sorted, count. There is at least one shape.
  SizeTree(std::vector<std::string> names, const std::vector<const Shape*>& shapes);

 private:
  struct Point {
    std::vector<double> place;
    uint32_t position = 0;
  };
  struct Node {
    uint32_t first_position = 0;
    uint32_t children = 0;  ///< the first of two; zero in a leaf
  };
  struct Range {
    double low = 0, high = 0;
  };

  [[nodiscard]] std::vector<double> place_of(const Shape& shape) const;
  void fill_node(uint32_t node, std::span<Point> points);

  std::vector<std::string> names_;
  std::vector<Node> nodes_;
  std::vector<Range> ranges_;  ///< of each node, along each axis
};

}  // namespace hnstune
