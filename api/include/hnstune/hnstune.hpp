// The C API with ownership and exceptions. Needs C++11.
#pragma once

#include <hnstune/hnstune.h>

#include <memory>
#include <stdexcept>
#include <string>

namespace hnstune {

using Settings = std::shared_ptr<const hnstune_settings>;

class Store {
 public:
  explicit Store(const std::string& path) {
    hnstune_store* opened = nullptr;
    check(hnstune_open(path.c_str(), &opened));
    store_.reset(opened, hnstune_close);
  }

  // NOLINTNEXTLINE(modernize-use-nodiscard): the attribute needs C++17
  Settings lookup(cl_device_id device, const std::string& kernel, const std::string& size = "",
                  hnstune_scenario scenario = HNSTUNE_RESIDENT) const {
    const hnstune_settings* found = nullptr;
    check(hnstune_lookup(store_.get(), device, kernel.c_str(), size.c_str(), scenario, &found));
    return {found, hnstune_free};
  }

 private:
  static void check(hnstune_status status) {
    if (status != HNSTUNE_OK) throw std::runtime_error(hnstune_error());
  }

  std::shared_ptr<hnstune_store> store_;
};

}  // namespace hnstune
