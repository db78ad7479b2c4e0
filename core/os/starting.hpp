// What the two ways to start a process share.
#pragma once

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstring>
#include <map>
#include <vector>

#include "core/error.hpp"

namespace hnstune::os {

inline std::vector<std::string> environment_with(const std::map<std::string, std::string>& changes) {
  std::vector<std::string> variables;
  for (char** at = environ; *at != nullptr; ++at) {
    if (!changes.contains(std::string(*at, std::strcspn(*at, "=")))) variables.emplace_back(*at);
  }
  for (const auto& [name, value] : changes) variables.push_back(fmt::format("{}={}", name, value));
  return variables;
}

inline std::vector<char*> pointers_to(std::vector<std::string>& strings) {
  std::vector<char*> list(strings.size() + 1);
  std::transform(strings.begin(), strings.end(), list.begin(), [](std::string& s) { return s.data(); });
  return list;
}

inline sigset_t set_of(std::initializer_list<int> signals) {
  sigset_t set;
  sigemptyset(&set);
  for (const int signal : signals) sigaddset(&set, signal);
  return set;
}

inline void leave_no_core() {
  const rlimit none{0, 0};
  setrlimit(RLIMIT_CORE, &none);
}

}  // namespace hnstune::os
