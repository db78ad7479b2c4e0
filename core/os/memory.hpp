// Whole pages of host memory.
#pragma once

#include <cstddef>
#include <memory>

namespace hnstune::os {

/// Zeros on a page boundary, which take no memory until they are touched. Throws std::bad_alloc.
std::shared_ptr<void> allocate_pages(size_t bytes);

}  // namespace hnstune::os
