// Times the C API's lookups, for lookups.py: lookup_timer STORE KERNEL < SIZES
// Prints the seconds of the opening, and then for each line of SIZES those of a lookup and of its repeat, and the
// match. With -DSTANDALONE it times those of hnstune_tuned.h.
#define CL_TARGET_OPENCL_VERSION 120
#ifdef STANDALONE
#include <hnstune_tuned.h>
#else
#include <hnstune/hnstune.hpp>
#endif

#include <chrono>
#include <iostream>
#include <string>
#include <vector>

namespace {

template <class Work>
double seconds_of(const Work& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

struct Timing {
  std::string size;
  double first = 0, repeat = 0;
  int match = -1;
};

}  // namespace

int main(int argc, char** argv) {
  cl_platform_id platform = nullptr;
  cl_device_id device = nullptr;
  clGetPlatformIDs(1, &platform, nullptr);
  if (argc != 3 || clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr) != CL_SUCCESS) return 3;
  std::vector<Timing> timings;
  for (std::string size; std::getline(std::cin, size);) timings.push_back({size});

#ifdef STANDALONE
  std::cout << "0\n";
  const auto match_of = [&](const std::string& size) {
    const hnstune_tuned_settings* settings = nullptr;
    hnstune_tuned_lookup(device, argv[2], size.c_str(), HNSTUNE_TUNED_RESIDENT, &settings);
    const int match = settings != nullptr ? settings->match : -1;
    hnstune_tuned_free(settings);
    return match;
  };
#else
  hnstune_store* store = nullptr;
  std::cout << seconds_of([&] { hnstune::Failure::check(hnstune_open(argv[1], &store)); }) << '\n';
  const auto match_of = [&](const std::string& size) {
    const hnstune_settings* settings = nullptr;
    hnstune_lookup(store, device, argv[2], size.c_str(), HNSTUNE_RESIDENT, &settings);
    const int match = settings != nullptr ? settings->match : -1;
    hnstune_free(settings);
    return match;
  };
#endif
  const auto look_up = [&](Timing& timing) { return seconds_of([&] { timing.match = match_of(timing.size); }); };
  // The repeats come after all other sizes, when the processor's caches have moved on.
  for (Timing& timing : timings) timing.first = look_up(timing);
  for (Timing& timing : timings) timing.repeat = look_up(timing);
  for (const Timing& timing : timings) std::cout << timing.first << ' ' << timing.repeat << ' ' << timing.match << '\n';
}
