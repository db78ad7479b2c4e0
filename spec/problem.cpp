// The data of a user's kernel at one size, and the output that candidates must match.
#include <cstring>

#include "core/expression.hpp"
#include "opencl/resident.hpp"
#include "spec/data.hpp"
#include "spec/workload.hpp"

namespace hnstune::spec {
namespace {

class SpecProblem : public Problem {
 public:
  SpecProblem(Session& session, const SpecWorkload& workload, const Shape& shape, uint64_t seed)
      : session_(session), workload_(workload), spec_(workload.spec()), shape_(shape), seed_(seed) {
    const auto& arguments = spec_.arguments;
    // A reference that is given as data holds for one set of inputs only.
    if (std::any_of(arguments.begin(), arguments.end(), [](const Argument& a) { return a.reference.has_value(); }))
      seed_ = 0;
    for (const Argument& argument : arguments)
      data_.push_back(argument.memory == Argument::Memory::vector ? make_vector(argument) : Data{});
    if (spec_.reference || spec_.traits.weak_check) run_reference();
  }

  std::vector<Part> prepare(const Config& config) override {
    return {make_part(spec_.kernel.source, workload_.plan(config))};
  }

  [[nodiscard]] std::optional<std::string> check() const override {
    for (size_t i = 0; i < data_.size(); ++i) {
      if (auto fault = spec_.arguments[i].checked ? compare(spec_.arguments[i], data_[i].result, data_[i].expected)
                                                  : std::nullopt)
        return fault;
    }
    return std::nullopt;
  }

  [[nodiscard]] std::string reference() const override {
    const Argument& first =
        *std::find_if(spec_.arguments.begin(), spec_.arguments.end(), [](const Argument& a) { return a.checked; });
    return fmt::format("{}, {}",
                       spec_.reference           ? "the reference kernel " + spec_.reference->plan.entry
                       : spec_.traits.weak_check ? "the default configuration's output only (the weaker check)"
                                                 : "the spec's reference arguments",
                       describe(first.tolerance, first.type));
  }

 private:
  struct Data {
    Bytes source, result, expected;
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
    if (argument.access != Argument::Access::read_only) data.result = Bytes(size);
    if (argument.access == Argument::Access::write_only) data.source = Bytes();
    if (argument.reference) data.expected = make_data(*argument.reference, argument.type, size, values, seed);
    return data;
  }

  Part make_part(const std::string& source, const Plan& plan) {
    const Launch launch = resolve(plan, shape_);
    cl::Kernel kernel = session_.kernel(source, launch.options, plan.entry);
    if (const size_t taken = kernel.getInfo<CL_KERNEL_NUM_ARGS>(); taken != data_.size()) {
      throw BuildFailure(fmt::format("{} takes {} arguments, but the spec gives {}", plan.entry, taken, data_.size()));
    }
    const Config values = with(plan.config, {shape_.begin(), shape_.end()});
    Part part;
    std::vector<cl_uint> positions;
    for (cl_uint i = 0; i < data_.size(); ++i) {
      const Argument& argument = spec_.arguments[i];
      if (argument.memory == Argument::Memory::scalar) {
        const Bytes value =
            make_data(argument.fill, argument.type, argument.element_bytes(), values, Random(seed_, i).next());
        kernel.setArg(i, value.size(), value.data());
      } else if (argument.memory == Argument::Memory::local) {
        kernel.setArg(i, cl::Local(size_of(argument, values)));
      } else {
        part.arrays.push_back({argument.name, data_[i].source.bytes(), data_[i].result.bytes()});
        positions.push_back(i);
      }
    }
    // Some runtimes abort, and others run regardless.
    if (kernel.getWorkGroupInfo<CL_KERNEL_LOCAL_MEM_SIZE>(session_.device()) >
        static_cast<cl_ulong>(session_.info().local_bytes)) {
      throw cl::Error(CL_OUT_OF_RESOURCES, "fitting the kernel's local memory");
    }
    part.enqueue = [kernel, positions, launch](Launcher& launcher, const std::vector<cl::Buffer>& buffers) mutable {
      for (size_t i = 0; i < buffers.size(); ++i) kernel.setArg(positions[i], buffers[i]);
      launcher.enqueue(kernel, launch.global, launch.local);
    };
    return part;
  }

  void run_reference() {
    Plan plan = workload_.plan(workload_.default_config(session_.info(), shape_));
    if (spec_.reference)
      plan = {plan.config,       spec_.reference->plan.entry,  plan.options,
              plan.size_defines, spec_.reference->plan.global, spec_.reference->plan.local};
    std::optional<std::string> fault;
    try {
      Resident resident(session_);
      resident.bind({make_part(spec_.reference ? spec_.reference->source : spec_.kernel.source, plan)});
      resident.run_once(true);
      fault = resident.collect();
    } catch (const BuildFailure& failure) {
      fault = failure.what();
    } catch (const cl::Error& error) {
      fault = hnstune::describe(error);
    }
    for (size_t i = 0; i < data_.size() && !fault; ++i) {
      const Argument& argument = spec_.arguments[i];
      if (!argument.checked || argument.reference) continue;
      Data& data = data_[i];
      data.expected = Bytes(data.result.size());
      std::memcpy(data.expected.data(), data.result.data(), data.result.size());
      fault = compare(argument, data.result, data.expected);  // Only NaN can differ from itself.
      const auto words = std::span(reinterpret_cast<const uint32_t*>(data.result.data()), data.result.size() / 4);
      if (!words.empty() && std::all_of(words.begin(), words.end(), [](uint32_t word) { return word == poison_word; }))
        fault = argument.name + " was not written";
    }
    if (fault) {
      fail(Status::no_result, "Nothing can be checked, because {} fails: {}",
           spec_.reference ? "the reference kernel"
                           : fmt::format("the default configuration ({}), which stands in for a reference,",
                                         to_string(plan.config)),
           *fault);
    }
  }

  Session& session_;
  const SpecWorkload& workload_;
  const Spec& spec_;
  Shape shape_;
  uint64_t seed_;
  std::vector<Data> data_;
};

}  // namespace

std::unique_ptr<Problem> SpecWorkload::problem(Session& session, const Shape& shape, uint64_t seed) const {
  return std::make_unique<SpecProblem>(session, *this, shape, seed);
}

}  // namespace hnstune::spec
