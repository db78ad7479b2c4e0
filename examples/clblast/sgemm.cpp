// Times CLBlast's Sgemm as shipped, and then with the parameters among the arguments: sgemm N [NAME=VALUE]...
#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_TARGET_OPENCL_VERSION 120
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#include <CL/opencl.hpp>
// It follows the version that is set above.
#include <clblast_c.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <random>

static void require(bool holds, const char* failure) {
  if (!holds) throw std::runtime_error(failure);
}

// The first GPU, or else the first device.
static cl::Device choose_device() {
  std::vector<cl::Platform> platforms;
  cl::Platform::get(&platforms);
  for (const cl_device_type type : {cl_device_type{CL_DEVICE_TYPE_GPU}, cl_device_type{CL_DEVICE_TYPE_ALL}}) {
    for (const cl::Platform& platform : platforms) {
      cl_device_id found = nullptr;
      if (clGetDeviceIDs(platform(), type, 1, &found, nullptr) == CL_SUCCESS) return cl::Device(found);
    }
  }
  throw std::runtime_error("there is no OpenCL device");
}

// CLBlast wants all sixteen. Other words are passed over.
static void override_parameters(const cl::Device& device, const std::vector<std::string>& words) {
  std::vector<const char*> names{"GEMMK", "KREG", "KWG", "KWI", "MDIMA", "MDIMC", "MWG", "NDIMB",
                                 "NDIMC", "NWG",  "SA",  "SB",  "STRM",  "STRN",  "VWM", "VWN"};
  std::vector<size_t> values;
  for (const std::string name : names) {
    const auto given = std::find_if(words.begin(), words.end(),
                                    [&](const std::string& word) { return word.rfind(name + '=', 0) == 0; });
    if (given == words.end()) throw std::runtime_error(name + " is not among the arguments");
    values.push_back(std::stoul(given->substr(name.size() + 1)));
  }
  require(CLBlastOverrideParameters(device(), "Xgemm", CLBlastPrecisionSingle, names.size(), names.data(),
                                    values.data()) == CLBlastSuccess,
          "CLBlast refuses the parameters");
}

struct Product {
  size_t n;
  cl::CommandQueue queue;
  std::vector<float> a, b;

  // Of whole calls by the host's clock, after one that compiles: the median. The result is checked.
  double seconds() {
    constexpr size_t calls = 21;
    const cl::Buffer left(queue, a.begin(), a.end(), true);
    const cl::Buffer right(queue, b.begin(), b.end(), true);
    std::vector<float> c(n * n);
    const cl::Buffer result(queue, c.begin(), c.end(), false);
    std::vector<double> times;
    for (size_t call = 0; call <= calls; ++call) {
      const auto start = std::chrono::steady_clock::now();
      require(CLBlastSgemm(CLBlastLayoutColMajor, CLBlastTransposeNo, CLBlastTransposeNo, n, n, n, 1, left(), 0, n,
                           right(), 0, n, 0, result(), 0, n, &queue(), nullptr) == CLBlastSuccess,
              "Sgemm fails");
      queue.finish();
      if (call > 0) times.push_back(std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
    }
    cl::copy(queue, result, c.begin(), c.end());
    check(c);
    std::sort(times.begin(), times.end());
    return times[calls / 2];
  }

  // One element of every row and column, against doubles.
  void check(const std::vector<float>& c) const {
    for (size_t row = 0; row < n; ++row) {
      const size_t column = row * 1000003 % n;
      double sum = 0;
      for (size_t k = 0; k < n; ++k) sum += double{a[k * n + row]} * b[column * n + k];
      require(std::abs(c[column * n + row] - sum) < 1e-6 * static_cast<double>(n), "the product is wrong");
    }
    std::printf("The product is right, and has the hash %zx.\n",
                std::hash<std::string>{}({reinterpret_cast<const char*>(c.data()), c.size() * sizeof(float)}));
  }
};

int main(int argc, char** argv) try {
  require(argc >= 2, "usage: sgemm N [NAME=VALUE]...");
  const size_t n = std::stoul(argv[1]);
  const cl::Device device = choose_device();
  Product product{n, cl::CommandQueue(cl::Context(device), device), std::vector<float>(n * n),
                  std::vector<float>(n * n)};
  std::mt19937 random;  // NOLINT(bugprone-random-generator-seed): every run is to have the same data
  for (std::vector<float>* matrix : {&product.a, &product.b})
    std::generate(matrix->begin(), matrix->end(), [&] { return std::uniform_real_distribution<float>(-1, 1)(random); });

  const double billions = 2e-9 * std::pow(n, 3);
  const double shipped = product.seconds();
  std::printf("As shipped: %.0f GFLOP/s\n", billions / shipped);
  if (argc == 2) return 0;
  override_parameters(device, {argv + 2, argv + argc});
  const double tuned = product.seconds();
  std::printf("Overridden: %.0f GFLOP/s, %.2f times as fast\n", billions / tuned, shipped / tuned);
} catch (const std::exception& error) {
  std::fprintf(stderr, "sgemm: %s\n", error.what());
  return 1;
}
