// The forms and the pixels of images, with the codes that OpenCL has for them.
#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include "core/scalar.hpp"

namespace hnstune {

struct ChannelOrder {
  std::string_view name;  ///< as in OpenCL, without CL_
  uint32_t code;
  size_t channels;
};

/// Each number of channels has its usual order first.
inline constexpr std::array<ChannelOrder, 12> channel_orders{{{"R", 0x10b0, 1},
                                                              {"RG", 0x10b2, 2},
                                                              {"RGBA", 0x10b5, 4},
                                                              {"A", 0x10b1, 1},
                                                              {"INTENSITY", 0x10b8, 1},
                                                              {"LUMINANCE", 0x10b9, 1},
                                                              {"RA", 0x10b3, 2},
                                                              {"BGRA", 0x10b6, 4},
                                                              {"ARGB", 0x10b7, 4},
                                                              {"ABGR", 0x10c3, 4},
                                                              {"sRGBA", 0x10c1, 4},
                                                              {"sBGRA", 0x10c2, 4}}};

struct PixelFormat {
  ScalarType channel;
  size_t channels = 4;
  bool normalized = false;
  std::string unusual_order;  ///< the name of one of the `channel_orders`; empty for R, RG or RGBA

  bool operator==(const PixelFormat&) const = default;
  [[nodiscard]] const ChannelOrder& order() const {
    for (const ChannelOrder& known : channel_orders) {
      if (unusual_order.empty() ? known.channels == channels : known.name == unusual_order) return known;
    }
    return channel_orders[2];
  }
};

struct ImageType {
  std::string_view name;  ///< in OpenCL C
  uint32_t code;
  size_t axes;
  bool is_array = false;  ///< its last axis counts the layers

  /// What clGetImageInfo is asked for the size along an axis.
  [[nodiscard]] uint32_t size_query(size_t axis) const {
    constexpr uint32_t width = 0x1114, array_size = 0x1117;  // The height and the depth follow the width.
    return is_array && axis + 1 == axes ? array_size : width + axis;
  }
};

/// The usual ones come first, by their axes.
inline constexpr std::array<ImageType, 6> image_types{{{"image1d_t", 0x10f4, 1},
                                                       {"image2d_t", 0x10f1, 2},
                                                       {"image3d_t", 0x10f2, 3},
                                                       {"image1d_array_t", 0x10f5, 2, true},
                                                       {"image2d_array_t", 0x10f3, 3, true},
                                                       {"image1d_buffer_t", 0x10f6, 1}}};

/// Null for a buffer or a pipe.
inline const ImageType* image_type_of(uint32_t code) {
  const auto* found = std::ranges::find(image_types, code, &ImageType::code);
  return found != image_types.end() ? found : nullptr;
}

/// `Size` is a rule in a plan, and a number once that is worked out.
template <class Size>
struct Image {
  std::vector<Size> size;  ///< in pixels, along one to three axes
  PixelFormat format;
  std::string unusual_type;  ///< the name of one of the `image_types`, unless its axes tell it

  bool operator==(const Image&) const = default;
  [[nodiscard]] const ImageType& type() const {
    const auto* named = std::ranges::find(image_types, unusual_type, &ImageType::name);
    return named != image_types.end() ? *named : image_types.at(size.size() - 1);
  }
};

}  // namespace hnstune
