// What `weights` and `distance` share: their options, and the reading of matrices.
#pragma once

#include "api/job_runner.hpp"
#include "cli/jobs.hpp"
#include "formats/matrix_file.hpp"

namespace hnstune::cli {

struct CodeOptions {
  JobOptions job;
  std::vector<std::string> files;
  std::string shard, checkpoint, alist;
  bool parity_check = false, generator = false, combine = false;

  [[nodiscard]] Share share() const;
  /// Fails now, and not after hours, if the result cannot be written.
  void try_output() const;
  void deliver(const std::string& text) const;
};

void add_code_options(CLI::App& command, CodeOptions& options);
std::filesystem::path checkpoint_folder(const Context& context);
/// Passes on the reader's notes. What the options say of the matrix goes before what the file does.
MatrixFile read_matrix(const CodeOptions& options, const std::string& path);
void tell_what_ran(const std::list<JobRunner::Site>& sites, double seconds);

}  // namespace hnstune::cli
