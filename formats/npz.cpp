#include "formats/npz.hpp"

#include <fmt/ranges.h>
#include <unzip.h>
#include <zip.h>

#include <array>
#include <cerrno>
#include <cstring>

#include "core/error.hpp"
#include "core/text.hpp"
#include "formats/npy.hpp"

namespace hnstune {
namespace {

using Archive = std::unique_ptr<void, int (*)(unzFile)>;

void require_intact(bool intact, const std::string& name) {
  if (!intact) refuse("{} is not an intact .npz archive; it may be damaged or cut short.", name);
}

void require_written(int status) {
  if (status != ZIP_OK) fail(Status::failed, "Cannot write the output: {}; send it somewhere else.", strerror(errno));
}

/// With the first array as the current one.
Archive open_archive(const FileName& file) {
  Archive archive(unzOpen64(file.path.c_str()), unzClose);
  require_intact(archive != nullptr, file.name);
  return archive;
}

class MemberBuffer : public InputBuffer {
 public:
  MemberBuffer(const FileName& file, size_t member) : name_(file.name), archive_(open_archive(file)) {
    for (size_t i = 0; i < member; ++i) check(unzGoToNextFile(archive_.get()));
    check(unzGetCurrentFileInfo64(archive_.get(), &info_, nullptr, 0, nullptr, 0, nullptr, 0));
    check(unzOpenCurrentFile(archive_.get()));
  }

  [[nodiscard]] uint64_t expected_bytes() const override { return info_.uncompressed_size; }
  [[nodiscard]] bool is_plain() const override { return false; }

 private:
  void check(int status) const { require_intact(status >= 0, name_); }

  size_t unpack(char* to, unsigned most) override {
    if (closed_) return 0;
    const int count = unzReadCurrentFile(archive_.get(), to, most);
    check(count);
    closed_ = unzeof(archive_.get()) == 1;
    if (closed_) check(unzCloseCurrentFile(archive_.get()));  // This compares the checksum.
    return count;
  }

  void move(uint64_t from, uint64_t to) override {
    if (to < from) {
      check(unzOpenCurrentFile(archive_.get()));
      closed_ = false;
      from = 0;
    }
    std::array<char, 1 << 14> skipped{};
    for (size_t count = 1; from < to && count > 0; from += count)
      count = unpack(skipped.data(), std::min<uint64_t>(skipped.size(), to - from));
  }

  std::string name_;
  Archive archive_;
  unz_file_info64 info_{};
  bool closed_ = false;
};

}  // namespace

Npz::Npz(Input& in) : file_(in.file) {
  if (in.bytes->ahead().starts_with("PK\5\6")) refuse("{} is an archive with no array in it.", file_.name);
  if (!in.bytes->is_plain()) file_.path = copy_.emplace(in, file_.name).path;
  const Archive archive = open_archive(file_);
  for (int status = UNZ_OK; status != UNZ_END_OF_LIST_OF_FILE; status = unzGoToNextFile(archive.get())) {
    std::array<char, 256> name{};
    require_intact(status == UNZ_OK && unzGetCurrentFileInfo64(archive.get(), nullptr, name.data(), name.size() - 1,
                                                               nullptr, 0, nullptr, 0) == UNZ_OK,
                   file_.name);
    const std::string_view member = name.data();
    if (!member.ends_with(".npy"))
      refuse("{} is a zip archive that holds {}, which is no .npy array; unpack it.", file_.name, excerpt(member));
    names_.push_back(printable(member.substr(0, member.size() - 4)));
  }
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

NpzWriter::NpzWriter(int fd) : zip_(nullptr, [](void* zip) { return zipClose(zip, nullptr); }) {
  if (!seek_to_start(fd)) refuse("A .npz output must be a plain file.");
  zip_.reset(zipOpen64(fmt::format("/proc/self/fd/{}", fd).c_str(), APPEND_STATUS_CREATE));
  require_written(zip_ ? ZIP_OK : ZIP_ERRNO);
}

void NpzWriter::start_array(const std::string& name, const std::string& type, uint64_t count) {
  flush();
  zip_fileinfo info{};
  info.tmz_date.tm_mday = 1;  // The first day that the format knows, so that equal results are equal files.
  require_written(zipOpenNewFileInZip64(zip_.get(), (name + ".npy").c_str(), &info, nullptr, 0, nullptr, 0, nullptr,
                                        /*method=*/0, /*level=*/0, /*zip64=*/1));
  waiting_ = npy_header(type, fmt::format("{},", count));
}

void NpzWriter::write(const void* elements, size_t bytes) {
  waiting_.append(static_cast<const char*>(elements), bytes);
  if (waiting_.size() > 1 << 20) flush();
}

void NpzWriter::flush() {
  if (!waiting_.empty()) require_written(zipWriteInFileInZip(zip_.get(), waiting_.data(), waiting_.size()));
  waiting_.clear();
}

void NpzWriter::finish() {
  flush();
  require_written(zipClose(zip_.release(), nullptr));
}

}  // namespace hnstune
