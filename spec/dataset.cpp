#include "spec/dataset.hpp"

#include <fmt/ranges.h>

#include <cmath>
#include <set>

#include "core/files.hpp"
#include "core/parallel.hpp"
#include "opencl/errors.hpp"

namespace hnstune::spec {
namespace {

/// What the guard zones add to a buffer.
constexpr int64_t guard_room = 128 << 10;

/// A reference that is given as plain data holds for one set of inputs only.
bool fixes_the_inputs(const Argument& argument) {
  return argument.reference &&
         std::none_of(argument.reference->values.begin(), argument.reference->values.end(), reads_data);
}

std::string weakness(const Argument& argument, std::span<const std::byte> source, const Expected& wanted) {
  const std::span<const std::byte> expected = wanted.data();
  const bool by_sum = argument.check.compare == Check::Compare::sum;
  const size_t count = argument.layout.numbers_in(expected.size());
  const auto value = [&](size_t i) {
    const Place place = argument.layout.place(i);
    return place.type.read(&expected[place.offset]);
  };
  if (count == 0) return "is empty, so a kernel that finds nothing passes; give other inputs.";
  if (by_sum && parallel_find(count, [&](size_t i) { return std::isnan(value(i)); }))
    return "sums to NaN, which hides every other element; give other inputs.";
  if (argument.access == Access::read_write && !source.empty() &&
      !wanted.fault_in(by_sum ? source : source.first(std::min(source.size(), expected.size()))))
    return "is what it held before the run, within its tolerance, so a kernel that does nothing passes; give other "
           "inputs or less tolerance, or mark it ReadOnly.";
  if (const auto first = parallel_find(count, [&](size_t i) { return std::isinf(value(i)); })) {
    size_t infinite = 0;
    for (size_t i = *first; i < count; ++i) infinite += std::isinf(value(i)) ? 1 : 0;
    return fmt::format("is infinite in {} of {} elements, where a wrong sum passes too; give smaller inputs.", infinite,
                       count);
  }
  if (count > 1 && !parallel_find(count, [&](size_t i) { return std::abs(value(i)) > 0; }))
    return fmt::format("is all zeros{}, which most wrong kernels give too; give other inputs.",
                       argument.check.equal_nan ? " or NaN" : "");
  return {};
}

Check check_of(const Argument& argument, const DataScope& sizes) {
  const auto amount = [&](const Rule& rule, const char* key) {
    const std::string where = argument.where + ".Check." + key;
    const Value value = sizes.evaluate(rule, where);
    const double number = located(where, [&] { return as_real(value); });
    if (!std::isfinite(number) || number < 0) refuse("{}: expected a finite number from 0, not {}.", where, number);
    return number;
  };
  Check check = argument.check;
  if (!check.absolute.empty()) check.tolerance.absolute = amount(check.absolute, "Absolute");
  if (!check.relative.empty()) check.tolerance.relative = amount(check.relative, "Relative");
  return check;
}

/// Zero for no rule.
size_t bytes_of(const Argument& argument, const Rule& size, const DataScope& scope, const DeviceInfo& device) {
  if (size.empty()) return 0;
  const Value amount = scope.evaluate(size, argument.where + ".Size");
  const int64_t count = located(argument.where + ".Size", [&] { return as_integer(amount); });
  if (count < 1 || static_cast<size_t>(count) > (device.max_allocation - guard_room) / argument.layout.bytes()) {
    refuse("{}.Size: expected from 1 element to the device's {} bytes, not {} elements.", argument.where,
           device.max_allocation, count);
  }
  return count * argument.layout.bytes();
}

}  // namespace

void require_room(const Spec& spec, const DeviceInfo& device, const Shape& shape) {
  size_t total = 0;
  for (const Argument& argument : spec.arguments) {
    if (!argument.is_memory() || argument.size_varies || reads_data(argument.size)) continue;
    total += bytes_of(argument, argument.size, {spec.document.defaults, shape}, device);
    if (total <= static_cast<size_t>(device.global_bytes)) continue;
    refuse("{}.Size: the vectors up to here take {} bytes, and the device has {}; give a smaller size.", argument.where,
           total, device.global_bytes);
  }
}

Dataset::Dataset(const Spec& spec, const DeviceInfo& device, Shape shape, uint64_t seed)
    : arguments_(spec.arguments),
      device_(device),
      config_(spec.document.defaults),
      shape_(std::move(shape)),
      seed_(std::any_of(arguments_.begin(), arguments_.end(), fixes_the_inputs) ? 0 : seed),
      data_(arguments_.size()) {
  require_room(spec, device, shape_);
  for (size_t i = 0; i < data_.size(); ++i) {
    const Argument& argument = arguments_[i];
    const bool is_spelt_out = argument.has_rule() && argument.layout.numbers() == 1;
    const bool holds_data = argument.memory == Argument::Memory::scalar ? !is_spelt_out : argument.is_memory();
    if (holds_data && argument.access != Access::scratch && (!argument.size_varies || argument.reference))
      make_source(i);
  }
  make_references();
}

DataScope Dataset::scope(size_t count, const std::vector<Bytes>& written) const {
  DataScope all{config_, shape_};
  for (size_t i = 0; i < count; ++i) {
    const Bytes& bytes = i < written.size() && written[i].size() > 0 ? written[i] : data_[i].source;
    all.arguments.push_back({bytes.span(), &arguments_[i].layout, arguments_[i].is_memory()});
  }
  return all;
}

DataScope Dataset::results() const {
  std::vector<Bytes> written;
  written.reserve(data_.size());
  for (const Data& data : data_) written.push_back(data.result);
  return scope(data_.size(), written);
}

Bytes Dataset::make(size_t position, const Fill& fill, size_t bytes, DataScope scope) const {
  return make_data(fill, arguments_[position].layout, bytes, std::move(scope), Random(seed_, position).next());
}

void Dataset::make_source(size_t position) {
  const Argument& argument = arguments_[position];
  Data& data = data_[position];
  const size_t bytes =
      argument.is_memory() ? bytes_of(argument, argument.size, scope(position), device_) : argument.layout.bytes();
  if (argument.is_memory() && bytes > 0 && bytes == data.source.size()) return;
  data.source = make(position, argument.fill, bytes, scope(position));
  if (argument.access != Access::read_only) data.result = Bytes(data.source.size());
}

void Dataset::make_references() {
  const DataScope inputs = scope(data_.size());
  std::vector<Bytes> given(data_.size());
  for (size_t i = 0; i < data_.size(); ++i) {
    const Argument& argument = arguments_[i];
    data_[i].check = check_of(argument, inputs);
    if (!argument.reference) continue;
    const size_t bytes = argument.reference_size ? bytes_of(argument, *argument.reference_size, inputs, device_)
                                                 : data_[i].source.size();
    given[i] = make(i, *argument.reference, bytes, inputs);
  }
  const DataScope outputs = scope(data_.size(), given);
  for (size_t i = 0; i < data_.size(); ++i) {
    const Argument& argument = arguments_[i];
    if (!argument.checked || !argument.reference) continue;
    // The terms of a sum are not its partial results, unless an output counts both.
    const bool is_whole = argument.check.compare == Check::Compare::sum && !reads_data(argument.check.count);
    const auto part =
        is_whole ? given[i].span() : located(argument.reference->where, [&] { return counted(i, outputs); });
    data_[i].expected.emplace(argument.name, argument.access, argument.layout, data_[i].check, part);
  }
}

std::span<const std::byte> Dataset::counted(size_t position, const DataScope& scope) const {
  const Argument& argument = arguments_[position];
  const std::span<const std::byte> all = scope.arguments[position].bytes;
  if (argument.check.count.empty()) return all;
  const int64_t count = as_integer(scope.evaluate(argument.check.count, argument.where + ".Check.Count"));
  const auto room = static_cast<int64_t>(all.size() / argument.layout.bytes());
  if (count < 0 || count > room) refuse("the Count of {} is {}, but it has {} elements", argument.name, count, room);
  return all.first(count * argument.layout.bytes());
}

Part Dataset::part(Plan plan) try {
  config_ = plan.config;
  Part part{.plan = std::move(plan), .values = as_values(shape_), .keeps_to_access = false};
  size_t total = 0;
  for (size_t i = 0; i < data_.size(); ++i) {
    const Argument& argument = arguments_[i];
    const Data& data = data_[i];
    if (argument.memory == Argument::Memory::scalar && !argument.has_rule()) {
      make_source(i);
      part.scalars[argument.name].assign(data.source.data(), data.source.data() + data.source.size());
    }
    const std::vector<Buffer>& used = part.plan.memory;
    if (std::none_of(used.begin(), used.end(), [&](const Buffer& b) { return b.name == argument.name; })) continue;
    if (argument.access == Access::scratch) {
      total += bytes_of(argument, argument.size, scope(0), device_);
      continue;
    }
    if (argument.size_varies) make_source(i);
    total += data.source.size();
    part.arrays.push_back({argument.name,
                           argument.access == Access::write_only ? std::span<std::byte>() : data.source.bytes(),
                           data.result.bytes(), std::nullopt, argument.checked || is_read_by_a_count(arguments_, i)});
  }
  if (total > static_cast<size_t>(device_.global_bytes))
    refuse("the vectors take {} bytes, and the device has {}", total, device_.global_bytes);
  return part;
} catch (const Error& error) {
  throw LaunchRefused(error.what());
}

std::optional<std::string> Dataset::expect_results() try {
  const DataScope outputs = results();
  for (size_t i = 0; i < data_.size(); ++i) {
    const Argument& argument = arguments_[i];
    if (!argument.checked || argument.reference) continue;
    const std::span<const std::byte> part = counted(i, outputs);
    const Expected& expected =
        data_[i].expected.emplace(argument.name, argument.access, argument.layout, data_[i].check, part);
    auto fault = argument.access == Access::write_only ? expected.find_poison(part) : std::nullopt;
    if (!fault) fault = expected.fault_in(part);  // Only NaN can differ from itself.
    if (fault) return fault;
  }
  return std::nullopt;
} catch (const Error& error) {
  return error.what();
}

std::optional<Expectation> Dataset::expectation(size_t position) const {
  const Data& data = data_[position];
  if (!data.expected || data.check.compare != Check::Compare::elements || !data.check.count.empty() ||
      is_read_by_a_count(arguments_, position))
    return std::nullopt;
  return data.expected->expectation();
}

void Dataset::add_expectations(Part& part) const {
  for (Array& array : part.arrays)
    array.expectation = expectation(find_argument(arguments_, array.name) - arguments_.data());
}

std::optional<std::string> Dataset::faults(bool only_the_rest) const {
  const DataScope outputs = results();
  std::vector<std::string> faults;
  for (size_t i = 0; i < data_.size(); ++i) {
    if (only_the_rest && expectation(i)) continue;
    try {
      const std::optional<Expected>& expected = data_[i].expected;
      if (auto found = expected ? expected->fault_in(counted(i, outputs)) : std::nullopt) faults.push_back(*found);
    } catch (const Error& error) {  // A Count has read a wrong output.
      faults.emplace_back(error.what());
    }
  }
  return faults.empty() ? std::nullopt : std::optional(fmt::format("{}", fmt::join(faults, ", and ")));
}

std::optional<std::string> Dataset::fault_by(const Judge& judge) const {
  Outputs outputs{config_, shape_};
  std::vector<MemoryFile> files;
  for (size_t i = 0; i < data_.size(); ++i) {
    if (!arguments_[i].checked) continue;
    const Bytes& result = data_[i].result;
    outputs.outputs[arguments_[i].name] =
        files.emplace_back(std::string_view(reinterpret_cast<const char*>(result.data()), result.size())).path;
  }
  const std::string fault = judge(outputs);
  return fault.empty() ? std::nullopt : std::optional(fault);
}

bool Dataset::may_hide_poison() const {
  return std::any_of(arguments_.begin(), arguments_.end(), [](const Argument& argument) {
    return argument.checked && !argument.reference && argument.access == Access::write_only &&
           argument.layout.type.bytes < 4;
  });
}

std::string Dataset::comparisons() const {
  std::set<std::string> distinct;
  std::vector<std::string> each;
  for (size_t i = 0; i < data_.size(); ++i) {
    if (const Argument& argument = arguments_[i]; data_[i].expected)
      each.push_back(argument.name + " " + *distinct.insert(describe(data_[i].check, argument.layout)).first);
  }
  return distinct.size() == 1 ? *distinct.begin() : fmt::format("{}", fmt::join(each, "; "));
}

std::vector<std::string> Dataset::weaknesses() const {
  std::vector<std::string> warnings;
  for (size_t i = 0; i < data_.size(); ++i) {
    const Argument& argument = arguments_[i];
    const std::optional<Expected>& expected = data_[i].expected;
    const std::string found = expected ? weakness(argument, data_[i].source.span(), *expected) : "";
    if (!found.empty())
      warnings.push_back(fmt::format("{}: the expected output '{}' {}", argument.where, argument.name, found));
  }
  return warnings;
}

}  // namespace hnstune::spec
