#include "api/workspace.hpp"

#include "core/error.hpp"
#include "core/os/host.hpp"

namespace hnstune {

std::filesystem::path Workspace::db_path() const {
  if (std::string named = db.empty() ? os::variable("HNSTUNE_DB") : db; !named.empty()) return named;
  if (os::data_folder().empty()) refuse("There is no home folder to keep the database in; name a file with --db.");
  return os::data_folder() / "hnstune" / "hnstune.db";
}

}  // namespace hnstune
