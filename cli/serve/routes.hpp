// What the service answers at each address.
#pragma once

#include <httplib.h>

#include "cli/serve/watcher.hpp"

namespace hnstune::cli {

class Routes {
 public:
  explicit Routes(const std::filesystem::path& database) : path_(database), watcher_(database) {}

  /// For many threads at once. Throws Error.
  void answer(const httplib::Request& request, httplib::Response& response);

 private:
  void send_report(const httplib::Request& request, httplib::Response& response);

  std::filesystem::path path_;
  Watcher watcher_;
  std::mutex reporting_;  ///< one at a time, so that a crowd takes no more memory than one
  /// The last report, which also answers those who asked for the same while it was made.
  struct {
    std::string subject, page;
    std::chrono::steady_clock::time_point finished;
  } report_;
};

}  // namespace hnstune::cli
