#include "api/builders.hpp"

namespace hnstune {
namespace {

/// A GPU's driver opens one context at a time, so more would only delay the first builds and the timings.
constexpr ptrdiff_t most_starting_on_gpu = 4;
constexpr double crawling_seconds = 2;
/// How soon a stop, or the end of a budget, is noticed.
constexpr Seconds longest_wait{0.05};

}  // namespace

Builders::~Builders() {
  for (const Builder& builder : builders_) builder.worker.process().doom();  // So that they all end at once.
}

bool Builders::may_start_another(size_t limit) const {
  const auto starting = std::count_if(builders_.begin(), builders_.end(), [](const Builder& b) { return b.is_new; });
  return builders_.size() < limit && (device_.info.is_cpu() || starting < most_starting_on_gpu);
}

void Builders::warm_up(size_t limit, const std::string& key, const remote::Build& build) {
  while (may_start_another(limit)) assign(builders_.emplace_back(device_.runtime, control_), key, build);
}

bool Builders::has_room(size_t limit) {
  collect();
  const size_t busy = std::count_if(builders_.begin(), builders_.end(), [](const Builder& b) { return b.busy; });
  return busy < limit && (busy < builders_.size() || may_start_another(limit));
}

void Builders::start(const std::string& key, const remote::Build& build) {
  const auto idle = std::find_if(builders_.begin(), builders_.end(), [](const Builder& b) { return !b.busy; });
  assign(idle != builders_.end() ? *idle : builders_.emplace_back(device_.runtime, control_), key, build);
}

void Builders::assign(Builder& builder, const std::string& key, const remote::Build& build) {
  builder.busy = true;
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
    if (!of_use && !built.timed_out) return true;
  } catch (const Error&) {  // The trial will tell, if it was the candidate's doing.
  }
  if (!builder.running) builder.worker.process().resume();
  built_.emplace(builder.key, built);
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
  os::has_news(channels, longest_wait);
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

void Builders::drop_stragglers() {
  builders_.remove_if([](const Builder& builder) { return builder.busy && builder.seconds() > crawling_seconds; });
}

}  // namespace hnstune
