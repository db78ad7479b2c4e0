// Host memory that any driver can use in place.
#pragma once

#include <span>

#include "core/os/memory.hpp"

namespace hnstune {

/// Starts as zeros, on a page boundary, and takes no memory until it is touched. Copies share their memory.
template <class T>
class HostArray {
 public:
  HostArray() : HostArray(0) {}
  explicit HostArray(size_t count) : count_(count), memory_(os::allocate_pages(count * sizeof(T))) {}

  [[nodiscard]] size_t size() const { return count_; }
  [[nodiscard]] T* data() const { return static_cast<T*>(memory_.get()); }
  T& operator[](size_t index) const { return data()[index]; }
  [[nodiscard]] std::span<T> span() const { return {data(), count_}; }
  [[nodiscard]] std::span<std::byte> bytes() const { return std::as_writable_bytes(span()); }
  [[nodiscard]] std::span<std::byte> bytes(size_t first, size_t count) const {
    return std::as_writable_bytes(span().subspan(first, count));
  }

 private:
  size_t count_;
  std::shared_ptr<void> memory_;
};

}  // namespace hnstune
