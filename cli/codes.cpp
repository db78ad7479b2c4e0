#include "cli/codes.hpp"

#include "core/input.hpp"
#include "core/text.hpp"

namespace hnstune::cli {

Share CodeOptions::share() const {
  if (shard.empty()) return {};
  const size_t slash = shard.find('/');
  const auto index = parse_number<uint64_t>(shard.substr(0, slash));
  const auto count = slash == std::string::npos ? std::nullopt : parse_number<uint64_t>(shard.substr(slash + 1));
  if (!index || !count || *index >= *count || *count > 1 << 20)
    refuse("The shard {} is not I/N with I from 0 to N - 1 and N up to 2^20.", excerpt(shard));
  return {*index, *count};
}

void CodeOptions::try_output() const {
  if (job.output.empty() || !is_replaceable(job.output)) return;
  for (const std::string& file : files) {
    if (std::error_code absent; std::filesystem::equivalent(file, job.output, absent))
      refuse("The result would replace {}; give --out another name.", file);
  }
  std::ignore = OutputFile(job.output).fd();
  if (checkpoint == job.output) refuse("Give --checkpoint and --out different files.");
}

void CodeOptions::deliver(const std::string& text) const {
  job.output.empty() ? print(text) : write_file(job.output, text);
}

void add_code_options(CLI::App& command, CodeOptions& options) {
  command.add_option("FILE", options.files, "Generator matrices, one in a file, or - for standard input")->required();
  auto* parity = command.add_flag("--parity-check", options.parity_check, "They are parity-check matrices");
  command.add_flag("--generator", options.generator, "They are generator matrices, whatever the files say")
      ->excludes(parity);
  command.add_option("--alist", options.alist, "Which an alist file gives first; else columns, if they are no fewer")
      ->check(CLI::IsMember({"columns-first", "rows-first"}));
  auto* shard = command.add_option("--shard", options.shard, "I/N: do share I of N, counted from 0");
  command.add_flag("--combine", options.combine, "The files are the outputs of all shards")
      ->excludes(parity)
      ->excludes(shard);
  command.add_option("--checkpoint", options.checkpoint, "The checkpoint file; else one beside the database");
  add_job_options(command, options.job);
}

std::filesystem::path checkpoint_folder(const Context& context) {
  return context.db_path().parent_path() / "hnstune-checkpoints";
}

MatrixFile read_matrix(const CodeOptions& options, const std::string& path) {
  MatrixFile file = parse_matrix(read_file(path, max_matrix_bytes), file_name(path).name, {true, options.alist});
  for (const std::string& note : file.notes) warn(note);
  if (options.parity_check || options.generator) {
    file.parity_check = options.parity_check;
  } else if (!file.parity_check_note.empty()) {
    (file.parity_check ? inform : warn)(file.parity_check_note);
  }
  return file;
}

void tell_what_ran(const std::list<JobRunner::Site>& sites, double seconds) {
  for (const JobRunner::Site& site : sites) {
    if (site.total.end.operations > 0) tell_what_ran(site.placement, site.total, "codewords", seconds);
  }
}

}  // namespace hnstune::cli
