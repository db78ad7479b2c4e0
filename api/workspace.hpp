// What every call of the engine is given: where the database is, and how its caller hears from it and stops it.
#pragma once

#include "core/control.hpp"
#include "db/database.hpp"

namespace hnstune {

struct Workspace {
  std::string db;  ///< empty for HNSTUNE_DB, or else the user's data folder
  Control control;

  [[nodiscard]] std::filesystem::path db_path() const;
  [[nodiscard]] Database read_db() const { return Database::for_reading(db_path()); }
  [[nodiscard]] Database write_db() const { return Database::for_writing(db_path()); }
};

}  // namespace hnstune
