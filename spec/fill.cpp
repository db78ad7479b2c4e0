#include "spec/fill.hpp"

#include <cmath>
#include <cstring>
#include <set>

#include "core/files.hpp"
#include "core/parallel.hpp"
#include "formats/npy.hpp"
#include "spec/words.hpp"

namespace hnstune::spec {
namespace {

constexpr std::string_view data_prefix = "contents_of_argument_";

Bytes read_data(const Fill& fill, const std::filesystem::path& path, const Layout& layout, size_t size) {
  const std::string name = path.string();
  std::ifstream file = open_input(path);
  const ScalarType type = layout.type;
  Bytes bytes;
  if (path.extension() == ".npy") {
    const NpyHeader header = read_npy_header(file, name);
    if (header.type.bytes != type.bytes || (header.type.kind == 'f') != (type.kind == 'f')) {
      refuse("{}: {} holds {}, which is not the argument's type.", fill.where, name, header.description);
    }
    const std::string data = read_npy_data(file, header, name);
    bytes = Bytes(data.size());
    std::memcpy(bytes.data(), data.data(), data.size());
  } else {
    bytes = Bytes(std::filesystem::file_size(path));
    read_exactly(file, bytes.data(), bytes.size(), name);
  }
  const size_t unit = layout.is_struct() ? layout.bytes() : type.bytes;
  if (bytes.size() == 0 || (size != 0 && bytes.size() != size) || bytes.size() % unit != 0) {
    refuse("{}: expected {}{} bytes of data in {}, not {}.", fill.where, size == 0 ? "a multiple of " : "",
           std::max(size, unit), name, bytes.size());
  }
  return bytes;
}

/// A struct is the list of its numbers, and any other type has one item for each lane.
LazyList as_list(const DataScope::Contents& contents) {
  const Layout& layout = *contents.layout;
  const auto number = [bytes = contents.bytes, &layout](size_t position) {
    const Place place = layout.place(position);
    return place.type.value_at(&bytes[place.offset]);
  };
  if (!layout.is_struct() || !contents.is_list) return {layout.numbers_in(contents.bytes.size()), number};
  return {contents.bytes.size() / layout.bytes(), [number, count = layout.numbers()](size_t element) {
            std::vector<Value> numbers(count);
            for (size_t i = 0; i < count; ++i) numbers[i] = number(element * count + i);
            return make_list(std::move(numbers));
          }};
}

/// A scope as expressions take it. The first variable is the generator's i.
struct Variables {
  std::vector<std::string> names;
  std::vector<Value> values{0};
  DataAccess data;

  Variables(const DataScope& scope, const std::string& index_name) : names{index_name} {
    for (const auto& [name, value] : with(scope.config, {scope.sizes.begin(), scope.sizes.end()})) {
      names.push_back(name);
      values.push_back(value);
    }
    for (const DataScope::Contents& contents : scope.arguments) {
      const LazyList list = as_list(contents);
      const bool is_number = !contents.is_list && list.size == 1;
      if (!is_number) data.lists[names.size()] = list;
      names.push_back(data_variable(&contents - scope.arguments.data()));
      values.push_back(is_number ? list.at(0) : Value());
    }
  }
};

/// Draws one number of a fill, from `low` to `top`; for integers both ends are included.
class Distribution {
 public:
  Distribution(ScalarType type, const std::optional<Value>& low, const std::optional<Value>& top)
      : is_real_(type.kind == 'f'), real_low_(as_real(low.value_or(0))), real_top_(as_real(top.value_or(1))) {
    if (low && !(real_low_ <= real_top_)) refuse("the Range from {} to {} is empty", real_low_, real_top_);
    if (is_real_ || !top) return;
    if (low && !(type.holds(*low) && type.holds(*top) && (type.kind == 'i' || real_low_ >= 0)))
      refuse("the Range from {} to {} is not within {}", real_low_, real_top_, type.name());
    low_ = static_cast<uint64_t>(as_integer(low.value_or(0)));
    choices_ = static_cast<uint64_t>(as_integer(*top)) - low_ + 1;
  }

  Value operator()(Random& random) const {
    if (is_real_) return real_low_ + random.uniform() * (real_top_ - real_low_);
    return static_cast<int64_t>(low_ + (choices_ == 0 ? random.next() : random.below(choices_)));
  }

 private:
  bool is_real_;
  double real_low_, real_top_;
  uint64_t low_ = 0, choices_ = 0;  ///< zero for all
};

/// Each block has a random stream of its own, so the data does not depend on the number of cores.
constexpr size_t numbers_a_block = 1 << 16;

template <class Number>
void write_numbers(const Bytes& bytes, const Layout& layout, size_t begin, size_t end, const Number& number) {
  for (size_t i = begin; i < end; ++i) {
    const Place place = layout.place(i);
    place.type.write(number(i), &bytes[place.offset]);
  }
}

void generate(const Bytes& bytes, const Fill& fill, const Layout& layout, const Variables& all, uint64_t seed) {
  const size_t count = layout.numbers_in(bytes.size());
  const size_t itself = all.names.size() - 1;
  bool in_order = false;
  std::vector<Expression> generators;
  for (const Rule& rule : fill.values) {
    generators.push_back(Expression(rule, all.names).folded(all.values, all.data, {0, itself}));
    in_order = in_order || mentions(rule, all.names[itself]);
  }
  const size_t numbers_an_index = fill.by_element ? layout.numbers() : 1;
  parallel_blocks(count, in_order ? count : numbers_a_block, [&](size_t begin, size_t end) {
    Random random(seed, begin);
    const DataAccess data{all.data.lists, &random};
    std::vector<Value> values = all.values;
    write_numbers(bytes, layout, begin, end, [&](size_t i) {
      values[0] = static_cast<int64_t>(i / numbers_an_index);
      return generators[i % generators.size()].evaluate(values, data);
    });
  });
}

void draw_or_repeat(const Bytes& bytes, const Fill& fill, const Layout& layout, const Variables& all, uint64_t seed) {
  const auto value_of = [&](const Rule& rule) {
    return rule.empty() ? std::nullopt : std::optional(Expression(rule, all.names).evaluate(all.values, all.data));
  };
  std::vector<Value> constants;
  std::vector<Distribution> distributions;
  for (size_t i = 0; i < std::max({fill.values.size(), layout.slots.size(), size_t{1}}); ++i) {
    const auto given = value_of(fill.values.empty() ? "" : fill.values[i % fill.values.size()]);
    constants.push_back(given.value_or(0));
    if (fill.kind == Fill::Kind::random) distributions.emplace_back(layout.place(i).type, value_of(fill.low), given);
  }
  if (distributions.empty() && constants == std::vector<Value>{0}) return;
  parallel_blocks(layout.numbers_in(bytes.size()), numbers_a_block, [&](size_t begin, size_t end) {
    Random random(seed, begin);
    write_numbers(bytes, layout, begin, end, [&](size_t i) {
      const size_t turn = constants.size() == 1 ? 0 : i % constants.size();
      return distributions.empty() ? constants[turn] : distributions[turn](random);
    });
  });
}

}  // namespace

std::string data_variable(size_t position) { return fmt::format("{}{}", data_prefix, position); }

bool reads_data(const Rule& rule) { return rule.find(data_prefix) != Rule::npos; }

Value DataScope::evaluate(const Rule& rule, const std::string& where) const {
  const Variables all(*this, "");
  return located(where, [&] {
    return Expression(rule, all.names).folded(all.values, all.data, {}).evaluate(all.values, all.data);
  });
}

Bytes make_data(const Fill& fill, const Layout& layout, size_t size, DataScope scope, uint64_t seed) {
  const bool from_file = fill.kind == Fill::Kind::file;
  const Bytes bytes = from_file ? read_data(fill, require_file(fill, scope.sizes), layout, size) : Bytes(size);
  scope.arguments.push_back({bytes.span(), &layout, true});
  located(fill.where, [&] {
    if (fill.kind == Fill::Kind::generator) {
      generate(bytes, fill, layout, {scope, "i"}, seed ^ fill.seed);
    } else if (!from_file) {
      draw_or_repeat(bytes, fill, layout, {scope, ""}, seed ^ fill.seed);
    }
  });
  return fill.sorted ? sorted_elements(bytes.span(), layout) : bytes;
}

std::filesystem::path require_file(const Fill& fill, const Shape& sizes) {
  std::filesystem::path path = fill.folder / expand(fill.file, {sizes.begin(), sizes.end()});
  if (!std::filesystem::is_regular_file(path)) refuse("{}.DataSource: there is no file {}.", fill.where, path.string());
  return path;
}

std::vector<std::filesystem::path> data_files(const Fill& fill, const Shape& sizes) {
  // Names match if they are the same once each run of digits is one zero.
  const auto pattern_of = [](std::string name) {
    std::replace_if(
        name.begin(), name.end(), [](char c) { return c >= '0' && c <= '9'; }, '0');
    name.erase(std::unique(name.begin(), name.end(), [](char a, char b) { return a == '0' && b == '0'; }), name.end());
    return name;
  };
  std::set<std::filesystem::path> found{fill.folder.empty() ? "." : fill.folder};
  std::error_code absent;
  for (const std::filesystem::path& part : std::filesystem::path(fill.file)) {
    const std::string example = expand(part.string(), {sizes.begin(), sizes.end()});
    for (const std::filesystem::path& folder : std::exchange(found, {})) {
      if (example == part) {
        found.insert(folder / part);
        continue;
      }
      for (const auto& entry : std::filesystem::directory_iterator(folder, absent)) {
        if (pattern_of(entry.path().filename()) == pattern_of(example)) found.insert(entry);
      }
    }
  }
  std::erase_if(found, [&](const auto& path) { return !std::filesystem::is_regular_file(path, absent); });
  return {found.begin(), found.end()};
}

}  // namespace hnstune::spec
