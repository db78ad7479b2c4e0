// A user's kernel at one size: its examination, and the reference that gives the expected output.
#include <fmt/ranges.h>

#include "core/clock.hpp"
#include "opencl/resident.hpp"
#include "spec/dataset.hpp"
#include "spec/signature.hpp"
#include "spec/workload.hpp"

namespace hnstune::spec {
namespace {

/// How many configurations are tried where the default will not do for the examination or the reference.
constexpr size_t stand_ins = 8;

class SpecProblem : public Problem {
 public:
  SpecProblem(Session& session, const SpecWorkload& workload, Shape shape, uint64_t seed)
      : session_(session),
        workload_(workload),
        spec_(workload.spec()),
        shape_(std::move(shape)),
        data_(spec_, session.info(), shape_, seed) {}

  std::vector<std::string> examine() override {
    hold_against_kernel(spec_.kernel);
    if (spec_.reference) hold_against_kernel(*spec_.reference);
    expect();
    repeat_reference();
    std::vector<std::string> warnings = data_.weaknesses();
    warn_of_broken_rules(warnings);
    warn_of_other_default(warnings);
    return warnings;
  }

  std::vector<Part> prepare(const Config& config) override {
    expect();
    Part part = make_part(workload_.plan(config, shape_));
    if (!spec_.traits.needs_judge) data_.add_expectations(part);
    return {part};
  }

  [[nodiscard]] std::optional<std::string> check() const override {
    const auto fault = data_.fault();
    return fault || !spec_.traits.needs_judge ? fault : data_.fault_by(session_.judge);
  }

  [[nodiscard]] std::optional<std::string> check_the_rest() const override { return data_.fault_in_the_rest(); }

  [[nodiscard]] std::string reference() const override {
    std::string name = "the spec's reference arguments";
    if (spec_.traits.weak_check) {
      name = standing_in_ ? fmt::format("the output of {} only, as the default does not run (the weaker check)",
                                        to_string(reference_->config))
                          : "the default configuration's output only (the weaker check)";
    }
    if (spec_.reference) name = reference_kernels();
    const std::string comparisons = data_.comparisons();
    if (!spec_.traits.needs_judge) return fmt::format("{}, {}", name, comparisons);
    return "the calling program's function" +
           (comparisons.empty() ? "" : fmt::format(", and {}, {}", name, comparisons));
  }

 private:
  Part make_part(Plan plan) {
    const std::string mismatch = find_mismatch(session_, plan, shape_, spec_.arguments, Scrutiny::scalars);
    if (!mismatch.empty()) throw BuildFailure("error: " + mismatch);
    return data_.part(std::move(plan));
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
      Plan plan = kernel.with_config(config);
      try {
        const std::string found = find_mismatch(session_, plan, shape_, spec_.arguments, Scrutiny::everything);
        if (misfit.empty() || found.empty()) misfit = found;
      } catch (const BuildFailure&) {  // The search reports it.
      } catch (const LaunchRefused&) {
      }
      return misfit.empty();
    });
    if (!misfit.empty()) refuse("{}; mend the spec or the kernel.", misfit);
  }

  [[nodiscard]] std::string reference_kernels() const {
    std::vector<std::string> names;
    for_each_step(spec_.reference->plan.steps, [&](const Step& step) {
      if (step.kind == Step::Kind::launch && std::count(names.begin(), names.end(), step.name) == 0)
        names.push_back(step.name);
    });
    return fmt::format("the reference kernel {}", fmt::join(names, " + "));
  }

  [[nodiscard]] std::string reference_name(const Plan& plan) const {
    if (spec_.reference) return reference_kernels();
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
      if (const auto stray = resident.find_stray_write(SIZE_MAX)) reject_reference(plan, "it " + stray->description);
      resident.download_results();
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

    if (const auto fault = data_.expect_results()) reject_reference(*std::exchange(reference_, std::nullopt), *fault);
    if (data_.may_hide_poison()) repeat_reference();
  }

  /// With other poison, so that an element of any width shows if it is left unwritten.
  void repeat_reference() {
    if (!reference_ || std::exchange(repeated_, true)) return;
    std::string fault = run_reference(*reference_, ~poison_word);
    if (fault.empty()) fault = data_.fault().value_or("");
    if (fault.empty()) return;
    repeated_ = false;
    reject_reference(*std::exchange(reference_, std::nullopt),
                     fmt::format("on a second run {}; it leaves output unwritten, has a race, or needs a "
                                 "tolerance",
                                 fault));
  }

  void warn_of_other_default(std::vector<std::string>& warnings) const {
    const Document& document = spec_.document;
    const Config usual = workload_.default_config(session_.info(), shape_);
    if (!document.names_defaults || usual == document.defaults) return;
    warnings.push_back(fmt::format("{}: {} stands in for the Default{}, because {}.", spec_.traits.spec,
                                   to_string(usual), shape_.empty() ? "" : " at " + to_string(shape_),
                                   why_excluded(workload_, session_.info(), document.defaults, shape_)));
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
  Dataset data_;
  std::optional<Plan> reference_;  ///< once it has given the expected output
  bool standing_in_ = false, repeated_ = false;
};

}  // namespace

Plan SpecWorkload::plan_as_run(Session& session, const Config& config, const Shape& shape, uint64_t /*seed*/) const {
  Plan typed = plan(config, shape);
  find_mismatch(session, typed, shape, spec_.arguments, Scrutiny::scalars);
  return typed;
}

std::unique_ptr<Problem> SpecWorkload::problem(Session& session, const Shape& shape, uint64_t seed) const {
  return std::make_unique<SpecProblem>(session, *this, shape, seed);
}

}  // namespace hnstune::spec
