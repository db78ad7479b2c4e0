#include "spec/captured/recorded.hpp"

#include <bit>

#include "core/files.hpp"
#include "core/text.hpp"
#include "spec/words.hpp"

namespace hnstune::spec {
namespace {

/// Only divisors of the global size, since a kernel need not expect further items. Powers of two come first, and then
/// the others by how often two divides them.
std::set<size_t> sides_to_try(size_t global, size_t captured, bool may_grow) {
  constexpr size_t most_sides = 12;
  const size_t longest_side = may_grow ? 1024 : captured;
  std::vector<size_t> divisors;
  for (size_t side = 1; side <= longest_side; ++side) {
    if (global % side == 0) divisors.push_back(side);
  }
  std::ranges::sort(divisors, {},
                    [](size_t side) { return std::tuple(!std::has_single_bit(side), -std::countr_zero(side), side); });
  divisors.resize(std::min(divisors.size(), most_sides));
  divisors.push_back(captured);
  return {divisors.begin(), divisors.end()};
}

/// A larger work-group may overrun it, and no guard would tell.
bool has_fixed_local_memory(const capture::Record& record) {
  constexpr size_t padding = 16;  // that a driver may count for each argument, and once more
  size_t growing = padding;
  for (const capture::Passed& passed : record.arguments)
    growing += passed.as == capture::Passed::As::no_value ? passed.bytes + padding : 0;
  return record.local_bytes > growing;
}

Line parameter_line(const std::string& name, const Json& values, const Json& usual) {
  return {{"Name", name}, {"Values", Line(values)}, {"Default", Line(usual)}};
}

}  // namespace

RecordedLaunch::RecordedLaunch(std::filesystem::path folder)
    : folder_(std::move(folder)),
      record_(Json::parse(open_input(folder_ / capture::record_file))),
      source_(read_file(folder_ / capture::source_file, max_source_bytes)),
      constants_(record_.options, source_) {
  std::error_code no_headers;
  for (const auto& file : std::filesystem::recursive_directory_iterator(folder_ / capture::header_folder, no_headers)) {
    if (file.is_regular_file()) headers_ += read_file(file, max_source_bytes) + '\n';
  }
  constants_.take_from_source(headers_);
  std::filesystem::remove(folder_ / capture::record_file);
}

bool RecordedLaunch::keep_source() {
  const Constants plain(record_.options, source_);
  return std::exchange(constants_, plain).macros.size() != plain.macros.size();
}

Rule RecordedLaunch::required_side(const std::string& code, size_t axis) const try {
  const Outline outline(code, record_.kernel, {});
  const std::vector<Tokens> sides = outline.required_group();
  Rule rule;
  for (const std::string& token : axis < sides.size() ? sides[axis] : Tokens()) rule += token == "/" ? "//" : token;
  const Scope scope(Config(constants_.macros.begin(), constants_.macros.end()));
  return !Expression(rule).names().empty() && std::cmp_equal(scope.integer(rule), record_.local[axis]) ? rule : "";
} catch (const Error&) {
  return {};
}

RecordedLaunch::Geometry RecordedLaunch::geometry() const {
  const std::string code = without_comments(headers_ + source_);
  const bool driver_chose = record_.local.empty();
  const bool may_grow = driver_chose || !has_fixed_local_memory(record_);
  Geometry made;
  for (size_t axis = 0; axis < record_.global.size(); ++axis) {
    Rule side = record_.has_required_group ? required_side(code, axis) : "";
    if (side.empty()) {
      side = std::string("GROUP_") + "XYZ"[axis];
      while (mentions(code, side) || constants_.has(side)) side += '_';
      const size_t captured = driver_chose ? std::min<size_t>(axis, 1) : record_.local[axis];
      const auto sides =
          record_.has_required_group ? std::set{captured} : sides_to_try(record_.global[axis], captured, may_grow);
      made.parameters.push_back(parameter_line(side, sides, captured));
    }
    made.local.push_back(side);
    if (driver_chose && axis == 0) made.chooser = side;
    if (driver_chose && axis > 0) made.conditions.push_back(fmt::format("{} > 0 or {} == 1", made.chooser, side));
    if (!driver_chose && !record_.has_required_group) made.items += (axis > 0 ? " * " : "") + side;
  }
  return made;
}

Line RecordedLaunch::kernel_section(const Geometry& geometry, const CapturedArguments& arguments) const {
  Line kernel{{"Name", folder_.filename().string()},
              {"Language", "OpenCL"},
              {"KernelName", record_.kernel},
              {"KernelFile", capture::source_file}};
  std::vector<std::string> options = constants_.other_options;
  if (!headers_.empty()) options.push_back(std::string("-I ") + capture::header_folder);
  if (!options.empty()) kernel["CompilerOptions"] = options;
  kernel["GlobalSize"] = record_.global;
  if (std::ranges::any_of(record_.offset, [](size_t start) { return start > 0; }))
    kernel["GlobalOffset"] = record_.offset;
  Line launch = arguments.passed.is_null() ? Line::object() : Line{{"Arguments", arguments.passed}};
  if (geometry.chooser.empty()) {
    kernel["LocalSize"] = geometry.local;
    if (!launch.empty()) kernel["Launches"] = Line::array({launch});
  } else {
    kernel["Launches"] = Line::array(
        {{{"When", geometry.chooser + " == 0"}}, {{"When", geometry.chooser + " > 0"}, {"LocalSize", geometry.local}}});
    for (Line& step : kernel["Launches"]) step.update(launch);
  }
  kernel["Arguments"] = arguments.listed;
  kernel["ReferenceArguments"] = arguments.references;
  return kernel;
}

CapturedArguments RecordedLaunch::write(const std::string& file, const std::vector<Typed>& typed,
                                        const OutputGuess& guess) {
  const Geometry sizes = geometry();
  CapturedArguments arguments = captured_arguments(record_, typed, sizes.items, guess);
  Line space{{"TuningParameters", sizes.parameters}};
  for (const auto& [name, value] : constants_.macros)
    space["TuningParameters"].push_back(parameter_line(name, Json::array({value}), value));
  for (const Line& condition : sizes.conditions) space["Conditions"].push_back({{"Expression", condition}});

  // The last writing is undone first, since one file may take the name that another had.
  for (const auto& [first, now] : std::exchange(names_, {})) {
    if (first == now) {
      std::filesystem::remove(folder_ / now);
    } else {
      std::filesystem::rename(folder_ / now, folder_ / first);
    }
  }
  for (const auto& [first, wanted] : arguments.renamed)
    std::filesystem::rename(folder_ / first, folder_ / (names_[first] = wanted));
  for (const auto& [name, bytes] : arguments.written) write_file(folder_ / (names_[name] = name), bytes);
  write_file(folder_ / capture::source_file, constants_.source);
  write_file(folder_ / file,
             spec_text({{"ConfigurationSpace", space}, {"KernelSpecification", kernel_section(sizes, arguments)}}));
  return arguments;
}

}  // namespace hnstune::spec
