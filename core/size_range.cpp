#include "core/size_range.hpp"

#include "core/error.hpp"
#include "core/text.hpp"

namespace hnstune {
namespace {

std::vector<int64_t> numbers_in_range(std::string_view range) {
  const size_t dots = range.find("..");
  const size_t mark = std::min(range.find_first_of("xX*+", dots), range.size());
  const bool adds = mark < range.size() && range[mark] == '+';
  const auto number = [](std::string_view text) { return parse_number<int64_t>(trim(text)).value_or(0); };
  const int64_t first = number(range.substr(0, dots));
  const int64_t last = number(range.substr(dots + 2, mark - dots - 2));
  const int64_t step = mark < range.size() ? number(range.substr(mark + 1)) : 2;
  if (first < 1 || last < first || step < (adds ? 1 : 2)) {
    refuse("{} is no rising range of whole numbers, such as 1024..65536, which doubles, 1000..1000000x10 or 16..32+4.",
           excerpt(range));
  }
  std::vector<int64_t> numbers{first};
  while (numbers.back() <= (adds ? last - step : last / step)) {
    if (numbers.size() == most_sizes_in_a_range)
      refuse("The range {} has over {} sizes; take larger steps.", excerpt(range), most_sizes_in_a_range);
    numbers.push_back(adds ? numbers.back() + step : numbers.back() * step);
  }
  return numbers;
}

}  // namespace

std::vector<Shape> parse_size_range(const std::string& text) {
  std::vector<std::string> sizes;
  std::string fixed;
  for (const std::string_view piece : split(text, ",")) {
    const size_t value = piece.find('=') + 1;  // The start, where it has no name.
    if (piece.find("..", value) == std::string_view::npos) {
      fixed.append(piece) += ',';
      continue;
    }
    const std::vector<int64_t> numbers = numbers_in_range(trim(piece.substr(value)));
    if (!sizes.empty() && sizes.size() != numbers.size())
      refuse("The ranges in {} grow together, but one has {} sizes and another {}.", excerpt(text), sizes.size(),
             numbers.size());
    sizes.resize(numbers.size());
    for (size_t i = 0; i < sizes.size(); ++i) sizes[i] += fmt::format("{}{},", piece.substr(0, value), numbers[i]);
  }
  if (sizes.empty()) return {parse_shape(text)};
  std::vector<Shape> shapes;
  shapes.reserve(sizes.size());
  for (const std::string& size : sizes) shapes.push_back(parse_shape(std::string(trim(fixed + size, ","))));
  return shapes;
}

}  // namespace hnstune
