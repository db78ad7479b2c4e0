// The peak rates of the matrix units that OpenCL C can reach.
#include <fmt/format.h>

#include <bit>

#include "core/scalar.hpp"
#include "probe/measure.hpp"

namespace hnstune {
namespace {

/// As in matrix.cl.
constexpr int64_t products_a_turn = 16, matrix_warp = 32;
/// The sums stay exact in single precision.
constexpr cl_uint most_matrix_turns = 1024;

struct Product {
  const char* type;
  const char* operands;  ///< their type in PTX
  int64_t depth;         ///< k
  ScalarType element;    ///< that holds an operand's numbers, or for bf16 is twice as long
  const char* sum;       ///< its type in PTX
};

constexpr std::array<Product, 5> products{{{"fp16", "f16", 16, {'f', 2}, "f32"},
                                           {"bf16", "bf16", 16, {'f', 4}, "f32"},
                                           {"tf32", "tf32", 8, {'f', 4}, "f32"},
                                           {"fp64", "f64", 8, {'f', 8}, "f64"},
                                           {"int8", "s8", 32, {'i', 1}, "s32"}}};

/// What the members of a warp that hold row `row` fill their operands with.
int64_t number_of_row(int64_t row) { return 1 + row % 3; }

cl::Kernel product_kernel(Session& session, const Product& product) {
  const std::string_view sum = product.sum;
  const bool doubles = sum == "f64";
  const std::string text = fmt::format(
      "#define INSTRUCTION \"m16n8k{0}.row.col.{1}.{2}.{2}.{1}\"\n#define OPERAND {3}\n#define OPERAND_IN \"{4}\"\n"
      "#define SUM {5}\n#define SUM_IN \"+{6}\"\n",
      product.depth, sum, product.operands, doubles ? "double" : "uint", doubles ? 'd' : 'r',
      doubles        ? "double"
      : sum == "f32" ? "float"
                     : "int",
      doubles        ? 'd'
      : sum == "f32" ? 'f'
                     : 'r');
  return session.kernel({text +
#include "matrix.cl.inc"
                        },
                        "", "multiply");
}

/// One register for each of eight rows.
std::vector<std::byte> operands_of(const Product& product) {
  const size_t bytes = std::max<size_t>(product.element.bytes, 4);
  std::vector<std::byte> registers(8 * bytes);
  for (size_t at = 0; at < registers.size(); at += product.element.bytes) {
    product.element.write(number_of_row(static_cast<int64_t>(at / bytes)), &registers[at]);
    // A bf16 is the upper half of a float, and two make a register.
    if (std::string_view(product.type) == "bf16") std::copy_n(&registers[at + 2], 2, &registers[at]);
  }
  return registers;
}

Benchmark multiplications(const Meter& meter, const Product& product, const cl::Kernel& kernel, Load load) {
  const cl::Buffer operands = meter.buffer_of(operands_of(product));
  const cl::Buffer totals = meter.buffer(4 * load.items);
  return {fmt::format("matrix_peaks.{}", product.type),
          load.total() / matrix_warp * static_cast<double>(products_a_turn * 2 * 16 * 8 * product.depth),
          [=, &meter](Launcher& l) { l.launch(kernel, {load.items}, {meter.group()}, operands, totals, load.turns); },
          [=, &meter] {
            int64_t item = 0;
            return std::ranges::all_of(meter.download(totals, load.items), [&](uint32_t total) {
              const int64_t member = item++ % matrix_warp, column = 2 * (member % 4);
              return total == products_a_turn * load.turns * product.depth * 2 * number_of_row(member / 4) *
                                  (number_of_row(column) + number_of_row(column + 1));
            });
          }};
}

}  // namespace

void measure_matrix(Meter& meter, Measured& measured) {
  for (const Product& product : products) {
    try {
      const cl::Kernel kernel = product_kernel(meter.session(), product);
      measured.matrix_peaks[product.type] = meter.rate(
          meter.grow_loop(most_matrix_turns, [&](Load load) { return multiplications(meter, product, kernel, load); }));
    } catch (const BuildFailure&) {
      if (measured.matrix_peaks.empty()) return;  // Every unit that has a later one has the first.
    }
  }
}

}  // namespace hnstune
