#include "formats/npz.hpp"

#include <fmt/ranges.h>
#include <zip.h>

#include <array>

#include "core/error.hpp"
#include "core/text.hpp"

namespace hnstune {
namespace {

using Archive = std::unique_ptr<zip_t, void (*)(zip_t*)>;

[[noreturn]] void refuse_damaged(const std::string& name) {
  refuse("{} is not an intact .npz archive; it may be damaged or cut short.", name);
}

void require_built(bool built) {
  if (!built) fail(Status::failed, "The results are too many to hold for a .npz; write .npy or text, which stream.");
}

Archive open_archive(const FileName& file) {
  Archive archive(zip_open(file.path.c_str(), ZIP_RDONLY, nullptr), zip_discard);
  if (!archive) refuse_damaged(file.name);
  return archive;
}

class MemberBuffer : public InputBuffer {
 public:
  MemberBuffer(const FileName& file, size_t index) : name_(file.name), archive_(open_archive(file)), index_(index) {
    restart();
  }

  [[nodiscard]] uint64_t expected_bytes() const override {
    zip_stat_t status{};
    zip_stat_index(archive_.get(), index_, 0, &status);
    return status.size;
  }

  [[nodiscard]] bool is_plain() const override { return false; }

 private:
  void restart() {
    member_.reset(zip_fopen_index(archive_.get(), index_, 0));
    if (!member_) refuse_damaged(name_);
  }

  size_t unpack(char* to, unsigned most) override {
    const zip_int64_t count = zip_fread(member_.get(), to, most);
    if (count < 0) refuse_damaged(name_);
    return count;
  }

  void move(uint64_t from, uint64_t to) override {
    if (to < from) {
      restart();
      from = 0;
    }
    std::array<char, 1 << 14> skipped{};
    for (size_t count = 1; from < to && count > 0; from += count)
      count = unpack(skipped.data(), std::min<uint64_t>(skipped.size(), to - from));
  }

  std::string name_;
  Archive archive_;
  size_t index_;
  std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> member_{nullptr, zip_fclose};
};

}  // namespace

Npz::Npz(Input& in) : file_(in.file) {
  if (!in.bytes->is_plain()) file_.path = copy_.emplace(in, file_.name).path;
  const Archive archive = open_archive(file_);
  for (zip_int64_t i = 0; i < zip_get_num_entries(archive.get(), 0); ++i) {
    const char* name = zip_get_name(archive.get(), i, 0);
    if (name == nullptr) refuse_damaged(file_.name);
    const std::string_view member = name;
    if (!member.ends_with(".npy"))
      refuse("{} is a zip archive that holds {}, which is no .npy array; unpack it.", file_.name, excerpt(member));
    names_.push_back(printable(member.substr(0, member.size() - 4)));
  }
  if (names_.empty()) refuse("{} is an archive with no array in it.", file_.name);
}

std::unique_ptr<Input> Npz::open(size_t array) const {
  return std::make_unique<Input>(file_, std::make_unique<MemberBuffer>(file_, array));
}

std::unique_ptr<Input> Npz::open_only() const {
  if (names_.size() > 1) {
    refuse("{} holds {} arrays, '{}'; save the one that is meant in a file of its own.", file_.name, names_.size(),
           fmt::join(names_, "', '"));
  }
  return open(0);
}

void write_npz(int fd, const std::vector<NamedArray>& arrays) {
  const std::unique_ptr<zip_source_t, void (*)(zip_source_t*)> memory(zip_source_buffer_create(nullptr, 0, 0, nullptr),
                                                                      zip_source_free);
  Archive archive(zip_open_from_source(memory.get(), ZIP_TRUNCATE, nullptr), zip_discard);
  require_built(archive != nullptr);
  zip_source_keep(memory.get());  // The archive has taken the first reference.
  for (const auto& [name, npy] : arrays) {
    zip_source_t* source = zip_source_buffer(archive.get(), npy.data(), npy.size(), 0);
    const zip_int64_t index = zip_file_add(archive.get(), (name + ".npy").c_str(), source, 0);
    require_built(index >= 0 && zip_set_file_compression(archive.get(), index, ZIP_CM_STORE, 0) == 0);
  }
  require_built(zip_close(archive.get()) == 0);
  std::ignore = archive.release();  // Closing has freed it.
  require_built(zip_source_open(memory.get()) == 0);
  std::string block(1 << 20, '\0');
  for (zip_int64_t count = 0; (count = zip_source_read(memory.get(), block.data(), block.size())) > 0;)
    write_all(fd, {block.data(), static_cast<size_t>(count)});
}

}  // namespace hnstune
