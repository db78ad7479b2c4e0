// What the layer knows of the objects that the program holds. Any thread may call, and no driver is called under a
// lock.
#pragma once

#include <mutex>
#include <optional>
#include <unordered_map>

#include "capture/driver.hpp"
#include "capture/sources.hpp"
#include "core/capture/record.hpp"

namespace hnstune::capture {

/// Forgets an object with the program's last release of it.
template <class Handle, class Facts>
class Table {
 public:
  /// Passes over a null handle, which a failed call gives.
  void add(Handle handle, Facts facts) {
    const std::lock_guard lock(busy_);
    if (handle != nullptr) entries_.insert_or_assign(handle, Entry{std::move(facts)});
  }

  /// Counts a retain or a release, before the driver sees it and can give the handle to another object.
  void count(Handle handle, int change) {
    const std::lock_guard lock(busy_);
    const auto found = entries_.find(handle);
    if (found != entries_.end() && (found->second.references += change) == 0) entries_.erase(found);
  }

  /// Does nothing for a handle that is not known.
  template <class Use>
  void with(Handle handle, const Use& use) {
    const std::lock_guard lock(busy_);
    if (const auto found = entries_.find(handle); found != entries_.end()) use(found->second.facts);
  }

  std::optional<Facts> find(Handle handle) {
    std::optional<Facts> copy;
    with(handle, [&](const Facts& facts) { copy = facts; });
    return copy;
  }

 private:
  struct Entry {
    Facts facts;
    int64_t references = 1;
  };

  std::mutex busy_;
  std::unordered_map<Handle, Entry> entries_;
};

struct Memory {
  cl_mem handle = nullptr;
  cl_mem root = nullptr;  ///< the buffer of a sub-buffer; else the handle
  cl_mem_object_type type = 0;
  size_t offset = 0, bytes = 0;
  cl_uint axes = 0;
  std::array<size_t, 3> region{1, 1, 1};  ///< of an image, with 1 for an axis that it lacks
  cl_image_format format{};
};

struct Argument {
  Passed passed;
  Memory memory;
};

struct Program {
  std::string text;  ///< as it was made
  std::shared_ptr<const Sources> built;
};

struct Kernel {
  std::string name;
  std::shared_ptr<const Sources> sources;
  std::vector<Argument> arguments;
  bool uses_shared_pointers = false;  ///< beyond its arguments
  KernelRow* row = nullptr;           ///< from its first launch
};

/// A queue that profiles only for the layer, with the properties that the program gave.
using AskedProperties = std::vector<cl_queue_properties>;

struct Objects {
  Table<cl_command_queue, AskedProperties> queues;
  Table<cl_mem, Memory> memory;
  Table<cl_sampler, Passed> samplers;
  Table<cl_program, Program> programs;
  Table<cl_kernel, Kernel> kernels;

  void add(cl_mem handle);
  void add(cl_sampler handle);
  void add(cl_kernel handle);
  /// After the driver has taken it.
  void set_argument(cl_kernel kernel, cl_uint position, size_t bytes, const void* value);
  /// With an obstacle where the program has no source.
  std::shared_ptr<const Sources> sources_of(cl_program program);
};

/// Never destroyed, since the program may call while it exits.
Objects& objects();

}  // namespace hnstune::capture
