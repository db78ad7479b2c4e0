#include "jobs/hns/job.hpp"

#include "core/clock.hpp"
#include "core/error.hpp"
#include "kernels/hns/batch.hpp"
#include "kernels/hns/workload.hpp"
#include "opencl/pipeline.hpp"

namespace hnstune::hns {
namespace {

/// 32 MiB an array: large enough for a bus, small enough for the host.
constexpr size_t largest_block = 1 << 21;

size_t block_size(const NumberReader& reader, const Engine& engine) {
  const size_t most = engine.session != nullptr ? engine.session->info().streaming_bytes() / 48 : largest_block;
  return std::min<size_t>({largest_block, most, reader.expected_numbers().value_or(largest_block) + 1});
}

class Calculation {
 public:
  Calculation(const Job& job, const Engine& engine)
      : job_(job),
        engine_(engine),
        factor_(job.operation == Operation::scale ? parse_factor(job.b) : 0),
        a_(job.a),
        b_(has_second_array(job.operation) ? std::make_unique<NumberReader>(job.b) : nullptr),
        batch_(job.operation, block_size(a_, engine), factor_) {}

  JobProgress run(NumberWriter& writer) {
    std::optional<Pipeline> pipeline;
    if (engine_.session != nullptr) {
      const HnsWorkload workload(job_.operation);
      self_test(engine_, workload, {{"n", 1009}});
      pipeline.emplace(*engine_.session, batch_.parts(workload, engine_.config),
                       parse_transfer(buffers_of(engine_.config)));
    }
    JobProgress totals;
    for (size_t count = batch_.a.size(); count == batch_.a.size(); done_ += count) {
      const size_t from_a = a_.read(batch_.a.span());
      const size_t from_b = b_ ? b_->read(batch_.b.span()) : from_a;
      count = std::min(from_a, from_b);
      const Stopwatch watch;
      if (const auto bad = pipeline ? on_device(*pipeline, count) : on_host(count)) reject(*bad);
      totals.seconds += watch.seconds();
      if (from_a != from_b) reject_short(from_a < from_b ? a_ : *b_, done_ + count);
      if (job_.operation != Operation::sum) writer.write(batch_.out.span().first(count));
      totals.done = a_.share_read();
      engine_.report(totals);
    }
    if (job_.operation == Operation::sum) {
      const auto total = encode(total_);
      if (!total) refuse("The sum overflows: {} is outside {} to {}.", total_, smallest, largest);
      writer.write({&*total, 1});
    }
    totals.operations = static_cast<double>(done_);
    if (done_ == 0) totals.warnings.push_back(a_.name() + " holds no numbers.");
    add_warnings(a_, totals.warnings);
    if (b_) add_warnings(*b_, totals.warnings);
    return totals;
  }

 private:
  void add_warnings(const NumberReader& reader, std::vector<std::string>& warnings) const {
    if (reader.skipped_lines() > 0) {
      warnings.push_back(fmt::format("{}: {} line(s) of words above the numbers were taken for a title.", reader.name(),
                                     reader.skipped_lines()));
    }
    if (!reader.gap().empty()) {
      warnings.push_back(reader.gap() + " is empty and was passed over; if a value is missing there, fill it in" +
                         (job_.operation == Operation::sum ? "." : ", since all after it have moved up."));
    }
    if (!reader.doubt().empty())
      warnings.push_back(reader.doubt() +
                         ": the point in .000 was read as a decimal point; remove any that groups thousands.");
  }

  [[noreturn]] static void reject_short(const NumberReader& reader, uint64_t count) {
    refuse(
        "{} ends after {} numbers, but the other file goes on; {}.", reader.name(), count,
        reader.gap().empty() ? "give two of one length" : reader.gap() + " is empty, so a value may be missing there");
  }

  [[nodiscard]] std::optional<Wide> exact(size_t i) const {
    return evaluate(job_.operation, batch_.a[i], b_ ? batch_.b[i] : Number{}, factor_);
  }

  // Each returns the first bad element of the block.
  std::optional<size_t> on_device(Pipeline& pipeline, size_t count) {
    for (const auto* array : {&batch_.a, &batch_.b})
      std::fill(array->data() + std::min(count, array->size()), array->data() + array->size(), Number{});
    pipeline.restore();
    engine_.session->announce(Activity::run);
    pipeline.run();
    engine_.session->announce(Activity::prepare);
    if (job_.operation == Operation::sum) total_ += batch_.total();
    return batch_.first_bad();
  }

  std::optional<size_t> on_host(size_t count) {
    for (size_t i = 0; i < count; ++i) {
      const auto value = exact(i);
      const auto result = value ? encode(*value) : std::nullopt;
      if (!result) return i;
      total_ += *value;
      if (job_.operation != Operation::sum) batch_.out[i] = *result;
    }
    return std::nullopt;
  }

  [[noreturn]] void reject(size_t i) const {
    if (const auto value = exact(i)) {
      if (encode(*value))
        fail(Status::failed, "The device wrongly rejects element {}; run 'hnstune verify', or use --engine host.",
             done_ + i);
      refuse("Element {} overflows: the result {} is outside {} to {}.", done_ + i, *value, smallest, largest);
    }
    const bool a_is_valid = decode(batch_.a[i], job_.operation == Operation::normalize).has_value();
    refuse("{}", a_is_valid ? b_->explain(done_ + i, batch_.b[i]) : a_.explain(done_ + i, batch_.a[i]));
  }

  const Job& job_;
  const Engine& engine_;
  Wide factor_;
  NumberReader a_;
  std::unique_ptr<NumberReader> b_;
  Batch batch_;
  uint64_t done_ = 0;
  Wide total_ = 0;
};

}  // namespace

JobProgress run_job(const Job& job, Engine& engine) {
  Calculation calculation(job, engine);
  NumberWriter writer(engine.output_fd, job.format);
  JobProgress totals = calculation.run(writer);
  writer.finish();
  return totals;
}

}  // namespace hnstune::hns
