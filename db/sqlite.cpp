#include "db/sqlite.hpp"

#include <sqlite3.h>

#include "core/error.hpp"

namespace hnstune {

std::string SqlRow::text(int column) const {
  const auto* bytes = reinterpret_cast<const char*>(sqlite3_column_text(statement_, column));
  return bytes == nullptr ? "" : std::string(bytes, sqlite3_column_bytes(statement_, column));
}

int64_t SqlRow::integer(int column) const { return sqlite3_column_int64(statement_, column); }
double SqlRow::real(int column) const { return sqlite3_column_double(statement_, column); }

Connection::Connection(std::filesystem::path path, bool create)
    : path_(std::move(path)), handle_(nullptr, sqlite3_close) {
  sqlite3* opened = nullptr;
  // An absolute path is never taken for a URI or for ":memory:".
  const std::string name = path_.empty() ? ":memory:" : std::filesystem::absolute(path_).string();
  const int code =
      sqlite3_open_v2(name.c_str(), &opened, SQLITE_OPEN_READWRITE | (create ? SQLITE_OPEN_CREATE : 0), nullptr);
  handle_.reset(opened);
  check(code);
  sqlite3_busy_timeout(opened, 120'000);
}

void Connection::check(int code) const {
  const char* remedy = "check the file, or name another with --db";
  switch (code) {
    case SQLITE_OK:
    case SQLITE_ROW:
    case SQLITE_DONE: return;
    case SQLITE_NOTADB:
    case SQLITE_CORRUPT: remedy = "it is damaged, so restore it, or name a new one with --db"; break;
    case SQLITE_READONLY:
    case SQLITE_CANTOPEN: remedy = "make it and its folder writable, or name another with --db"; break;
    case SQLITE_FULL:
    case SQLITE_IOERR: remedy = "free some disk space and run again, and finished trials will be reused"; break;
    default: break;
  }
  fail(Status::failed, "Cannot use the database {}: {}; {}.", path_.string(), sqlite3_errmsg(handle_.get()), remedy);
}

void Connection::script(const char* sql) const { check(sqlite3_exec(handle_.get(), sql, nullptr, nullptr, nullptr)); }

void Connection::run(const std::string& sql, const SqlValues& values,
                     const std::function<void(const SqlRow&)>& each_row) const {
  sqlite3_stmt* statement = nullptr;
  check(sqlite3_prepare_v2(handle_.get(), sql.c_str(), -1, &statement, nullptr));
  const std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> owner(statement, sqlite3_finalize);
  int index = 0;
  for (const auto& value : values) {
    ++index;
    if (const auto* whole = std::get_if<int64_t>(&value)) check(sqlite3_bind_int64(statement, index, *whole));
    if (const auto* real = std::get_if<double>(&value)) check(sqlite3_bind_double(statement, index, *real));
    if (const auto* words = std::get_if<std::string>(&value)) {
      check(sqlite3_bind_text(statement, index, words->data(), static_cast<int>(words->size()), nullptr));
    }
  }
  int code = SQLITE_OK;
  while ((code = sqlite3_step(statement)) == SQLITE_ROW) {
    if (each_row) each_row(SqlRow(statement));
  }
  check(code);
}

int64_t Connection::integer(const std::string& sql) const {
  int64_t value = 0;
  run(sql, {}, [&](const SqlRow& row) { value = row.integer(0); });
  return value;
}

void Connection::transaction(const std::function<void()>& body) const {
  script("BEGIN IMMEDIATE");
  try {
    body();
    script("COMMIT");
  } catch (...) {
    sqlite3_exec(handle_.get(), "ROLLBACK", nullptr, nullptr, nullptr);
    throw;
  }
}

}  // namespace hnstune
