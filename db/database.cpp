#include "db/database.hpp"

#include <fmt/ranges.h>

#include <mutex>
#include <random>
#include <set>
#include <span>

#include "core/clock.hpp"
#include "core/error.hpp"
#include "core/json.hpp"
#include "db/schema.hpp"

namespace hnstune {
namespace {

template <class T>
T from_column(const std::string& json) {
  try {
    return Json::parse(json).get<T>();
  } catch (const Json::exception& error) {
    fail(Status::failed, "A stored row is damaged ({}); restore the database, or name a new one with --db.",
         error.what());
  }
}

const std::string question_columns = "model, driver, kernel, hash, shape, scenario";

Question question_in(const SqlRow& row) {
  const std::string version = row.text(3);
  const size_t plus = version.find('+');
  return {row.text(0),
          row.text(1),
          row.text(2),
          version.substr(0, plus),
          parse_shape(row.text(4)),
          parse_scenario(row.text(5)),
          plus == std::string::npos ? "" : version.substr(plus + 1)};
}

/// At each size the setup with the newest winner stands, in both scenarios.
void drop_superseded(std::vector<Entry>& entries) {
  const auto place_of = [](Question question) {
    question.setup.clear();
    question.scenario = Scenario::resident;
    return question.id();
  };
  std::set<std::string> with_setups;
  for (const Entry& entry : entries) {
    if (!entry.question.setup.empty()) with_setups.insert(entry.question.hash);
  }
  std::map<std::string, std::pair<int64_t, std::string>> newest;
  for (const Entry& entry : entries) {
    if (!with_setups.contains(entry.question.hash)) continue;
    auto& known = newest[place_of(entry.question)];
    known = std::max(known, {entry.finished, entry.question.setup});
  }
  std::erase_if(entries, [&](const Entry& entry) {
    return with_setups.contains(entry.question.hash) &&
           entry.question.setup != newest.at(place_of(entry.question)).second;
  });
}

/// Written so that SQLite can use an index for whichever members are set.
std::string filter_clause(const Filter& filter) {
  return fmt::format(" WHERE {} = ?1 AND {} = ?2 ORDER BY {}", filter.model.empty() ? "''" : "model",
                     filter.kernel.empty() ? "''" : "kernel", question_columns);
}

/// A process has one read lock on a file, however many connections it has, and a writer waits until that is free. So
/// threads whose reads overlapped could keep it out for ever.
std::mutex reading_trials;

/// Few enough that a reader which has stalled holds little, and enough that locking costs little.
constexpr size_t trials_a_read = 128;

}  // namespace

Result Entry::result() const { return parsed ? *parsed : from_column<Result>(json); }

Database::Database(Connection connection) : connection_(std::move(connection)) {
  migrate(connection_);
  connection_.script("PRAGMA foreign_keys = ON");
}

Database Database::for_writing(const std::filesystem::path& path) {
  std::error_code reported_by_open;
  std::filesystem::create_directories(path.parent_path(), reported_by_open);
  return Database(Connection(path, true));
}

Database Database::for_reading(const std::filesystem::path& path) {
  if (std::filesystem::exists(path)) {
    Connection connection(path, false);
    if (schema_version(connection) > 0) return Database(std::move(connection));
  }
  return Database(Connection({}, true));
}

Database Database::existing(const std::filesystem::path& path) {
  Connection connection(path, false);
  if (schema_version(connection) == 0)
    refuse("{} is empty, with no tables; name a database that 'hnstune tune' has written.", path.string());
  return Database(std::move(connection));
}

void Database::save_probe(const std::string& host, const std::vector<Snapshot>& snapshots) const {
  const int64_t now = microseconds_now();
  connection_.transaction([&] {
    connection_.run("REPLACE INTO probes VALUES (?, ?, ?)", {host, dump(snapshots), now});
    for (const Snapshot& snapshot : snapshots) {
      const DeviceInfo& info = snapshot.instance.info;
      connection_.run(
          "INSERT INTO devices VALUES (?1, ?2, ?3, ?4, ?5) ON CONFLICT DO UPDATE SET driver = ?3, info = ?4, seen = ?5",
          {info.model(), info.title(), info.driver, dump(info), now});
    }
  });
}

std::vector<Snapshot> Database::probe(const std::string& host) const {
  std::vector<Snapshot> snapshots;
  connection_.run("SELECT snapshots FROM probes WHERE host = ?", {host},
                  [&](const SqlRow& row) { snapshots = from_column<std::vector<Snapshot>>(row.text(0)); });
  return snapshots;
}

std::vector<DeviceInfo> Database::devices(const std::string& name) const {
  std::vector<DeviceInfo> found;
  connection_.run(
      "SELECT info FROM devices WHERE ?1 = '' OR instr(lower(name), lower(?1)) OR model = ?1 ORDER BY name, model",
      {name}, [&](const SqlRow& row) { found.push_back(from_column<DeviceInfo>(row.text(0))); });
  return found;
}

void Database::save_measured(const DeviceInfo& device, const Measured& measured) const {
  connection_.run("REPLACE INTO ceilings VALUES (?, ?, ?, ?)",
                  {device.model(), device.driver, dump(measured), microseconds_now()});
}

std::optional<Measured> Database::measured(const DeviceInfo& device) const {
  std::optional<Measured> found;
  connection_.run("SELECT measured FROM ceilings WHERE model = ? AND driver = ?", {device.model(), device.driver},
                  [&](const SqlRow& row) { found = from_column<Measured>(row.text(0)); });
  return found;
}

std::string Database::start_run(const Instance& instance) const {
  std::random_device entropy;
  std::string id = fmt::format("{:08x}{:08x}{:08x}", entropy(), entropy(), entropy());
  connection_.run("INSERT INTO runs VALUES (?, ?, ?, ?, ?)",
                  {id, instance.host, instance.id(), HNSTUNE_VERSION, microseconds_now()});
  return id;
}

void Database::add_trial(const std::string& run, const Question& question, Trial& trial) const {
  connection_.transaction([&] {
    connection_.run("INSERT INTO questions VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING",
                    {question.id(), question.model, question.driver, question.kernel, question.version(),
                     to_string(question.shape), to_string(question.scenario)});
    trial.run = run;
    connection_.run("SELECT coalesce(max(sequence), 0) + 1 FROM trials WHERE run = ?", {run},
                    [&](const SqlRow& row) { trial.sequence = row.integer(0); });
    connection_.run(
        "INSERT INTO trials VALUES (?, ?, ?, ?, ?, nullif(?, 0), ?, ?, ?, ?, ?, ?)",
        {run, trial.sequence, question.id(), dump(trial.config), to_string(trial.outcome), trial.seconds(),
         dump(trial.samples), trial.cause, trial.checked, trial.clock, trial.build_seconds, microseconds_now()});
  });
}

std::vector<Question> Database::questions(const Filter& filter) const {
  std::vector<Question> found;
  connection_.run("SELECT " + question_columns + " FROM questions" + filter_clause(filter),
                  {filter.model, filter.kernel}, [&](const SqlRow& row) { found.push_back(question_in(row)); });
  return found;
}

std::vector<Trial> Database::trials(const Question& question) const {
  std::vector<Trial> found;
  each_trial(question, [&](const Trial& trial) { found.push_back(trial); });
  return found;
}

std::shared_ptr<const Database::RowIds> Database::trial_order(const Question& question) const {
  const std::lock_guard turn(reading_trials);
  const std::string id = question.id();
  int64_t last = 0;
  connection_.run("SELECT max(rowid) FROM trials WHERE question = ?", {id},
                  [&](const SqlRow& row) { last = row.integer(0); });
  std::erase_if(trial_orders_, [](const auto& known) { return known.second.expired(); });
  // Trials are only ever added, so the last stands for all before it.
  if (auto shared = trial_orders_[last].lock()) return shared;
  auto order = std::make_shared<RowIds>();
  connection_.run("SELECT rowid FROM trials WHERE question = ? AND rowid <= ? ORDER BY finished, run, sequence",
                  {id, last}, [&](const SqlRow& row) { order->push_back(row.integer(0)); });
  trial_orders_[last] = order;
  return order;
}

void Database::each_trial(const Question& question, const std::function<void(const Trial&)>& visit) const {
  const std::shared_ptr<const RowIds> order = trial_order(question);
  for (std::span<const int64_t> left = *order; !left.empty();) {
    const auto rows = left.first(std::min(left.size(), trials_a_read));
    left = left.subspan(rows.size());
    std::vector<Trial> batch;
    std::unique_lock turn(reading_trials);
    // A CROSS JOIN keeps the order of the list.
    connection_.run(
        "SELECT config, outcome, samples, cause, checked, clock, build_seconds, run, sequence, finished "
        "FROM json_each(?) CROSS JOIN trials ON trials.rowid = value WHERE question = ?",
        {fmt::format("[{}]", fmt::join(rows, ",")), question.id()}, [&](const SqlRow& row) {
          batch.push_back({from_column<Config>(row.text(0)), parse_outcome(row.text(1)),
                           from_column<std::vector<double>>(row.text(2)), row.text(3), row.text(4), row.text(5),
                           row.real(6), row.text(7), row.integer(8), row.integer(9)});
        });
    turn.unlock();
    if (batch.size() != rows.size())
      fail(Status::failed, "Trials were taken out of {} while they were read; try again.", connection_.path().string());
    for (const Trial& trial : batch) visit(trial);
  }
}

void Database::save_result(const Result& result) const {
  connection_.run(
      "REPLACE INTO winners VALUES (?, ?, ?, ?, ?, ?)",
      {result.question.id(), result.run, result.sequence, result.time.median, dump(result), result.finished});
}

void Database::renew(const Question& question) const {
  connection_.run("UPDATE winners SET finished = ? WHERE question = ?", {microseconds_now(), question.id()});
}

void Database::amend(const Result& result) const {
  // A step of `finished` changes the revision.
  connection_.run("UPDATE winners SET result = json_set(?, '$.amended', ?), finished = finished + 1 WHERE question = ?",
                  {dump(result), microseconds_now(), result.question.id()});
}

void Database::restate(const Result& result) const {
  connection_.run(
      "UPDATE winners SET result = json_set(?, '$.amended', coalesce(json_extract(result, '$.amended'), 0)), "
      "finished = finished + 1 WHERE question = ?",
      {dump(result), result.question.id()});
}

std::optional<Result> Database::result(const Question& question) const {
  std::optional<Result> found;
  connection_.run("SELECT result FROM winners WHERE question = ?", {question.id()},
                  [&](const SqlRow& row) { found = from_column<Result>(row.text(0)); });
  return found;
}

std::vector<Entry> Database::entries(const Filter& filter) const {
  std::vector<Entry> found;
  connection_.run("SELECT " + question_columns + ", finished, result FROM questions JOIN winners ON question = id" +
                      filter_clause(filter),
                  {filter.model, filter.kernel}, [&](const SqlRow& row) {
                    found.push_back({question_in(row), row.integer(6), row.text(7)});
                  });
  drop_superseded(found);
  return found;
}

std::string Database::revision() const {
  std::string revision;
  connection_.run(
      "SELECT count(*) || ' ' || coalesce(sum(t % 1000000007), 0) "
      "FROM (SELECT finished AS t FROM winners UNION ALL SELECT seen FROM devices)",
      {}, [&](const SqlRow& row) { revision = row.text(0); });
  return revision;
}

bool Database::is_intact() const {
  return connection_.integer("SELECT quick_check = 'ok' FROM pragma_quick_check LIMIT 1") != 0 &&
         connection_.integer("SELECT count(*) FROM winners WHERE NOT json_valid(result)") == 0;
}

void Database::merge(const std::vector<std::filesystem::path>& files) const { merge_files(connection_, files); }

}  // namespace hnstune
