// The round trip: from the application's arrays through the device and back, by one of six transfer strategies.
#pragma once

#include <array>

#include "opencl/interpreter.hpp"

namespace hnstune {

enum class Transfer {
  plain,           ///< write and read
  copy_host_ptr,   ///< a new buffer for each upload
  alloc_host_ptr,  ///< the host copies into and out of a mapping
  use_host_ptr,    ///< the array is the buffer, handed back and forth by mapping
  pinned,          ///< write and read through a mapped ALLOC_HOST_PTR staging buffer
  registered       ///< write and read, with the array itself pinned by a mapped USE_HOST_PTR buffer
};
inline constexpr std::array<const char*, 6> transfer_names{"plain",        "copy_host_ptr", "alloc_host_ptr",
                                                           "use_host_ptr", "pinned",        "registered"};
Transfer parse_transfer(const std::string& name);
/// The CL_MEM flag that a strategy rests on, and how it is used.
std::string transfer_flags(const std::string& name);

/// Ties one host array to a device buffer. Between `receive` and the next `send` the array is the host's.
class Link {
 public:
  Link(const cl::Context& context, cl::CommandQueue queue, Transfer transfer, Array array);
  Link(const Link&) = delete;
  Link& operator=(const Link&) = delete;
  ~Link();

  /// Enqueues the upload, after which kernels on the same queue may use `buffer`.
  void send();
  [[nodiscard]] const cl::Buffer& buffer() const { return buffer_; }
  /// Enqueues the download.
  void request();
  /// Waits for the download, and completes it.
  void receive();
  /// Between runs: overwrites every copy of an output, and every copy of an input but the array itself.
  void poison();
  /// The time spent so far in copies between the array and the driver's memory.
  [[nodiscard]] double copy_seconds() const { return copy_seconds_; }

 private:
  void map(const cl::Buffer& buffer, cl_bool blocking, cl_map_flags flags);
  void unmap(const cl::Buffer& buffer);
  void copy(void* to, const void* from);
  [[nodiscard]] cl_mem_flags access() const;

  cl::Context context_;
  cl::CommandQueue queue_;
  Transfer transfer_;
  Array array_;
  std::byte* host_;
  cl::Buffer buffer_, staging_;
  cl::Event arrival_;
  void* mapped_ = nullptr;
  double copy_seconds_ = 0;
};

class Pipeline {
 public:
  Pipeline(Session& session, std::vector<Part> parts, Transfer transfer);

  /// Gives in-place arrays their sources again.
  void restore() const;
  /// Leaves nothing of an earlier run that could pass for this one's transfers or results.
  void poison() const;
  /// For a job's host loop: the next runs take a smaller piece of the work.
  void change(const Config& values);
  void run();

 private:
  struct Stage {
    Interpreter interpreter;
    cl::CommandQueue queue;
    std::vector<std::unique_ptr<Link>> links;
    Buffers buffers;
  };
  std::vector<Stage> stages_;
};

}  // namespace hnstune
