// An answer as the C API's structs.
#pragma once

#include <hnstune/hnstune.h>

#include <memory_resource>

#include "db/catalog.hpp"
#include "opencl/workload.hpp"

namespace hnstune {

/// The public struct, with the memory that its pointers lead to.
class OwnedSettings : public hnstune_settings {
 public:
  /// `built_in` is null for a user's kernel.
  OwnedSettings(const Answer& answer, const Workload* built_in);

  static const OwnedSettings& of(const hnstune_settings* settings) {
    return *static_cast<const OwnedSettings*>(settings);
  }

  [[nodiscard]] const Plan& plan() const { return *plan_; }
  [[nodiscard]] const Shape& shape() const { return shape_; }
  [[nodiscard]] const char* parameter(const char* name) const;

 private:
  template <class T>
  T* room_for(size_t count);
  template <class T>
  const T* keep(const T& value);
  /// Null for none.
  template <class Item, class Convert>
  const std::invoke_result_t<Convert, const Item&>* array_of(const std::vector<Item>& items, const Convert& convert);
  const char* text(std::string_view value);
  const size_t* sizes(const std::vector<int64_t>& axes);

  const hnstune_buffer* describe(const Allocation& buffer);
  const hnstune_argument* describe(const Operand& operand, const Schedule& schedule);
  const hnstune_step* describe(const Command& command, const Schedule& schedule);

  std::shared_ptr<const Plan> plan_;
  Shape shape_;
  std::map<std::string, std::string, std::less<>> parameters_;
  /// The first block holds all of a typical one-launch plan.
  std::pmr::monotonic_buffer_resource arena_{900};
};

}  // namespace hnstune
