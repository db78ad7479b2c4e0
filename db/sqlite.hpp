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
  /// Opens for writing where the file allows it, since even a reader may have a killed writer's journal to roll back.
  Connection(std::filesystem::path path, bool create);

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  void script(const char* sql) const;
  void run(const std::string& sql, const SqlValues& values = {},
           const std::function<void(const SqlRow&)>& each_row = {}) const;
  [[nodiscard]] int64_t integer(const std::string& sql) const;
  /// All of `body` or none of it. Takes the write lock first, so that two writers queue and cannot deadlock.
  void transaction(const std::function<void()>& body) const;

 private:
  void check(int code) const;

  std::filesystem::path path_;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> handle_;
};

}  // namespace hnstune
