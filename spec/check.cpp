#include "spec/check.hpp"

#include <cmath>
#include <cstring>
#include <map>
#include <mutex>

#include "core/expression.hpp"
#include "core/parallel.hpp"
#include "core/text.hpp"
#include "opencl/expectation.hpp"

namespace hnstune::spec {
namespace {

double usual_threshold(ScalarType type) { return type.bytes == 8 ? 1e-10 : type.bytes == 4 ? 1e-4 : 1e-2; }

/// Exact for 64-bit integers too.
__int128_t whole_at(const std::byte* at, ScalarType type) {
  const int64_t bits = as_integer(type.value_at(at));
  return type.kind == 'i' ? __int128_t{bits} : __int128_t{static_cast<uint64_t>(bits)};
}

double difference(ScalarType type, const std::byte* a, const std::byte* b) {
  if (type.kind != 'f' && type.bytes == 8) return std::abs(static_cast<double>(whole_at(a, type) - whole_at(b, type)));
  const double x = type.read(a);
  const double y = type.read(b);
  return x == y ? 0 : std::abs(x - y);
}

/// Narrower integers may hold its pieces by chance.
bool is_poison(const std::byte* data, const Place& place) {
  const std::array<uint32_t, 3> poison{poison_word, poison_word, poison_word};
  return (place.type.bytes >= 4 || place.type.kind == 'f') &&
         std::memcmp(data + place.offset, reinterpret_cast<const char*>(poison.data()) + place.offset % 4,
                     place.type.bytes) == 0;
}

std::string number_text(const std::byte* at, ScalarType type) {
  if (type.kind != 'f') return fmt::format("{}", whole_at(at, type));
  return type.bytes == 8 ? fmt::format("{}", type.read(at)) : fmt::format("{}", static_cast<float>(type.read(at)));
}

/// What the usual tolerance of floats is measured by, where sums cancel: a median of the magnitudes of one slot.
double typical_size(std::span<const std::byte> expected, const Layout& layout, size_t slot) {
  // Zeros and sentinels say nothing of an output's terms. A median lets no huge value excuse the other elements. A mask
  // would sway that of all elements, and a few peaks on a flat ground that of the distinct ones, so the lower counts.
  constexpr double sentinel = 1e9;
  constexpr size_t sampled = 4099, enough = 64;
  const size_t slots = std::max<size_t>(layout.slots.size(), 1);
  const ScalarType type = layout.place(slot).type;
  const size_t count = type.kind == 'f' ? layout.numbers_in(expected.size()) / slots : 0;
  std::map<double, size_t> tally;
  size_t total = 0;
  for (const size_t stride : {count / sampled | 1, size_t{1}}) {
    if (tally.size() >= enough) break;
    for (size_t i = 0; i < count && tally.size() < 2 * sampled; i += stride) {
      const double size = std::abs(type.read(&expected[layout.place(i * slots + slot).offset]));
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

/// To two digits, and never less, so that it can be typed into the spec.
std::string rounded_up(double amount) {
  const double unit = std::pow(10, std::floor(std::log10(amount)) - 1);
  const double digits = std::ceil(amount / unit);
  const std::string text = fmt::format("{:.3g}", digits * unit);
  return parse_number<double>(text) >= amount ? text : fmt::format("{:.3g}", (digits + 1) * unit);
}

/// The total of one lane or slot over all elements.
struct Total {
  long double real = 0, squares = 0;
  __int128_t whole = 0;
};

Total total_of(std::span<const std::byte> data, const Layout& layout, size_t column) {
  Total total;
  for (size_t i = column; i < layout.numbers_in(data.size()); i += layout.numbers()) {
    const Place place = layout.place(i);
    const long double value = place.type.read(&data[place.offset]);
    total.real += value;
    total.squares += value * value;
    if (place.type.kind != 'f') total.whole += whole_at(&data[place.offset], place.type);
  }
  return total;
}

}  // namespace

struct Expected::Differences {
  size_t first_wrong = SIZE_MAX, wrong = 0;
  double sum = 0, absolute = 0, relative = 0;  ///< the last two are the largest

  void add(double error, double expected) {
    if (std::isnan(error)) error = INFINITY;
    sum += error;
    absolute = std::max(absolute, error);
    relative = std::max(relative, std::isinf(error) ? error : error / std::abs(expected));
  }

  void add(const Differences& more) {
    *this = {std::min(first_wrong, more.first_wrong), wrong + more.wrong, sum + more.sum,
             std::max(absolute, more.absolute), std::max(relative, more.relative)};
  }

  [[nodiscard]] std::string remedy(const Tolerance& tolerance) const {
    if (std::isinf(absolute)) return "no tolerance would have passed";
    if (tolerance.method == Tolerance::Method::summed)
      return fmt::format("a ValidationThreshold of {} would have passed", rounded_up(sum));
    return fmt::format("a tolerance of Absolute {}{} would have passed", rounded_up(absolute),
                       std::isinf(relative) ? "" : " or Relative " + rounded_up(relative));
  }
};

Expected::Expected(std::string name, Access access, const Layout& layout, const Check& check,
                   std::span<const std::byte> data)
    : name_(std::move(name)), access_(access), layout_(&layout), check_(&check) {
  if (check.compare == Check::Compare::unordered) {
    data_ = sorted_elements(data, layout);
  } else {
    data_ = Bytes(data.size());
    copy_bytes(data_.data(), data.data(), data.size());
  }
  for (size_t slot = 0; slot < std::max<size_t>(layout.slots.size(), 1); ++slot)
    least_sizes_.push_back(typical_size(data, layout, slot) / 10);
}

double Expected::allowed(ScalarType type, double expected, double scale) const {
  const Tolerance& tolerance = check_->tolerance;
  if (tolerance.method != Tolerance::Method::usual) return tolerance.absolute + tolerance.relative * std::abs(expected);
  return type.kind == 'f' ? usual_threshold(type) * std::max(std::abs(expected), scale) : 0;
}

std::optional<Expectation> Expected::expectation() const {
  const ScalarType type = layout_->type;
  if (layout_->is_struct() || check_->compare == Check::Compare::sum || (type.kind == 'f' && type.bytes < 4))
    return std::nullopt;
  if (type.kind != 'f') return Expectation{data()};
  const Tolerance& tolerance = check_->tolerance;
  switch (tolerance.method) {
    case Tolerance::Method::usual: return Expectation{data(), type.bytes, 0, usual_threshold(type), least_sizes_[0]};
    case Tolerance::Method::mixed: return Expectation{data(), type.bytes, tolerance.absolute, tolerance.relative};
    default: return Expectation{data(), type.bytes};
  }
}

std::optional<std::string> Expected::fault_in(std::span<const std::byte> got) const {
  const bool by_sum = check_->compare == Check::Compare::sum;
  if (!by_sum && got.size() != data_.size()) {
    return fmt::format("the Count of {} is {}, not {}", name_, got.size() / layout_->bytes(),
                       data_.size() / layout_->bytes());
  }
  const auto fault = by_sum ? compare_sums(got)
                     : check_->compare == Check::Compare::unordered
                         ? compare_numbers(sorted_elements(got, *layout_).span())
                         : compare_numbers(got);
  const auto unwritten = fault || (by_sum && check_->equal_nan) ? find_poison(got) : std::nullopt;
  return unwritten ? unwritten : fault;
}

std::optional<std::string> Expected::compare_numbers(std::span<const std::byte> got) const {
  if (const auto quick = expectation(); quick && meets_on_host(got, *quick)) return std::nullopt;
  const bool summed = check_->tolerance.method == Tolerance::Method::summed;
  const size_t count = layout_->numbers_in(got.size());
  Differences all;
  std::mutex adding;
  parallel_blocks(count, summed ? count + 1 : 1 << 16, [&](size_t begin, size_t end) {
    Differences own;
    for (size_t i = begin; i < end; ++i) {
      const Place place = layout_->place(i);
      const ScalarType type = place.type;
      const double error = difference(type, &got[place.offset], &data_[place.offset]);
      if (error == 0) continue;
      const double expected = type.read(&data_[place.offset]);
      if (check_->equal_nan && std::isnan(expected) && std::isnan(type.read(&got[place.offset])) &&
          !is_poison(got.data(), place))
        continue;
      own.add(error, expected);
      const double most = allowed(type, expected, least_sizes_[i % least_sizes_.size()]);
      if (std::isfinite(error) && (summed ? own.sum : error) <= most) continue;
      own.first_wrong = std::min(own.first_wrong, i);
      ++own.wrong;
    }
    const std::lock_guard lock(adding);
    all.add(own);
  });
  if (all.wrong == 0) return std::nullopt;
  const Place place = layout_->place(all.first_wrong);
  const bool both_nan =
      std::isnan(place.type.read(&got[place.offset])) && std::isnan(place.type.read(&data_[place.offset]));
  const std::string where =
      fmt::format(fmt::runtime(check_->compare == Check::Compare::unordered ? "sorted({}){}" : "{}{}"), name_,
                  layout_->subscript(all.first_wrong));
  if (both_nan) return where + R"( is nan, which passes only with "Check": {"EqualNaN": true})";
  return fmt::format("{} is {}, not {} ({} of {} differ; {})", where, number_text(&got[place.offset], place.type),
                     number_text(&data_[place.offset], place.type), all.wrong, count, all.remedy(check_->tolerance));
}

std::optional<std::string> Expected::compare_sums(std::span<const std::byte> got) const {
  for (size_t column = 0; column < layout_->numbers(); ++column) {
    const ScalarType type = layout_->place(column).type;
    const Total found = total_of(got, *layout_, column);
    const Total wanted = total_of(data(), *layout_, column);
    const auto expected = static_cast<double>(wanted.real);
    // Partial sums in the kernel's own integers may have wrapped around at different points.
    const __int128_t apart = found.whole - wanted.whole;
    const bool same = type.kind == 'f' ? found.real == wanted.real ||
                                             (check_->equal_nan && std::isnan(found.real) && std::isnan(expected))
                                       : apart % (__int128_t{1} << std::max<size_t>(8 * type.bytes, 32)) == 0;
    const double error =
        std::abs(type.kind == 'f' ? static_cast<double>(found.real - wanted.real) : static_cast<double>(apart));
    const auto scale = static_cast<double>(std::sqrt(wanted.squares));
    if (same || (std::isfinite(error) && error <= allowed(type, expected, scale))) continue;
    Differences differences;
    differences.add(error, expected);
    const auto text_of = [&](const Total& total) {
      return type.kind == 'f' ? fmt::format("{:.{}g}", static_cast<double>(total.real), 2 * type.bytes + 1)
                              : fmt::format("{}", total.whole);
    };
    const std::string part = layout_->is_struct() ? layout_->slots[column].path
                             : layout_->lanes > 1 ? fmt::format(".s{:x}", column)
                                                  : "";
    return fmt::format("the sum of {}{} is {}, not {} ({})", name_, part, text_of(found), text_of(wanted),
                       differences.remedy(check_->tolerance));
  }
  return std::nullopt;
}

std::optional<std::string> Expected::find_poison(std::span<const std::byte> got) const {
  const auto first = parallel_find(layout_->numbers_in(got.size()),
                                   [&](size_t i) { return is_poison(got.data(), layout_->place(i)); });
  if (!first) return std::nullopt;
  return name_ + layout_->subscript(*first) +
         (access_ == Access::write_only
              ? " was not written, or came from scratch that was not (if the kernel is meant to read that vector, or "
                "to write only a part, it must be ReadWrite, or have a Count in its Check)"
              : " came from scratch or a WriteOnly vector, at a place that was not written");
}

std::string describe(const Check& check, const Layout& layout) {
  const Tolerance& tolerance = check.tolerance;
  std::string text = std::array{"", "by its sum, ", "in any order, ", ""}.at(static_cast<size_t>(check.compare));
  if (!check.count.empty()) text = "a leading part, " + text;
  if (tolerance.method == Tolerance::Method::summed)
    return text + fmt::format("differences summing to {} at most", tolerance.absolute);
  if (tolerance.method == Tolerance::Method::usual) {
    const auto real =
        std::find_if(layout.slots.begin(), layout.slots.end(), [](const Slot& s) { return s.type.kind == 'f'; });
    const ScalarType type = real != layout.slots.end() ? real->type : layout.type;
    return text + (type.kind == 'f' ? fmt::format("within a relative {}", usual_threshold(type)) : "exactly");
  }
  if (tolerance.relative == 0) return text + fmt::format("within {:g}", tolerance.absolute);
  return text + fmt::format("within {}a relative {:g}",
                            tolerance.absolute > 0 ? fmt::format("{:g} plus ", tolerance.absolute) : "",
                            tolerance.relative);
}

}  // namespace hnstune::spec
