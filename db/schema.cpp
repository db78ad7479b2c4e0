#include "db/schema.hpp"

#include <array>
#include <string>

#include "core/error.hpp"

namespace hnstune {
namespace {

constexpr int64_t application_id = 0x484e5354;  // "HNST"

/// Step i takes a database from version i to i + 1. A released step never changes.
const std::array migrations{
#include "schema_1.sql.inc"
};

void add_rows(const Connection& to, const Connection& from) {
  to.attach_copy(from);
  to.transaction([&] {
    to.script(
#include "merge.sql.inc"
    );
  });
  to.script("DETACH other");
}

}  // namespace

int64_t schema_version(const Connection& connection) {
  int64_t version = 0;
  bool ours = false;
  connection.run("SELECT *, (SELECT count(*) FROM sqlite_master) FROM pragma_user_version, pragma_application_id", {},
                 [&](const SqlRow& row) {
                   version = row.integer(0);
                   ours = version == 0 ? row.integer(2) == 0 : version > 0 && row.integer(1) == application_id;
                 });
  const std::string name = connection.path().string();
  if (version > std::ssize(migrations)) {
    fail(Status::failed,
         "The database {} has schema version {}, from a newer hnstune; upgrade, or name another with --db.", name,
         version);
  }
  if (!ours) fail(Status::failed, "{} is not an hnstune database; name another with --db.", name);
  return version;
}

void migrate(const Connection& connection) {
  if (schema_version(connection) == std::ssize(migrations)) return;
  connection.transaction([&] {
    for (size_t step = schema_version(connection); step < migrations.size(); ++step)
      connection.script(migrations.at(step));
    connection.run(fmt::format("PRAGMA application_id = {}", application_id));
    connection.run(fmt::format("PRAGMA user_version = {}", migrations.size()));
  });
}

void merge_files(const Connection& connection, const std::vector<std::filesystem::path>& files) {
  // One transaction can hold only a few attached files, so they are first united in a scratch database.
  const Connection scratch({}, true);
  scratch.script("PRAGMA synchronous = OFF; PRAGMA journal_mode = MEMORY; PRAGMA cache_size = -32000");
  migrate(scratch);
  for (const auto& file : files) {
    if (!std::filesystem::is_regular_file(file)) refuse("There is no database {}; nothing was merged.", file.string());
    const Connection source(file, false);
    if (schema_version(source) == 0) continue;
    try {
      add_rows(scratch, source);
    } catch (const Error& error) {
      fail(Status::failed, "Nothing was merged, because {} could not be copied ({})", file.string(), error.what());
    }
  }
  connection.script("PRAGMA cache_size = -32000");
  add_rows(connection, scratch);
}

}  // namespace hnstune
