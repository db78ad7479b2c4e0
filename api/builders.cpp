#include "api/builders.hpp"

namespace hnstune {
namespace {

/// A GPU's driver stalls all its processes while it opens or closes a context. So a few builders start at once, and
/// each further one only after so many seconds of waiting for builds.
constexpr double first_on_gpu = 4, wait_for_another = 0.4;
/// A build crawls once it has taken twice as long as any that this search has finished, but within these seconds.
constexpr double crawling_factor = 2, crawling_seconds = 2, surely_crawling_seconds = 10;
/// How soon a stop, or the end of a budget, is noticed.
constexpr Seconds longest_wait{0.05};

}  // namespace

Builders::~Builders() {
  for (const Builder& builder : builders_) builder.worker.process().doom();  // So that they all end at once.
}

size_t Builders::crawling() const {
  const double usual = std::clamp(crawling_factor * longest_build_, crawling_seconds, surely_crawling_seconds);
  return std::ranges::count_if(builders_, [&](const Builder& b) { return b.busy && b.seconds() > usual; });
}

bool Builders::may_start_another(size_t limit) const {
  const double deserved = first_on_gpu + waited_ / wait_for_another;
  return !cannot_start_ && builders_.size() < limit + std::min(crawling(), limit) &&
         (device_.info.is_cpu() || static_cast<double>(builders_.size() + 1) <= deserved);
}

void Builders::warm_up(size_t limit, const std::string& key, const remote::Build& build) {
  while (builders_.size() < limit && may_start_another(limit)) add(key, build);
}

bool Builders::has_room(size_t limit) {
  collect();
  const size_t busy = std::ranges::count_if(builders_, &Builder::busy);
  return busy - crawling() < limit && (busy < builders_.size() || may_start_another(limit));
}

void Builders::start(const std::string& key, const remote::Build& build) {
  const auto idle = std::ranges::find(builders_, false, &Builder::busy);
  idle != builders_.end() ? assign(*idle, key, build) : add(key, build);
}

void Builders::add(const std::string& key, const remote::Build& build) try {
  assign(builders_.emplace_back(device_.runtime, control_), key, build);
} catch (const Error& error) {
  builders_.clear();  // The worker needs what they hold.
  cannot_start_ = true;
  control_.warn(fmt::format("Going on with one build at a time. {}", error.what()));
}

void Builders::assign(Builder& builder, const std::string& key, const remote::Build& build) {
  builder.busy = true;
  builder.is_abandoned = false;
  builder.key = key;
  builder.before_pause = 0;
  builder.running.emplace();
  builder.worker.send(device_, build);
}

bool Builders::is_building(const std::string& key) const {
  return std::any_of(builders_.begin(), builders_.end(), [&](const Builder& b) { return b.busy && b.key == key; });
}

Builders::Built Builders::take(const std::string& key) { return std::exchange(built_[key], {}); }

bool Builders::hear_from(Builder& builder) {
  Built built{builder.seconds()};
  bool of_use = false;
  try {
    of_use = builder.worker.has_replied();
    built.timed_out = !of_use && built.seconds > remote::Deadlines{}.build.count();
    if (!of_use && !built.timed_out) return !builder.is_abandoned || built.seconds <= crawling_seconds;
  } catch (const Error&) {  // The trial will tell, if it was the candidate's doing.
  }
  if (!builder.running) builder.worker.process().resume();
  built_.emplace(builder.key, built);
  if (!builder.is_abandoned) longest_build_ = std::max(longest_build_, built.seconds);
  builder.busy = builder.is_new = false;
  return of_use;
}

void Builders::collect() {
  for (auto builder = builders_.begin(); builder != builders_.end();)
    builder = !builder->busy || hear_from(*builder) ? std::next(builder) : builders_.erase(builder);
}

void Builders::wait() {
  control_.throw_if_stopped();
  std::vector<int> channels;
  for (Builder& builder : builders_) {
    if (!builder.busy) continue;
    channels.push_back(builder.worker.process().channel());
    if (builder.running) continue;
    builder.worker.process().resume();
    builder.running.emplace();
  }
  const Stopwatch watch;
  os::has_news(channels, longest_wait);
  if (std::ranges::none_of(builders_, &Builder::is_new)) waited_ += watch.seconds();
  collect();
}

void Builders::pause() {
  for (Builder& builder : builders_) {
    if (!builder.busy || !builder.running) continue;
    builder.worker.process().pause();
    builder.before_pause = builder.seconds();
    builder.running.reset();
  }
}

void Builders::abandon() {
  for (Builder& builder : builders_) builder.is_abandoned = true;
  longest_build_ = 0;
  collect();
}

}  // namespace hnstune
