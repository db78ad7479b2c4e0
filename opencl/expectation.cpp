#include "opencl/expectation.hpp"

#include <cmath>
#include <cstring>

#include "core/parallel.hpp"

namespace hnstune {
namespace {

/// Of the tolerance: what is left once the test's own rounding is allowed for.
constexpr double safe_share = 0.999;

template <class Real>
bool is_near(const std::byte* got, const Expectation& expectation, size_t begin, size_t end) {
  size_t far = 0;
  for (size_t at = begin; at < end; at += sizeof(Real)) {
    Real x = 0;
    Real y = 0;
    std::memcpy(&x, got + at, sizeof x);
    std::memcpy(&y, &expectation.bytes[at], sizeof y);
    const double size = std::max<double>(std::abs(y), expectation.least_size);
    far +=
        x == y || std::abs(double{x} - y) < safe_share * (expectation.absolute + expectation.relative * size) ? 0 : 1;
  }
  return far == 0;
}

bool meets_between(const std::byte* got, const Expectation& expectation, size_t begin, size_t end) {
  if (begin >= end) return true;
  if (expectation.float_bytes == 0) return std::memcmp(got + begin, &expectation.bytes[begin], end - begin) == 0;
  return (expectation.float_bytes == 4 ? is_near<float> : is_near<double>)(got, expectation, begin, end);
}

template <class Real>
void set_tolerance(cl::Kernel& kernel, cl_uint position, const Expectation& expectation) {
  for (const double part :
       {safe_share * expectation.absolute, safe_share * expectation.relative, expectation.least_size})
    kernel.setArg(position++, static_cast<Real>(part));
}

}  // namespace

bool meets_on_host(std::span<const std::byte> got, const Expectation& expectation) {
  constexpr size_t block = 1 << 20;
  std::atomic<bool> met = true;
  parallel_blocks(got.size(), block, [&](size_t begin, size_t end) {
    if (!meets_between(got.data(), expectation, begin, std::min(end, expectation.free_from)) ||
        !meets_between(got.data(), expectation, std::max(begin, expectation.free_to), end))
      met = false;
  });
  return met;
}

bool meets_on_device(Session& session, const cl::Memory& got, const cl::Memory& expected,
                     const Expectation& expectation) try {
  static const Source source{
#include "expectation.cl.inc"
  };
  constexpr int64_t items_a_unit = 1024;
  const size_t width = std::max<size_t>(expectation.float_bytes, 4);
  const size_t count = expectation.bytes.size() / width;
  if (expectation.bytes.size() % width != 0 || count > INT32_MAX) return false;

  cl::Kernel kernel = session.kernel(source, fmt::format("-DFLOAT_BYTES={}", expectation.float_bytes), "count_right");
  cl_uint right = 0;
  const cl::Buffer total(session.context(), CL_MEM_COPY_HOST_PTR, sizeof right, &right);
  kernel.setArg(0, sizeof(cl_mem), &got());
  kernel.setArg(1, sizeof(cl_mem), &expected());
  cl_uint position = 2;
  for (const size_t bytes : {expectation.bytes.size(), expectation.free_from, expectation.free_to})
    kernel.setArg(position++, static_cast<cl_uint>(bytes / width));
  width == 8 ? set_tolerance<double>(kernel, position, expectation)
             : set_tolerance<float>(kernel, position, expectation);
  kernel.setArg(position + 3, total);
  Launcher launcher{session.queue()};
  launcher.enqueue(kernel, {items_a_unit * session.info().compute_units}, {});
  launcher.queue.enqueueReadBuffer(total, CL_TRUE, 0, sizeof right, &right);
  return right == count;
} catch (const BuildFailure&) {
  return false;
}

}  // namespace hnstune
