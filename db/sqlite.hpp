// RAII over SQLite's C API. Values reach SQL only as bound parameters.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <variant>
#include <vector>

struct sqlite3;
struct sqlite3_stmt;

namespace hnstune {

using SqlValues = std::vector<std::variant<std::nullptr_t, int64_t, double, std::string>>;

class SqlRow {
 public:
  explicit SqlRow(sqlite3_stmt* statement) : statement_(statement) {}
  [[nodiscard]] std::string text(int column) const;
  [[nodiscard]] int64_t integer(int column) const;
  [[nodiscard]] double real(int column) const;

 private:
  sqlite3_stmt* statement_;
};

class Connection {
 public:
  /// Opens for writing where the file, its journal and its folder all allow it, since even a reader may have a killed
  /// writer's journal to roll back. Otherwise it changes none of them, and reads the last committed state.
  /// An empty path makes a temporary database, which has no name on disk.
  Connection(std::filesystem::path path, bool create);

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  void script(const char* sql) const;
  void run(const std::string& sql, const SqlValues& values = {},
           const std::function<void(const SqlRow&)>& each_row = {}) const;
  [[nodiscard]] int64_t integer(const std::string& sql) const;
  /// All of `body` or none of it. Takes the write lock first, so that two writers queue and cannot deadlock.
  void transaction(const std::function<void()>& body) const;
  /// Attaches a temporary copy of `source` as `other`.
  void attach_copy(const Connection& source) const;

 private:
  void check(int code) const;
  /// Returns SQLite's code, and does not throw for it.
  [[nodiscard]] int try_run(const std::string& sql, const SqlValues& values,
                            const std::function<void(const SqlRow&)>& each_row) const;
  void switch_to_recovered_copy() const;

  std::filesystem::path path_;
  // A writer can be killed at any time, so any query may have to switch to a recovered copy.
  mutable std::unique_ptr<sqlite3, int (*)(sqlite3*)> handle_;
};

}  // namespace hnstune
