#include "spec/data.hpp"

#include <cmath>
#include <cstring>
#include <map>

#include "core/expression.hpp"
#include "core/files.hpp"
#include "core/parallel.hpp"
#include "formats/npy.hpp"
#include "opencl/part.hpp"

namespace hnstune::spec {
namespace {

Bytes read_data(const Fill& fill, ScalarType type, size_t size) {
  std::ifstream file = open_input(fill.file);
  const std::string name = fill.file.string();
  std::string data;
  if (fill.file.extension() == ".npy") {
    const NpyHeader header = read_npy_header(file, name);
    if (header.type.bytes != type.bytes || (header.type.kind == 'f') != (type.kind == 'f')) {
      refuse("{}: {} holds {}, which is not the argument's type.", fill.where, name, header.description);
    }
    data = read_npy_data(file, header, name);
  } else {
    data.resize(std::filesystem::file_size(fill.file));
    read_exactly(file, data.data(), data.size(), name);
  }
  if (data.empty() || (size != 0 && data.size() != size) || data.size() % type.bytes != 0) {
    refuse("{}: expected {} bytes of data in {}, not {}.", fill.where, std::max(size, type.bytes), name, data.size());
  }
  Bytes bytes(data.size());
  std::memcpy(bytes.data(), data.data(), data.size());
  return bytes;
}

std::pair<std::vector<std::string>, std::vector<Value>> unzip(const Config& values) {
  std::pair<std::vector<std::string>, std::vector<Value>> lists;
  for (const auto& [name, value] : values) {
    lists.first.push_back(name);
    lists.second.push_back(value);
  }
  return lists;
}

double usual_threshold(ScalarType type) { return type.bytes == 8 ? 1e-10 : type.bytes == 4 ? 1e-4 : 1e-2; }

/// Exact for 64-bit integers too.
double difference(ScalarType type, const std::byte* a, const std::byte* b) {
  if (type.kind == 'f' || type.bytes < 8) {
    const double x = type.read(a);
    const double y = type.read(b);
    return x == y ? 0 : std::abs(x - y);
  }
  std::array<uint64_t, 2> words{};
  std::memcpy(words.data(), a, 8);
  std::memcpy(&words[1], b, 8);
  for (uint64_t& word : words) word ^= type.kind == 'i' ? uint64_t{1} << 63 : 0;
  return static_cast<double>(std::max(words[0], words[1]) - std::min(words[0], words[1]));
}

bool is_poison(const std::byte* element, ScalarType type) {
  const uint64_t poison = uint64_t{poison_word} << 32 | poison_word;
  return type.bytes >= 4 && std::memcmp(element, &poison, type.bytes) == 0;
}

std::string unwritten_text(const Argument& argument, size_t index) {
  return fmt::format(
      "{}[{}] was not written (if the kernel is meant to read that vector, or to write only a part, it must be "
      "ReadWrite)",
      argument.name, index);
}

}  // namespace

Value evaluate_rule(const Rule& rule, const Config& values, const std::string& where) {
  const auto lists = unzip(values);
  return located(where, [&] { return Expression(rule, lists.first).evaluate(lists.second); });
}

Bytes make_data(const Fill& fill, ScalarType type, size_t size, const Config& values, uint64_t seed) {
  if (fill.kind == Fill::Kind::file) return read_data(fill, type, size);
  Bytes bytes(size);
  auto lists = unzip(values);
  lists.first.insert(lists.first.begin(), fill.kind == Fill::Kind::generator ? "i" : "");
  lists.second.insert(lists.second.begin(), 0);
  located(fill.where, [&] {
    const Expression expression(!fill.value.empty()                                   ? fill.value
                                : fill.kind == Fill::Kind::random && type.kind == 'f' ? "1"
                                                                                      : "0",
                                lists.first);
    parallel_blocks(size / type.bytes, 1 << 16, [&](size_t begin, size_t end) {
      Random random(seed ^ fill.seed, begin);
      std::vector<Value> variables = lists.second;
      Value given = fill.kind == Fill::Kind::generator ? Value{} : expression.evaluate(variables);
      const auto element = [&](size_t i) -> Value {
        if (fill.kind == Fill::Kind::constant) return given;
        if (fill.kind == Fill::Kind::generator) {
          variables[0] = static_cast<int64_t>(i);
          return expression.evaluate(variables);
        }
        if (type.kind == 'f') return random.uniform() * as_real(given);
        const uint64_t bound = fill.value.empty() ? 0 : static_cast<uint64_t>(as_integer(given)) + 1;
        return static_cast<int64_t>(bound == 0 ? random.next() : random.below(bound));
      };
      for (size_t i = begin; i < end; ++i) type.write(element(i), &bytes[i * type.bytes]);
    });
  });
  return bytes;
}

double typical_size(const Bytes& expected, ScalarType type) {
  // Zeros and sentinels say nothing of an output's terms. A median lets no huge value excuse the other elements. A mask
  // would sway that of all elements, and a few peaks on a flat ground that of the distinct ones, so the lower counts.
  constexpr double sentinel = 1e9;
  constexpr size_t sampled = 4099, enough = 64;
  const size_t count = type.kind == 'f' ? expected.size() / type.bytes : 0;
  std::map<double, size_t> tally;
  size_t total = 0;
  for (const size_t stride : {count / sampled | 1, size_t{1}}) {
    if (tally.size() >= enough) break;
    for (size_t i = 0; i < count && tally.size() < 2 * sampled; i += stride) {
      const double size = std::abs(type.read(&expected[i * type.bytes]));
      if (!(size > 0 && size < sentinel)) continue;
      ++tally[size];
      ++total;
    }
  }
  size_t distinct = 0;
  size_t elements = 0;
  for (const auto& [size, times] : tally) {
    if (2 * ++distinct >= tally.size() || 2 * (elements += times) >= total) return size;
  }
  return 0;
}

std::optional<std::string> find_unwritten(const Argument& argument, const Bytes& output) {
  for (size_t at = 0; at < output.size(); at += argument.type.bytes) {
    if (is_poison(&output[at], argument.type)) return unwritten_text(argument, at / argument.type.bytes);
  }
  return std::nullopt;
}

std::optional<std::string> compare(const Argument& argument, const Bytes& got, const Bytes& expected, double typical) {
  using Method = Tolerance::Method;
  const ScalarType type = argument.type;
  const Method method = argument.tolerance.method;
  const double threshold = argument.tolerance.threshold;
  const size_t count = got.size() / type.bytes;
  std::atomic<size_t> wrong = count;
  parallel_blocks(count, method == Method::summed ? count : 1 << 16, [&](size_t begin, size_t end) {
    double sum = 0;
    for (size_t i = begin; i < end && i < wrong; ++i) {
      const double error = difference(type, &got[i * type.bytes], &expected[i * type.bytes]);
      if (error == 0) continue;
      const double size = std::abs(type.read(&expected[i * type.bytes]));
      sum += error;
      const double allowed = method == Method::relative ? threshold * size
                             : method != Method::usual  ? threshold
                             : type.kind == 'f'         ? usual_threshold(type) * std::max(size, typical / 10)
                                                        : 0;
      if (!std::isfinite(error) || (method == Method::summed ? sum : error) > allowed) wrong = i;
    }
  });
  const size_t i = wrong;
  if (i == count) return std::nullopt;
  if (is_poison(&got[i * type.bytes], type)) return unwritten_text(argument, i);
  return fmt::format("{}[{}] is {}, not {}", argument.name, i, type.read(&got[i * type.bytes]),
                     type.read(&expected[i * type.bytes]));
}

std::string describe(const Tolerance& tolerance, ScalarType type) {
  switch (tolerance.method) {
    case Tolerance::Method::summed: return fmt::format("differences summing to {} at most", tolerance.threshold);
    case Tolerance::Method::absolute: return fmt::format("within {}", tolerance.threshold);
    case Tolerance::Method::relative: return fmt::format("within a relative {}", tolerance.threshold);
    default: return type.kind == 'f' ? fmt::format("within a relative {}", usual_threshold(type)) : "exactly";
  }
}

}  // namespace hnstune::spec
