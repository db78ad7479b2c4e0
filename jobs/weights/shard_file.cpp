#include "jobs/weights/shard_file.hpp"

#include <map>
#include <sstream>

#include "core/error.hpp"
#include "core/text.hpp"
#include "formats/lines.hpp"
#include "jobs/shards.hpp"

namespace hnstune::weights {

std::string shard_text(const Shard& shard, std::optional<uint64_t> slices) {
  std::string header = fmt::format("# hnstune-shard version=1 code={} n={} k={} dual={:d} shard={} of={}", shard.code,
                                   shard.length, shard.dimension, shard.dual, shard.index, shard.count);
  if (slices) header += fmt::format(" slices={}", *slices);
  std::string lines;
  for (size_t w = 0; w < shard.counts.size(); ++w) {
    if (shard.counts[w] != 0) lines += fmt::format("{} {}\n", w, shard.counts[w]);
  }
  return fmt::format("{} check={}\n{}", header, digest(header + lines), lines);
}

ShardFile read_shard(const std::string& path) {
  std::istringstream in(read_shard_text(path, 1 << 26));
  LineReader lines(in, path, 1 << 26);
  std::map<std::string, std::string> header;
  std::map<uint64_t, uint64_t> counts;
  while (const auto line = lines.next()) {
    const auto words = split(*line, " \t=");
    if (trim(*line).starts_with("# hnstune-shard")) {
      if (!header.empty()) refuse("{}: a second shard starts here; give each shard its own file.", lines.where());
      for (size_t i = 0; i + 1 < words.size(); i += 2) header[std::string(words[i])] = words[i + 1];
    } else if (words.size() == 2 && parse_number<uint64_t>(words[0])) {
      counts[*parse_number<uint64_t>(words[0])] += parse_number<uint64_t>(words[1]).value_or(0);
    }
  }
  if (header.empty()) refuse("{} is not the output of 'hnstune weights --shard'; run that shard again.", path);
  if (header["version"] != "1") refuse("{} is from another version of hnstune; run all shards with one version.", path);
  const auto field = [&](const char* name) { return parse_number<uint64_t>(header[name]).value_or(0); };
  ShardFile file{{header["code"],
                  std::min(field("n"), max_length),
                  field("k"),
                  field("dual") == 1,
                  field("shard"),
                  field("of"),
                  {}},
                 {}};
  if (header.contains("slices")) file.slices = field("slices");
  file.shard.counts.resize(file.shard.length + 1);
  for (const auto& [w, count] : counts) file.shard.counts[std::min(w, file.shard.length)] += count;
  if (shard_text(file.shard, file.slices).find(" check=" + header["check"] + '\n') == std::string::npos) {
    refuse("{} is damaged or cut short, since its checksum is off; run that shard again.", path);
  }
  return file;
}

Shard combine_shards(const std::vector<std::string>& paths) {
  Shard whole;
  ShardRoll roll;
  for (const std::string& path : paths) {
    const auto [shard, slices] = read_shard(path);
    if (slices) refuse("{} is the checkpoint of an unfinished shard; run that shard to its end.", path);
    roll.add(path, shard.code, {shard.index, shard.count});
    if (whole.counts.empty()) {
      whole = shard;
    } else {
      add_counts(whole.counts, shard.counts);
    }
  }
  roll.require_all();
  whole.index = 0;
  whole.count = 1;
  return whole;
}

}  // namespace hnstune::weights
