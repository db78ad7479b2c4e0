#include "jobs/distance/records.hpp"

#include <sstream>

#include "core/json.hpp"
#include "core/text.hpp"
#include "formats/lines.hpp"

namespace hnstune {

HNSTUNE_DEFINE_JSON(BitMatrix, columns, rows)
HNSTUNE_DEFINE_JSON(Share, index, count)

namespace min_distance {

struct StoredCode {
  std::vector<std::string> files;
  std::vector<Code> sides;
};

struct Record {
  std::string plans;  ///< a digest of the proofs' fingerprints
  Share share;
  std::vector<Progress> progress;
  std::vector<StoredCode> codes;
};

HNSTUNE_DEFINE_JSON(Progress::Counted, slices, counts)
HNSTUNE_DEFINE_JSON(Progress, word, steps, position, examined, counted, runs)
HNSTUNE_DEFINE_JSON(Code, echelon, parity_check, stabilizers)
HNSTUNE_DEFINE_JSON(StoredCode, files, sides)
HNSTUNE_DEFINE_JSON(Record, plans, share, progress, codes)

namespace {

constexpr size_t max_record_bytes = 1 << 30;

std::string plans_of(const Codes& codes) {
  std::string all;
  for (const NamedCode& code : codes) {
    for (const Proof& proof : code.proofs) all += proof.fingerprint();
  }
  return digest(all);
}

Record record_of(const Codes& codes, Share share) {
  Record record{plans_of(codes), share};
  for (const NamedCode& code : codes) {
    for (const Proof& proof : code.proofs) record.progress.push_back(proof.progress());
  }
  return record;
}

std::string sealed(const char* kind, const Record& record) {
  const std::string body = dump(record);
  return fmt::format("# hnstune-distance-{} version=1 check={} {}\n", kind, digest(body), body);
}

/// Other lines, such as a log's, are passed over.
Record read_record(const std::string& path, const char* kind) {
  std::istringstream in(read_shard_text(path, max_record_bytes));
  LineReader lines(in, path, max_record_bytes);
  std::optional<Record> record;
  while (const auto line = lines.next()) {
    const size_t start = std::min(line->find('{'), line->size());
    const auto words = split(line->substr(0, start), " \t=");
    if (words.size() < 2 || words[1] != fmt::format("hnstune-distance-{}", kind)) continue;
    if (record) refuse("{}: a second {} starts here; give each its own file.", lines.where(), kind);
    if (words.size() > 3 && words[3] != "1") refuse("{} is from another version of hnstune; run it again.", path);
    const std::string_view body = trim(line->substr(start));
    if (words.back() != digest(body))
      refuse("{} is damaged or cut short, since its checksum is off; run it again.", path);
    record = Json::parse(body).get<Record>();
  }
  if (!record) refuse("{} is no {} of 'hnstune distance'.", path, kind);
  return *record;
}

}  // namespace

std::string shard_text(const Codes& codes, Share share) {
  Record record = record_of(codes, share);
  for (size_t i = 0; share.index == 0 && i < codes.size(); ++i) {
    record.codes.push_back({codes[i].files});
    for (const Proof& proof : codes[i].proofs) record.codes[i].sides.push_back(proof.code());
  }
  return sealed("shard", record);
}

Codes combine_shards(const std::vector<std::string>& paths) {
  ShardRoll roll;
  std::vector<Record> records;
  for (const std::string& path : paths) {
    const Record& record = records.emplace_back(read_record(path, "shard"));
    roll.add(path, record.plans, record.share);
  }
  roll.require_all();
  Codes codes;
  for (const auto& [files, sides] :
       std::ranges::min_element(records, {}, [](const Record& r) { return r.share.index; })->codes) {
    codes.push_back({files});
    for (const Code& side : sides) codes.back().proofs.emplace_back(side, Share{});
  }
  if (plans_of(codes) != records[0].plans)
    refuse("{} is from another version of hnstune; combine with that.", paths[0]);
  size_t at = 0;
  for (NamedCode& code : codes) {
    for (Proof& proof : code.proofs) {
      std::vector<Progress> shards;
      shards.reserve(records.size());
      for (const Record& record : records) shards.push_back(record.progress.at(at));
      proof.join(shards);
      ++at;
    }
  }
  return codes;
}

Checkpoint::Checkpoint(const std::filesystem::path& path, const std::filesystem::path& folder, Codes& codes,
                       Share share, const Control& control)
    : codes_(codes),
      share_(share),
      file_(
          path.empty() ? folder / fmt::format("distance-{}-{}-of-{}", plans_of(codes), share.index, share.count) : path,
          control) {
  file_.resume([&](const std::string& saved) {
    const Record record = read_record(saved, "checkpoint");
    if (record.plans != plans_of(codes) || record.share.index != share.index || record.share.count != share.count)
      refuse("It belongs to another job.");
    size_t at = 0;
    for (NamedCode& code : codes) {
      for (Proof& proof : code.proofs) proof.resume(record.progress.at(at++));
    }
    control.inform(fmt::format("Resuming from {}.", saved));
  });
}

void Checkpoint::save() { file_.write(sealed("checkpoint", record_of(codes_, share_))); }

}  // namespace min_distance
}  // namespace hnstune
