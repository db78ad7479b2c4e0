#include "core/capture/logbook.hpp"

#include <sys/shm.h>

#include <algorithm>
#include <cerrno>
#include <string>

namespace hnstune::capture {
namespace {

/// An entry counts only once it is whole, so a process that dies with the lock leaves nothing to mend.
class SharedLock {
 public:
  explicit SharedLock(pthread_mutex_t& mutex) : mutex_(mutex) {
    if (pthread_mutex_lock(&mutex_) == EOWNERDEAD) pthread_mutex_consistent(&mutex_);
  }
  SharedLock(const SharedLock&) = delete;
  SharedLock& operator=(const SharedLock&) = delete;
  ~SharedLock() { pthread_mutex_unlock(&mutex_); }

 private:
  pthread_mutex_t& mutex_;
};

Logbook* attach(int id) {
  void* memory = shmat(id, nullptr, 0);
  return reinterpret_cast<intptr_t>(memory) == -1 ? nullptr : static_cast<Logbook*>(memory);
}

}  // namespace

uint64_t Tally::next_weight() const {
  // A timing costs microseconds, which only many short launches would feel. Those are picked by chance, so that no
  // rhythm of the program is always missed.
  constexpr uint64_t all_timed = 64, one_in = 32;
  constexpr double long_seconds = 1e-3;
  const uint64_t count = launches_;
  if (count < all_timed || mean_seconds() >= long_seconds) return 1;
  return mix(mix(0, count), 0) % one_in == 0 ? one_in : 0;
}

void Tally::add_timing(uint64_t nanoseconds, uint64_t weight) {
  ++timed_;
  weights_ += weight;
  weighted_nanoseconds_ += weight * nanoseconds;
}

double Tally::mean_seconds() const {
  return 1e-9 * static_cast<double>(weighted_nanoseconds_) / static_cast<double>(std::max<uint64_t>(weights_, 1));
}

void KernelRow::notice_timing(uint64_t whole_signature, uint64_t number, double seconds) {
  if (seconds > slowest_seconds) {
    slowest_seconds = seconds;
    slowest_number = number;
  }
  constexpr double least_seconds = 1e-4;  // Shorter times double by chance.
  if (seconds >= least_seconds &&
      std::ranges::all_of(kinds(), [&](const Kind& kind) { return seconds > 2 * kind.tally.mean_seconds(); }))
    costly = whole_signature;
}

void Logbook::Leave::operator()(Logbook* logbook) const { shmdt(logbook); }

std::unique_ptr<Logbook, Logbook::Leave> Logbook::create() {
  // Unlike a file, even one in memory, this is not held to the limit on file sizes.
  const int id = shmget(IPC_PRIVATE, sizeof(Logbook), 0600);
  std::unique_ptr<Logbook, Leave> logbook(id < 0 ? nullptr : attach(id));
  if (id >= 0) shmctl(id, IPC_RMID, nullptr);  // Linux still lets others attach it.
  if (!logbook) return nullptr;
  logbook->id_ = id;
  pthread_mutexattr_t attributes;
  pthread_mutexattr_init(&attributes);
  pthread_mutexattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
  pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST);
  pthread_mutex_init(&logbook->adding_, &attributes);
  pthread_mutexattr_destroy(&attributes);
  return logbook;
}

Logbook* Logbook::join(int id) {
  shmid_ds segment{};
  std::unique_ptr<Logbook, Leave> logbook(
      shmctl(id, IPC_STAT, &segment) == 0 && segment.shm_segsz == sizeof(Logbook) ? attach(id) : nullptr);
  if (!logbook || logbook->id_ != id || logbook->is_closed) return nullptr;
  ++logbook->processes;
  return logbook.release();
}

KernelRow& Logbook::row(std::string_view name) {
  const size_t hash = std::hash<std::string_view>{}(name);
  const auto find = [&]() -> KernelRow* {
    const std::span known(name_hashes_.data(), row_count_);
    const size_t at = std::ranges::find(known, hash) - known.begin();
    return at < known.size() ? &rows_[at] : known.size() == max_kernels ? &rows_.back() : nullptr;
  };
  if (KernelRow* found = find()) return *found;
  const SharedLock lock(adding_);
  if (KernelRow* found = find()) return *found;
  KernelRow& added = rows_[row_count_];
  if (&added != &rows_.back()) {
    const std::string_view names = settings.names.get();
    added.name.set(name);
    added.is_wanted = names.empty() || names.find('\n' + std::string(name) + '\n') != std::string_view::npos;
  }
  name_hashes_[row_count_] = hash;
  ++row_count_;
  return added;
}

// Which launches are costliest shows only at the end, so more are recorded than will be kept: a few shapes, a few other
// scalars, whatever is much larger or has been much slower than those, and ever rarer samples of all others.
Novelty Logbook::novelty_of(const KernelRow& row, const Signature& signature) const {
  constexpr uint64_t first_sample = 16;
  uint64_t most_items = 0;
  size_t repeats = 0;
  bool repeats_shape = false;
  for (const Kind& kind : row.kinds()) {
    most_items = std::max(most_items, kind.signature.items);
    repeats += kind.novelty == Novelty::other_scalars ? 1 : 0;
    repeats_shape = repeats_shape || kind.signature.shape == signature.shape;
  }
  if (row.kind_count == max_kinds) return Novelty::none;
  if (signature.items > 2 * most_items || signature.whole == row.costly) return Novelty::first_or_costlier;
  if (row.rest.launches() >= std::max(first_sample, 4 * row.rest_at_last_kind)) return Novelty::other_shape;
  if (repeats_shape) return repeats + 1 < settings.specs_a_kernel ? Novelty::other_scalars : Novelty::none;
  return row.kind_count - repeats < 2 * settings.specs_a_kernel ? Novelty::other_shape : Novelty::none;
}

Kind* Logbook::kind_of(KernelRow& row, const Signature& signature, uint64_t number) {
  if (number < settings.skip || !row.is_wanted || is_closed) return nullptr;
  const auto find = [&]() -> Kind* {
    for (Kind& kind : row.kinds()) {
      if (kind.signature.whole == signature.whole) return &kind;
    }
    return nullptr;
  };
  if (Kind* found = find(); found != nullptr || novelty_of(row, signature) == Novelty::none) return found;
  const SharedLock lock(adding_);
  const Novelty novelty = novelty_of(row, signature);
  if (Kind* found = find(); found != nullptr || novelty == Novelty::none) return found;
  Kind& added = row.all_kinds[row.kind_count];
  added.signature = signature;
  added.novelty = novelty;
  row.rest_at_last_kind = row.rest.launches();
  ++row.kind_count;
  return &added;
}

std::filesystem::path Logbook::folder_of(const KernelRow& row, const Kind& kind) const {
  return std::filesystem::path(settings.folder.get()) /
         std::to_string((&row - rows_.data()) * max_kinds + (&kind - row.all_kinds.data()));
}

}  // namespace hnstune::capture
