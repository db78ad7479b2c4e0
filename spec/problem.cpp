// The data of a user's kernel at one size, and the output that candidates must match.
#include <cmath>
#include <cstring>

#include "core/clock.hpp"
#include "core/expression.hpp"
#include "opencl/resident.hpp"
#include "spec/data.hpp"
#include "spec/signature.hpp"
#include "spec/workload.hpp"

namespace hnstune::spec {
namespace {

/// How many configurations are tried where the default will not do for the examination or the reference.
constexpr size_t stand_ins = 8;

class SpecProblem : public Problem {
 public:
  SpecProblem(Session& session, const SpecWorkload& workload, Shape shape, uint64_t seed)
      : session_(session), workload_(workload), spec_(workload.spec()), shape_(std::move(shape)), seed_(seed) {
    const auto& arguments = spec_.arguments;
    // A reference that is given as data holds for one set of inputs only.
    if (std::any_of(arguments.begin(), arguments.end(), [](const Argument& a) { return a.reference.has_value(); }))
      seed_ = 0;
    for (const Argument& argument : arguments)
      data_.push_back(argument.memory == Argument::Memory::vector ? make_vector(argument) : Data{});
  }

  std::vector<std::string> examine() override {
    hold_against_kernel(spec_.kernel);
    if (spec_.reference) hold_against_kernel(*spec_.reference);
    expect();
    repeat_reference();
    std::vector<std::string> warnings;
    for (size_t i = 0; i < data_.size(); ++i) {
      if (spec_.arguments[i].checked) judge_expected(spec_.arguments[i], data_[i], warnings);
    }
    warn_of_broken_rules(warnings);
    return warnings;
  }

  std::vector<Part> prepare(const Config& config) override {
    expect();
    return {make_part(workload_.plan(config, shape_))};
  }

  [[nodiscard]] std::optional<std::string> check() const override {
    for (size_t i = 0; i < data_.size(); ++i) {
      const Argument& argument = spec_.arguments[i];
      if (!argument.checked) continue;
      if (auto fault = compare(argument, data_[i].result, data_[i].expected, data_[i].typical)) return fault;
    }
    return std::nullopt;
  }

  [[nodiscard]] std::string reference() const override {
    const Argument& first =
        *std::find_if(spec_.arguments.begin(), spec_.arguments.end(), [](const Argument& a) { return a.checked; });
    std::string name = "the spec's reference arguments";
    if (spec_.traits.weak_check) {
      name = standing_in_ ? fmt::format("the output of {} only, as the default does not run (the weaker check)",
                                        to_string(reference_->config))
                          : "the default configuration's output only (the weaker check)";
    }
    if (spec_.reference) name = "the reference kernel " + spec_.reference->plan.entry;
    return fmt::format("{}, {}", name, describe(first.tolerance, first.type));
  }

 private:
  struct Data {
    Bytes source, result, expected;
    double typical = 0;
  };

  [[nodiscard]] size_t size_of(const Argument& argument, const Config& values) const {
    if (argument.size.empty()) return 0;
    const Value size = evaluate_rule(argument.size, values, argument.where + ".Size");
    const int64_t count = located(argument.where + ".Size", [&] { return as_integer(size); });
    if (count < 1 ||
        static_cast<size_t>(count) > (session_.info().max_allocation - (128 << 10)) / argument.element_bytes()) {
      refuse("{}.Size: expected from 1 element to the device's {} bytes, not {} elements.", argument.where,
             session_.info().max_allocation, count);
    }
    return count * argument.element_bytes();
  }

  Data make_vector(const Argument& argument) {
    const Config values = workload_.fixed_values(shape_);
    const uint64_t seed = Random(seed_, data_.size()).next();
    Data data{make_data(argument.fill, argument.type, size_of(argument, values), values, seed), Bytes(), Bytes()};
    const size_t size = data.source.size();
    if (argument.access != Access::read_only) data.result = Bytes(size);
    if (argument.access == Access::write_only) data.source = Bytes();
    if (argument.reference) data.expected = make_data(*argument.reference, argument.type, size, values, seed);
    data.typical = typical_size(data.expected, argument.type);
    return data;
  }

  Part make_part(const Plan& plan) {
    const std::string mismatch = find_mismatch(session_, plan, shape_, spec_.arguments, Scrutiny::scalars);
    if (!mismatch.empty()) throw BuildFailure("error: " + mismatch);
    Part part{.plan = plan, .values = as_values(shape_), .keeps_to_access = false};
    for (size_t i = 0; i < data_.size(); ++i) {
      const Argument& argument = spec_.arguments[i];
      if (argument.memory == Argument::Memory::vector)
        part.arrays.push_back({argument.name, data_[i].source.bytes(), data_[i].result.bytes()});
      if (argument.memory != Argument::Memory::scalar || argument.fill.kind == Fill::Kind::constant) continue;
      const Bytes value = make_data(argument.fill, argument.type, argument.element_bytes(),
                                    with(plan.config, part.values), Random(seed_, i).next());
      part.scalars[argument.name].assign(value.data(), value.data() + value.size());
    }
    return part;
  }

  /// The default first, and then the same few others each time, which are only drawn if `take` declines it.
  void offer_configs(const std::function<bool(const Config&)>& take) const {
    const Config usual = workload_.default_config(session_.info(), shape_);
    if (take(usual)) return;
    const Space space = space_for(workload_, session_.info(), shape_);
    Random random(0);
    for (const Point& point : space.sample(stand_ins - 1, random)) {
      if (space.config(point) != usual && take(space.config(point))) return;
    }
  }

  /// Refuses a spec that fits its kernel in no configuration. Where only some misfit, they fail as candidates.
  void hold_against_kernel(const Kernel& kernel) {
    std::string misfit;
    offer_configs([&](const Config& config) {
      const Plan plan = kernel.with_config(config);
      try {
        std::string found = find_mismatch(session_, plan, shape_, spec_.arguments, Scrutiny::every_type);
        if (found.empty()) {
          const Launch launch = resolve(plan, shape_);
          found = broken_group_requirement(session_, session_.kernel(*kernel.file.source, launch.options, plan.entry),
                                           {.entry = plan.entry, .local = launch.local});
          if (!found.empty()) found = fmt::format("{}.LocalSize: {}", spec_.document.kernel().where(), found);
        }
        if (misfit.empty() || found.empty()) misfit = found;
      } catch (const BuildFailure&) {  // The search reports it.
      }
      return misfit.empty();
    });
    if (!misfit.empty()) refuse("{}; mend the spec or the kernel.", misfit);
  }

  [[nodiscard]] std::string reference_name(const Plan& plan) const {
    if (spec_.reference) return "the reference kernel " + plan.entry;
    return fmt::format("the {} ({}), which stands in for a reference,",
                       standing_in_ ? "first configuration that runs" : "default configuration",
                       to_string(plan.config));
  }

  [[noreturn]] void reject_reference(const Plan& plan, const std::string& fault) const {
    session_.blame("");
    fail(Status::no_result, "Nothing can be checked, because {} fails: {}", reference_name(plan), fault);
  }

  /// Returns why it could not be built or launched. Throws if it ran and misbehaved.
  std::string run_reference(const Plan& plan, uint32_t poison) {
    session_.blame(reference_name(plan));
    std::string obstacle;
    try {
      Resident resident(session_, poison);
      resident.bind({make_part(plan)});
      resident.run_once(true);
      if (const auto stray = resident.collect(SIZE_MAX)) reject_reference(plan, "it " + stray->description);
    } catch (const BuildFailure& failure) {
      obstacle = failure.what();
    } catch (const LaunchRefused& refusal) {
      obstacle = refusal.what();
    } catch (const cl::Error& error) {
      obstacle = hnstune::describe(error);
    }
    session_.blame("");
    return obstacle;
  }

  /// Has the reference give the expected output, once.
  void expect() {
    if (reference_ || (!spec_.reference && !spec_.traits.weak_check)) return;
    std::optional<Plan> usual;
    std::string first_obstacle;
    offer_configs([&](const Config& config) {
      const Plan plan = (spec_.reference ? *spec_.reference : spec_.kernel).with_config(config);
      standing_in_ = usual.has_value();
      const std::string obstacle = run_reference(plan, poison_word);
      if (!usual) std::tie(usual, first_obstacle) = std::pair(plan, obstacle);
      if (obstacle.empty()) reference_ = plan;
      return obstacle.empty();
    });
    standing_in_ = standing_in_ && reference_;
    if (!reference_) reject_reference(usual.value_or(Plan{}), first_obstacle);

    bool too_narrow_for_poison = false;
    for (size_t i = 0; i < data_.size(); ++i) {
      const Argument& argument = spec_.arguments[i];
      if (!argument.checked || argument.reference) continue;
      Data& data = data_[i];
      data.expected = Bytes(data.result.size());
      std::memcpy(data.expected.data(), data.result.data(), data.result.size());
      data.typical = typical_size(data.expected, argument.type);
      const bool poisoned = argument.access == Access::write_only;
      too_narrow_for_poison = too_narrow_for_poison || (poisoned && argument.type.bytes < 4);
      auto fault = poisoned ? find_unwritten(argument, data.expected) : std::nullopt;
      if (!fault) fault = compare(argument, data.result, data.expected, 0);  // Only NaN can differ from itself.
      if (fault) reject_reference(*std::exchange(reference_, std::nullopt), *fault);
    }
    if (too_narrow_for_poison) repeat_reference();
  }

  /// With other poison, so that an element of any width shows if it is left unwritten.
  void repeat_reference() {
    if (!reference_ || std::exchange(repeated_, true)) return;
    std::string fault = run_reference(*reference_, ~poison_word);
    if (fault.empty()) fault = check().value_or("");
    if (fault.empty()) return;
    repeated_ = false;
    reject_reference(*std::exchange(reference_, std::nullopt),
                     fmt::format("on a second run {}; it leaves output unwritten, has a race, or needs a "
                                 "ValidationThreshold",
                                 fault));
  }

  static void judge_expected(const Argument& argument, const Data& data, std::vector<std::string>& warnings) {
    const ScalarType type = argument.type;
    const size_t count = data.expected.size() / type.bytes;
    size_t infinite = 0;
    size_t zero = 0;
    for (size_t i = 0; i < count; ++i) {
      const double value = type.read(&data.expected[i * type.bytes]);
      infinite += std::isinf(value) ? 1 : 0;
      zero += value == 0 ? 1 : 0;
    }
    const bool unchanged = data.source.size() == data.expected.size() &&
                           std::memcmp(data.source.data(), data.expected.data(), data.source.size()) == 0;
    const std::string subject = fmt::format("{}: the expected output '{}'", argument.where, argument.name);
    if (unchanged) {
      warnings.push_back(subject +
                         " is what it held before the run, so a kernel that does nothing passes; give other "
                         "inputs, or mark it ReadOnly.");
    } else if (infinite > 0) {
      warnings.push_back(
          fmt::format("{} is infinite in {} of {} elements, where a wrong sum passes too; give smaller inputs.",
                      subject, infinite, count));
    } else if (zero == count && count > 1) {
      warnings.push_back(subject + " is all zeros, which most wrong kernels give too; give other inputs.");
    }
  }

  void warn_of_broken_rules(std::vector<std::string>& warnings) const {
    constexpr size_t looked_at = 256;
    constexpr double most_seconds = 0.25;  // Valid points may be hard to find.
    Space space = workload_.space(session_.info(), shape_);
    space.may_go_on = [watch = Stopwatch()] { return watch.seconds() < most_seconds; };
    Random random(0);
    for (const Point& point : space.sample(looked_at, random)) {
      const std::string broken = broken_rule(workload_.plan(space.config(point), shape_), shape_);
      if (broken.empty()) continue;
      return warnings.push_back(fmt::format("{}: configurations such as {} are left out, because {}.",
                                            spec_.traits.spec, to_string(space.config(point)), broken));
    }
  }

  Session& session_;
  const SpecWorkload& workload_;
  const Spec& spec_;
  Shape shape_;
  uint64_t seed_;
  std::vector<Data> data_;
  std::optional<Plan> reference_;  ///< once it has given the expected output
  bool standing_in_ = false, repeated_ = false;
};

}  // namespace

std::unique_ptr<Problem> SpecWorkload::problem(Session& session, const Shape& shape, uint64_t seed) const {
  return std::make_unique<SpecProblem>(session, *this, shape, seed);
}

}  // namespace hnstune::spec
