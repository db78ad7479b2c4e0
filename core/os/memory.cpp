#include "core/os/memory.hpp"

#include <sys/mman.h>

#include <algorithm>

namespace hnstune::os {

std::shared_ptr<void> allocate_pages(size_t bytes) {
  const size_t length = std::max<size_t>(bytes, 1);
  void* memory = mmap(nullptr, length, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) throw std::bad_alloc();
  madvise(memory, length, MADV_HUGEPAGE);
  return {memory, [length](void* pages) { munmap(pages, length); }};
}

}  // namespace hnstune::os
