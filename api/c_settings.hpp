// An answer as the C API's structs.
#pragma once

#include <hnstune/hnstune.h>

#include <boost/smart_ptr/intrusive_ptr.hpp>
#include <boost/smart_ptr/intrusive_ref_counter.hpp>
#include <memory_resource>

#include "db/catalog.hpp"
#include "opencl/workload.hpp"

namespace hnstune {

/// The public struct, with the memory that its pointers lead to. Lookups that ask the same share one.
class OwnedSettings : public hnstune_settings, public boost::intrusive_ref_counter<OwnedSettings> {
 public:
  /// `built_in` is null for a user's kernel.
  OwnedSettings(Choice choice, const Workload* built_in);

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
  const char** parameters_ = nullptr;             ///< the values of the plan's configuration, in its order
  hnstune_argument* buffer_arguments_ = nullptr;  ///< one for each of `memory`, which all steps share
  std::pmr::monotonic_buffer_resource arena_;
};

using SharedSettings = boost::intrusive_ptr<const OwnedSettings>;

}  // namespace hnstune
