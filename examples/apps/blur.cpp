// Blurs an image with the tuned kernel, and with other taps than it was tuned with.
#include <array>

#include "common.hpp"

constexpr int width = 333, height = 200, channels = 4, radius = 3;

struct Filter {
  std::array<cl_float, 2 * radius + 1> taps;
  cl_float gain;
};

static float blur_on_host(const std::vector<cl_uchar>& pixels, const Filter& filter, int at) {
  float sum = 0;
  for (int down = -radius; down <= radius; ++down) {
    for (int across = -radius; across <= radius; ++across) {
      const int x = std::clamp(at / channels % width + across, 0, width - 1);
      const int y = std::clamp(at / channels / width + down, 0, height - 1);
      const float pixel = pixels[(y * width + x) * channels + at % channels];
      sum += filter.taps[across + radius] * filter.taps[down + radius] * pixel;
    }
  }
  return filter.gain * sum;
}

static bool is_right(const Example& example) {
  std::vector<cl_uchar> pixels = random_numbers<cl_uchar>(size_t{width} * height * channels, 0, 256);
  const cl::ImageFormat format(CL_RGBA, CL_UNORM_INT8);
  const cl::Image2D image(example.context, CL_MEM_COPY_HOST_PTR, format, width, height, 0, pixels.data());
  const cl::Image2D blurred(example.context, CL_MEM_WRITE_ONLY, format, width, height);
  const Filter filter{{1, 2, 3, 4, 3, 2, 1}, 1.0F / 256};

  const hnstune::Settings tuned = example.store.lookup(example.device(), "blur", "width=333,height=200");
  hnstune::Run run(tuned, example.queue(), {example.source});
  run.set("image", image).set("filter", filter).set("blurred", blurred).enqueue();

  std::vector<cl_uchar> result(pixels.size());
  example.queue.enqueueReadImage(blurred, CL_TRUE, {0, 0, 0}, {width, height, 1}, 0, 0, result.data());
  for (int at = 0; at < width * height * channels; ++at) {
    if (std::abs(static_cast<float>(result[at]) - blur_on_host(pixels, filter, at)) > 1) return false;
  }
  return true;
}

int main(int argc, char** argv) { return run_example(argc, argv, is_right); }
