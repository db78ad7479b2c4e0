// Host memory that any driver can use in place.
#pragma once

#include <sys/mman.h>

#include <algorithm>
#include <memory>
#include <span>

namespace hnstune {

/// Starts as zeros, on a page boundary, and takes no memory until it is touched.
template <class T>
class HostArray {
 public:
  HostArray() : HostArray(0) {}
  explicit HostArray(size_t count) : count_(count) {
    const size_t length = std::max<size_t>(count * sizeof(T), 1);
    void* memory = mmap(nullptr, length, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED) throw std::bad_alloc();
    madvise(memory, length, MADV_HUGEPAGE);
    memory_ = {static_cast<T*>(memory), Unmap{length}};
  }

  [[nodiscard]] size_t size() const { return count_; }
  [[nodiscard]] T* data() const { return memory_.get(); }
  T& operator[](size_t index) const { return data()[index]; }
  [[nodiscard]] std::span<T> span() const { return {data(), count_}; }
  [[nodiscard]] std::span<std::byte> bytes() const { return std::as_writable_bytes(span()); }
  [[nodiscard]] std::span<std::byte> bytes(size_t first, size_t count) const {
    return std::as_writable_bytes(span().subspan(first, count));
  }

 private:
  struct Unmap {
    size_t length;
    void operator()(T* memory) const { munmap(memory, length); }
  };

  size_t count_;
  std::unique_ptr<T, Unmap> memory_{nullptr, Unmap{0}};
};

}  // namespace hnstune
