#include "cli/serve/watcher.hpp"

#include "api/devices.hpp"
#include "core/error.hpp"
#include "core/os/host.hpp"

namespace hnstune::cli {
namespace {

/// A request that asks for a reload waits this long for it, so that on a quiet service nothing is ever behind.
constexpr std::chrono::milliseconds reload_patience{500};

/// Tunings wait while the file is searched for damage. So a search that takes longer than a few commits do is followed
/// by a pause of this many times its length.
constexpr double brief_search_seconds = 0.05, pause_after_search = 20;

std::shared_ptr<const View::Contents> read_contents(const Database& database, const std::string& revision) {
  View::Contents contents{revision, load_catalog(database), infos_of(database.probe(os::host_name())), {}};
  for (const auto& [model, device] : contents.catalog.devices()) contents.all.push_back(device);
  return std::make_shared<const View::Contents>(std::move(contents));
}

}  // namespace

Watcher::Watcher(std::filesystem::path path) : path_(std::move(path)), noticed_(os::file_stamp(path_)) {
  view_ = load(false);
  thread_ = std::jthread([this](const std::stop_token& stop) { watch(stop); });
}

std::shared_ptr<const View> Watcher::view() {
  const Stamp now = os::file_stamp(path_);
  std::unique_lock lock(mutex_);
  if (asked_ == done_ && (now != noticed_ || !view_)) await_reload(lock);
  return usable_view();
}

std::shared_ptr<const View> Watcher::examined_view() {
  std::unique_lock lock(mutex_);
  examine_ = true;
  await_reload(lock);
  return usable_view();
}

void Watcher::await_reload(std::unique_lock<std::mutex>& lock) {
  const uint64_t mine = ++asked_;
  changed_.notify_all();
  changed_.wait_for(lock, reload_patience, [&] { return done_ >= mine; });
}

std::shared_ptr<const View> Watcher::usable_view() const {
  if (!view_) throw Error(Status::failed, fault_);
  return view_;
}

void Watcher::watch(const std::stop_token& stop) {
  for (;;) {
    std::shared_ptr<const View> next;  // Before the lock, so that the old view is freed outside it.
    std::unique_lock lock(mutex_);
    if (!changed_.wait(lock, stop, [&] { return asked_ > done_; })) return;
    const uint64_t asked = asked_;
    const bool examine = std::exchange(examine_, false);
    lock.unlock();
    const Stamp stamp = os::file_stamp(path_);
    std::string fault;
    try {
      next = load(examine);
    } catch (const std::exception& error) {
      fault = error.what();
    }
    lock.lock();
    view_.swap(next);
    fault_ = fault;
    noticed_ = stamp;
    done_ = asked;
    changed_.notify_all();
  }
}

std::shared_ptr<const View> Watcher::load(bool examine) {
  const Stamp stamp = os::file_stamp(path_);
  // Opening may cost a copy of the whole file, if a writer was killed.
  if (view_ && stamp == loaded_ && os::is_readable(path_) && !(examine && is_search_due(stamp))) return view_;
  if (!awaited_ && !std::filesystem::is_regular_file(path_))
    fail(Status::failed, "The database {} is gone; restore it.", path_.string());
  Database database = awaited_ ? Database::for_reading(path_) : Database::existing(path_);
  awaited_ = database.path().empty();
  if ((examine || damaged_) && is_search_due(stamp)) search_for_damage(database, stamp);
  if (damaged_) fail(Status::failed, "The database {} is damaged; restore it.", path_.string());
  const std::string revision = database.revision();
  const bool is_same_file = std::exchange(loaded_, stamp)[0] == stamp[0];
  auto contents = view_ && is_same_file && view_->contents->revision == revision ? view_->contents
                                                                                 : read_contents(database, revision);
  return std::make_shared<const View>(View{std::move(database), std::move(contents), awaited_});
}

bool Watcher::is_search_due(const Stamp& stamp) const {
  const bool must_pause =
      search_seconds_ > brief_search_seconds && since_search_.seconds() < search_seconds_ * pause_after_search;
  return stamp != searched_ && (damaged_ || !must_pause);
}

void Watcher::search_for_damage(const Database& database, const Stamp& stamp) {
  const Stopwatch watch;
  damaged_ = true;  // It stays so if the search fails, and the next load searches again.
  damaged_ = !database.is_intact();
  search_seconds_ = watch.seconds();
  since_search_ = {};
  searched_ = stamp;
}

}  // namespace hnstune::cli
