#include "api/distance.hpp"

#include <fmt/ranges.h>

#include "core/os/host.hpp"
#include "core/text.hpp"
#include "kernels/distance/workload.hpp"

namespace hnstune::min_distance {
namespace {

// Costs are in sums, of which a core examines two or three billion a second.
/// Such steps are taken however small the budget is, as they cost less than reading their code did.
constexpr double trifle = 0x1p16;
/// The host takes a step of less than this, which gives first bounds before any build.
constexpr double host_step = 0x1p28;
/// It takes all while that beats a device's first start, or a later start of one with a special unit.
constexpr double host_whole = 0x1p33, host_whole_beside_unit = 0x1p31;
/// Once a device is open, it takes over from here.
constexpr double device_step = 0x1p24;
/// The random search gets this share of the time that the proofs would take, and up to half of what has passed.
constexpr double random_share = 0.02;

struct OutOfTime {};
/// The random search has met the lower bound in the middle of a step.
struct Settled {};

class Search : Runner {
 public:
  Search(const Workspace& workspace, const Orders& orders, Checkpoint& checkpoint)
      : orders_(orders), checkpoint_(checkpoint), workspace_(workspace), jobs_(workspace_, orders.device) {
    workspace_.control.tick = [this, &callers = workspace.control] {
      callers.throw_if_stopped();
      tick();
    };
  }

  std::list<JobRunner::Site> run(Codes& codes) {
    for (NamedCode& code : codes) {
      for (Proof& proof : code.proofs) {
        const char* name = code.proofs.size() == 1 ? "d" : &proof == code.proofs.data() ? "dx" : "dz";
        if (!orders_.only_words || proof.lacks_only_word()) tasks_.push_back({&proof, &code, name});
      }
    }
    std::multimap<double, Task*> by_cost;
    const auto line_up = [&](Task& task) {
      if (!task.proof->is_finished()) by_cost.emplace(task.proof->next_cost(), &task);
    };
    for (Task& task : tasks_) {
      line_up(task);
      open_.push_back(task.proof);
    }
    try {
      while (!by_cost.empty()) {
        const auto cheapest = by_cost.extract(by_cost.begin());
        advance(*cheapest.mapped(), cheapest.key());
        line_up(*cheapest.mapped());
      }
    } catch (const OutOfTime&) {
    }
    return jobs_.sites();
  }

 private:
  struct Task {
    Proof* proof;
    const NamedCode* code;
    const char* name;
    std::string told;
  };

  void advance(Task& task, double cost) {
    current_ = &task;
    try {
      is_trifle_ = cost < trifle;
      workspace_.control.throw_if_stopped();
      task.proof->advance(*this);
    } catch (const Settled&) {
    }
  }

  void tick() {
    if (watch_.seconds() > orders_.seconds && !is_trifle_) throw OutOfTime{};
    search_at_random();
    if (current_->proof->joint_lower() == current_->proof->upper()) throw Settled{};
    checkpoint_.save_if_due();
  }

  void search_at_random() {
    constexpr double turn = 0.02;
    if (watch_.seconds() / 2 < random_seconds_ + turn) return;
    const double all = watch_.seconds() + seconds_to(current_->proof->upper());
    if (random_share * all < random_seconds_ + turn) return;
    const Stopwatch watch;
    std::erase_if(open_, std::mem_fn(&Proof::is_finished));
    while (watch.seconds() < turn && !open_.empty())
      open_[searched_++ % open_.size()]->search_at_random(turn / static_cast<double>(open_.size()));
    random_seconds_ += watch.seconds();
  }

  [[nodiscard]] double seconds_to(size_t weight) const {
    const auto [reached, sums] = current_->proof->forecast(weight);
    return reached < weight ? INFINITY : sums / rate_;
  }

  void tell(const JobProgress& report, double cost_of_a_word) {
    rate_ = cost_of_a_word * report.operations / report.seconds;
    const Proof& proof = *current_->proof;
    const std::string bounds = bounds_text(current_->name, proof.joint_lower(), proof.upper());
    const auto [next, left] = proof.forecast(proof.joint_lower() + 1);
    if (left == 0 || proof.is_finished()) return;
    if (watch_.seconds() > 0.3 && seconds_to(proof.upper()) > 1 && std::exchange(current_->told, bounds) != bounds) {
      longest_left_ = left;
      workspace_.control.inform(fmt::format("{}: {}{}{}.", fmt::join(current_->code->files, ", "), bounds,
                                            proof.lower() < proof.joint_lower() ? " with all shards" : "", outlook()));
    }
    longest_left_ = std::max(longest_left_, left);
    orders_.show(1 - left / longest_left_, bounds);
  }

  [[nodiscard]] std::string outlook() const {
    const Proof& proof = *current_->proof;
    if (proof.lacks_only_word()) return "; the dual gives the lower, and a word of that weight is sought";
    std::string text;
    size_t next = proof.joint_lower() + 1;
    while (next < proof.upper() && seconds_to(next + 1) == seconds_to(next)) ++next;
    if (next < proof.upper()) text = fmt::format("; at least {} in {}", next, duration_text(seconds_to(next)));
    const double whole = seconds_to(proof.upper());
    return text + (std::isinf(whole) ? fmt::format("; a proof is out of reach{}",
                                                   std::isinf(orders_.seconds) ? ", so give a --budget" : "")
                                     : fmt::format("; proved in {}", duration_text(whole)));
  }

  /// `slowness` is how much longer the host takes for each of the sums than it usually does.
  bool is_for_host(double sums, double slowness) {
    if (orders_.engine != "auto") return orders_.engine == "host";
    const bool device_is_open = jobs_.sites().size() > 1;
    if (sums * slowness < (device_is_open ? device_step : host_step)) return true;
    if (device_is_open) return false;
    double left = 0;
    for (const Proof* proof : open_) {
      const auto [reached, its] = proof->forecast(proof->upper());
      left += reached < proof->upper() ? INFINITY : its;
    }
    return left * slowness < host_whole_beside_unit || (left * slowness < host_whole && !knows_special_unit());
  }

  [[nodiscard]] bool knows_special_unit() const {
    return std::ranges::any_of(workspace_.read_db().probe(os::host_name()), [](const Snapshot& device) {
      return std::ranges::any_of(special_units, [&](const char* unit) { return device.instance.info.has(unit); });
    });
  }

  template <class AnyJob>
  void run_at(JobRunner::Site& site, const AnyJob& job, const Observer& observe, double cost_of_a_word) {
    observe(jobs_.run(site, job, [&](const JobProgress& report) {
      observe(report);
      tell(report, cost_of_a_word);
    }));
  }

  void run(const Job& job, const Observer& observe) override {
    const auto sums = static_cast<double>(job.end - std::min(job.first, job.end));
    const size_t sieve = sums < device_step ? job.code.form.weighed : sieve_words(job);
    // A device takes no sieve that is longer than its limit, and would weigh every sum in full.
    const auto bits = static_cast<int64_t>(64 * sieve);
    if (is_for_host(sums, static_cast<double>(sieve)) || (orders_.engine == "auto" && bits > max_sieve_bits))
      return run_at(jobs_.host(), job, observe, 1);
    // One configuration serves all steps, since each adapts it.
    if (sifting_ == nullptr) sifting_ = &jobs_.device("xor-distance", shape_of(1 << 9, longest_run, bits));
    run_at(*sifting_, job, observe, 1);
  }

  void run(weights::Job job, const Observer& observe) override {
    const weights::Basis& basis = job.basis;
    JobRunner::Site& site =
        is_for_host(current_->proof->next_cost(), 1) ? jobs_.host() : jobs_.device("xor-weights", basis.shape());
    if (site.placement.device) job.tuned_length = site.placement.tuned_shape.at("n");
    run_at(site, job, observe, counting_cost(basis.length));
  }

  const Orders& orders_;
  Checkpoint& checkpoint_;
  Workspace workspace_;
  JobRunner jobs_;
  JobRunner::Site* sifting_ = nullptr;
  std::vector<Task> tasks_;
  std::vector<Proof*> open_;  ///< and some that have finished lately
  Task* current_ = nullptr;
  bool is_trifle_ = false;
  Stopwatch watch_;
  double rate_ = 0x1p32, random_seconds_ = 0, longest_left_ = 0;
  size_t searched_ = 0;
};

}  // namespace

std::string bounds_text(const char* name, size_t lower, size_t upper) {
  return lower == upper ? fmt::format("{} = {}", name, upper) : fmt::format("{} <= {} <= {}", lower, name, upper);
}

std::list<JobRunner::Site> search_distances(const Workspace& workspace, const Orders& orders, Codes& codes,
                                            Checkpoint& checkpoint) {
  return Search(workspace, orders, checkpoint).run(codes);
}

}  // namespace hnstune::min_distance
