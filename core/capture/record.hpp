// One launch as the captured program made it. It lies in a folder of its own, with its source and data.
#pragma once

#include <nlohmann/json.hpp>

namespace hnstune::capture {

inline constexpr const char *record_file = "record.json", *source_file = "kernel.cl", *header_folder = "include";

/// An image, or a stretch of a buffer that holds one argument or several that overlap.
struct Block {
  size_t bytes = 0;
  bool is_changed = false;                      ///< by the launch
  std::vector<size_t> image_size;               ///< empty for a buffer
  uint32_t type = 0, order = 0, data_type = 0;  ///< OpenCL's constants
};

inline std::string file_before(size_t block) { return std::to_string(block) + ".before"; }
/// Only of a block that is changed.
inline std::string file_after(size_t block) { return std::to_string(block) + ".after"; }

struct Passed {
  /// Without a value it is local memory, or a null pointer.
  enum class As { unseen, value, no_value, memory, sampler, shared_pointer };

  As as = As::unseen;
  size_t bytes = 0;  ///< of the value, the local memory or the buffer
  std::vector<uint8_t> value;
  size_t block = 0, offset = 0;
  uint32_t normalized = 0, addressing = 0, filter = 0;  ///< OpenCL's constants
};

struct Record {
  std::string kernel, device, platform;
  std::vector<std::string> options;  ///< without -I, since the headers are in `header_folder`
  std::vector<size_t> global, local, offset;
  bool has_required_group = false;
  uint64_t local_bytes = 0;  ///< of the kernel's own arrays and of its arguments
  std::vector<Block> blocks;
  std::vector<Passed> arguments;
};

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Block, bytes, is_changed, image_size, type, order, data_type)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Passed, as, bytes, value, block, offset, normalized, addressing, filter)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Record, kernel, device, platform, options, global, local, offset, has_required_group,
                                   local_bytes, blocks, arguments)

}  // namespace hnstune::capture
