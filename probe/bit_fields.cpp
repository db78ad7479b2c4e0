#include "probe/bit_fields.hpp"

#include <fmt/format.h>

#include "core/text.hpp"

namespace hnstune {
namespace {

/// Words are separated by spaces, and stand for {} in `pattern`.
struct Naming {
  const char* properties;  ///< without CL_DEVICE_
  const char* pattern;
  const char* words;  ///< from the lowest bit on, or from `first_value`
  std::optional<int64_t> first_value;
};

constexpr std::array<Naming, 13> namings{{
    {"TYPE", "CL_DEVICE_TYPE_{}", "DEFAULT CPU GPU ACCELERATOR CUSTOM"},
    {"HALF_FP_CONFIG SINGLE_FP_CONFIG DOUBLE_FP_CONFIG", "CL_FP_{}",
     "DENORM INF_NAN ROUND_TO_NEAREST ROUND_TO_ZERO ROUND_TO_INF FMA SOFT_FLOAT CORRECTLY_ROUNDED_DIVIDE_SQRT"},
    {"EXECUTION_CAPABILITIES", "CL_EXEC_{}", "KERNEL NATIVE_KERNEL"},
    {"QUEUE_PROPERTIES QUEUE_ON_HOST_PROPERTIES QUEUE_ON_DEVICE_PROPERTIES", "CL_QUEUE_{}",
     "OUT_OF_ORDER_EXEC_MODE_ENABLE PROFILING_ENABLE ON_DEVICE ON_DEVICE_DEFAULT"},
    {"PARTITION_AFFINITY_DOMAIN", "CL_DEVICE_AFFINITY_DOMAIN_{}",
     "NUMA L4_CACHE L3_CACHE L2_CACHE L1_CACHE NEXT_PARTITIONABLE"},
    {"SVM_CAPABILITIES", "CL_DEVICE_SVM_{}", "COARSE_GRAIN_BUFFER FINE_GRAIN_BUFFER FINE_GRAIN_SYSTEM ATOMICS"},
    {"ATOMIC_MEMORY_CAPABILITIES ATOMIC_FENCE_CAPABILITIES", "CL_DEVICE_ATOMIC_{}",
     "ORDER_RELAXED ORDER_ACQ_REL ORDER_SEQ_CST SCOPE_WORK_ITEM SCOPE_WORK_GROUP SCOPE_DEVICE SCOPE_ALL_DEVICES"},
    {"DEVICE_ENQUEUE_CAPABILITIES", "CL_DEVICE_QUEUE_{}", "SUPPORTED REPLACEABLE_DEFAULT"},
    {"FEATURE_CAPABILITIES_INTEL", "CL_DEVICE_FEATURE_FLAG_{}_INTEL", "DP4A DPAS"},
    {"SCHEDULING_CONTROLS_CAPABILITIES_ARM", "CL_DEVICE_SCHEDULING_{}_ARM",
     "KERNEL_BATCHING WORKGROUP_BATCH_SIZE WORKGROUP_BATCH_SIZE_MODIFIER DEFERRED_FLUSH REGISTER_ALLOCATION "
     "WARP_THROTTLING COMPUTE_UNIT_BATCH_QUEUE_SIZE"},
    {"GLOBAL_MEM_CACHE_TYPE", "CL_{}", "NONE READ_ONLY_CACHE READ_WRITE_CACHE", 0},
    {"LOCAL_MEM_TYPE", "CL_{}", "NONE LOCAL GLOBAL", 0},
    {"PARTITION_PROPERTIES", "CL_DEVICE_PARTITION_{}", "EQUALLY BY_COUNTS BY_AFFINITY_DOMAIN", 0x1086},
}};

std::vector<std::string> names_in(const Value& value, const Naming& naming) {
  const std::vector<std::string_view> words = split(naming.words);
  std::vector<std::string> names;
  const auto add = [&](size_t position, uint64_t number) {
    names.push_back(position < words.size() ? fmt::format(fmt::runtime(naming.pattern), words[position])
                                            : fmt::format("{:#x}", number));
  };
  const auto* list = std::get_if<List>(&value);
  for (const Value& item : list != nullptr ? **list : std::vector{value}) {
    const auto number = static_cast<uint64_t>(std::get<int64_t>(item));
    if (list != nullptr && number == 0) break;  // It ends a list.
    if (naming.first_value) add(number - *naming.first_value, number);
    for (size_t bit = 0; !naming.first_value && bit < 64; ++bit) {
      if ((number >> bit & 1) != 0) add(bit, uint64_t{1} << bit);
    }
  }
  return names;
}

}  // namespace

std::map<std::string, std::vector<std::string>> decode_bit_fields(const Properties& properties) {
  std::map<std::string, std::vector<std::string>> decoded;
  for (const Naming& naming : namings) {
    for (const std::string_view name : split(naming.properties)) {
      if (const auto found = properties.find(fmt::format("CL_DEVICE_{}", name)); found != properties.end())
        decoded[found->first] = names_in(found->second, naming);
    }
  }
  return decoded;
}

}  // namespace hnstune
