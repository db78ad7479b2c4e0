#include "db/sqlite.hpp"

#include <sqlite3.h>

#include <algorithm>
#include <utility>

#include "core/error.hpp"
#include "core/files.hpp"
#include "core/os/host.hpp"
#include "db/journal.hpp"

namespace hnstune {
namespace {

std::filesystem::path journal_of(const std::filesystem::path& database) { return database.string() + "-journal"; }

/// With only some of these rights, SQLite would start to roll a journal back and then fail. A writer does not ask about
/// the journal, which may be that of another user's transaction that is about to end.
bool may_change_database(const std::filesystem::path& path, bool is_writer) {
  std::error_code reported_by_open;
  const std::filesystem::path file = std::filesystem::weakly_canonical(path, reported_by_open);
  if (!std::filesystem::exists(file, reported_by_open)) return true;
  return !is_write_protected(file) && !is_write_protected(file.parent_path()) &&
         (is_writer || !is_write_protected(journal_of(file)));
}

/// A small copy needs no writable folder, and a large one must not fill the memory.
constexpr sqlite3_int64 largest_copy_in_memory = 8 << 20;

/// Through SQLite's own descriptor, because closing another would drop all of this process's locks on the file.
sqlite3_file* file_of(sqlite3* handle) {
  sqlite3_file* file = nullptr;
  sqlite3_file_control(handle, "main", SQLITE_FCNTL_FILE_POINTER, static_cast<void*>(&file));
  return file;
}

/// An empty database with room for `size` bytes, which has no name on disk.
sqlite3* open_for_copy(sqlite3_int64 size) {
  const bool in_memory = size <= largest_copy_in_memory;
  std::filesystem::path folder;
  if (!in_memory && make_private_folder(os::variable("TMPDIR", "/var/tmp"), "hnstune-", folder)) return nullptr;
  sqlite3* opened = nullptr;
  const int code = sqlite3_open_v2((folder / "copy").c_str(), &opened, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE,
                                   in_memory ? "memdb" : nullptr);
  if (!in_memory) std::filesystem::remove_all(folder);
  if (code == SQLITE_OK) return opened;
  sqlite3_close(opened);
  return nullptr;
}

bool copy_last_commit(sqlite3_file* from, sqlite3_int64 size, std::istream& journal, sqlite3_file* to) {
  bool copied = true;
  const auto put = [&](size_t offset, std::string_view bytes) {
    copied = copied && to->pMethods->xWrite(to, bytes.data(), static_cast<int>(bytes.size()),
                                            static_cast<sqlite3_int64>(offset)) == SQLITE_OK;
  };
  constexpr sqlite3_int64 largest_page = 1 << 16;  // SQLite's own reads are never longer.
  std::string block;
  for (sqlite3_int64 at = 0; copied && at < size; at += largest_page) {
    block.resize(std::min(largest_page, size - at));
    copied = from->pMethods->xRead(from, block.data(), static_cast<int>(block.size()), at) == SQLITE_OK;
    put(at, block);
  }
  const auto committed = static_cast<sqlite3_int64>(roll_back(journal, size, put));
  return copied && (committed >= size || to->pMethods->xTruncate(to, committed) == SQLITE_OK);
}

}  // namespace

std::string SqlRow::text(int column) const {
  const auto* bytes = reinterpret_cast<const char*>(sqlite3_column_text(statement_, column));
  return bytes == nullptr ? "" : std::string(bytes, sqlite3_column_bytes(statement_, column));
}

int64_t SqlRow::integer(int column) const { return sqlite3_column_int64(statement_, column); }
double SqlRow::real(int column) const { return sqlite3_column_double(statement_, column); }

Connection::Connection(std::filesystem::path path, bool create)
    : path_(std::move(path)), handle_(nullptr, sqlite3_close) {
  // An absolute path is never taken for a URI or for ":memory:".
  const std::string name = path_.empty() ? "" : std::filesystem::absolute(path_).string();
  const int writing = SQLITE_OPEN_READWRITE | (create ? SQLITE_OPEN_CREATE : 0);
  const int flags = may_change_database(name, create) ? writing : SQLITE_OPEN_READONLY;
  sqlite3* opened = nullptr;
  const int code = sqlite3_open_v2(name.c_str(), &opened, flags, nullptr);
  handle_.reset(opened);
  check(code);
  sqlite3_busy_timeout(opened, 120'000);
}

void Connection::switch_to_recovered_copy() const {
  decltype(handle_) copy(nullptr, sqlite3_close);
  {
    sqlite3_file* file = file_of(handle_.get());
    const int locked = file->pMethods->xLock(file, SQLITE_LOCK_SHARED);
    if (locked == SQLITE_BUSY) return;  // A writer is rolling the journal back, and the next try waits for it.
    check(locked);
    const auto unlock = [](sqlite3_file* held) { held->pMethods->xUnlock(held, SQLITE_LOCK_NONE); };
    const std::unique_ptr<sqlite3_file, decltype(unlock)> lock(file, unlock);
    const std::filesystem::path journal_path = journal_of(sqlite3_db_filename(handle_.get(), "main"));
    if (!std::filesystem::exists(journal_path)) return;
    std::ifstream journal = open_input(journal_path);
    sqlite3_int64 size = 0;
    check(file->pMethods->xFileSize(file, &size));
    copy.reset(open_for_copy(size));
    if (!copy || !copy_last_commit(file, size, journal, file_of(copy.get()))) {
      fail(Status::failed,
           "A writer of {} was killed, and no copy can be made to undo its work in; set TMPDIR to a folder with room, "
           "or open it once as a user who may write to it.",
           path_.string());
    }
  }
  handle_ = std::move(copy);
  script("PRAGMA query_only = ON");
}

void Connection::check(int code) const {
  const char* remedy = "check the file, or name another with --db";
  switch (code & 0xff) {  // The higher bits only refine the cause.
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
  const char* cause = code == sqlite3_errcode(handle_.get()) ? sqlite3_errmsg(handle_.get()) : sqlite3_errstr(code);
  fail(Status::failed, "Cannot use the database {}: {}; {}.", path_.empty() ? "in TMPDIR" : path_.string(), cause,
       remedy);
}

void Connection::script(const char* sql) const { check(sqlite3_exec(handle_.get(), sql, nullptr, nullptr, nullptr)); }

void Connection::run(const std::string& sql, const SqlValues& values,
                     const std::function<void(const SqlRow&)>& each_row) const {
  int code = SQLITE_OK;
  // SQLite meets a killed writer's journal when it locks the file, so before any row.
  while ((code = try_run(sql, values, each_row)) == SQLITE_READONLY &&
         sqlite3_extended_errcode(handle_.get()) == SQLITE_READONLY_ROLLBACK) {
    switch_to_recovered_copy();
  }
  check(code);
}

int Connection::try_run(const std::string& sql, const SqlValues& values,
                        const std::function<void(const SqlRow&)>& each_row) const {
  sqlite3_stmt* statement = nullptr;
  int code = sqlite3_prepare_v2(handle_.get(), sql.c_str(), -1, &statement, nullptr);
  if (code != SQLITE_OK) return code;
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
  while ((code = sqlite3_step(statement)) == SQLITE_ROW) {
    if (each_row) each_row(SqlRow(statement));
  }
  return code;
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

void Connection::attach_copy(const Connection& source) const {
  script("ATTACH '' AS other");
  sqlite3_backup* copy = sqlite3_backup_init(handle_.get(), "other", source.handle_.get(), "main");
  if (copy == nullptr) return check(sqlite3_errcode(handle_.get()));
  const int code = sqlite3_backup_step(copy, -1);
  sqlite3_backup_finish(copy);
  check(code);
}

}  // namespace hnstune
