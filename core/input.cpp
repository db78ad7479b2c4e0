#include "core/input.hpp"

#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <filesystem>

#include "core/error.hpp"

namespace hnstune {
namespace {

/// zlib passes on a file that is not gzipped as it is.
class GzipBuffer : public InputBuffer {
 public:
  explicit GzipBuffer(const FileName& file)
      : name_(file.name),
        file_(file.path == "-" ? gzdopen(duplicate_standard_input(), "rb") : gzopen(file.path.c_str(), "rbe"),
              gzclose) {
    if (!file_) refuse("Cannot read {}: {}; check the name.", name_, std::strerror(errno));
    if (std::filesystem::is_directory(file.path)) refuse("{} is a folder; name a file.", name_);
    if (file.path != "-" && std::filesystem::is_regular_file(file.path)) size_ = std::filesystem::file_size(file.path);
    gzbuffer(file_.get(), 1 << 16);
    gzipped_ = gzdirect(file_.get()) == 0;
  }

  [[nodiscard]] uint64_t expected_bytes() const override {
    if (!gzipped_) return size_;
    const auto used = static_cast<double>(std::max<z_off_t>(gzoffset(file_.get()), 1));
    return static_cast<uint64_t>(static_cast<double>(size_) / used * static_cast<double>(gztell(file_.get())));
  }

  [[nodiscard]] bool is_plain() const override { return !gzipped_ && size_ > 0; }

 private:
  size_t unpack(char* to, unsigned most) override {
    const int count = gzread(file_.get(), to, most);
    int code = Z_OK;
    const std::string_view problem = gzerror(file_.get(), &code);  // It starts with the path.
    if (code != Z_OK)
      refuse("Cannot read {}{}; it may be damaged or cut short.", name_, problem.substr(problem.rfind(": ")));
    return count;
  }

  void move(uint64_t /*from*/, uint64_t to) override {
    if (gzseek(file_.get(), static_cast<z_off_t>(to), SEEK_SET) < 0)
      refuse("{} cannot be read from start to end in one pass; save it to a file, and name that.", name_);
  }

  std::string name_;
  std::unique_ptr<gzFile_s, int (*)(gzFile)> file_;
  uint64_t size_ = 0;
  bool gzipped_ = false;
};

}  // namespace

FileName file_name(const std::string& path) { return {path, path == "-" ? "standard input" : path}; }

std::string_view InputBuffer::ahead() {
  sgetc();
  return {gptr(), egptr()};
}

size_t InputBuffer::pull(char* to, size_t most) {
  if (unpacked_ != next_) move(unpacked_, next_);
  const size_t count = unpack(to, std::min<size_t>(most, 1 << 30));
  unpacked_ = next_ += count;
  return count;
}

InputBuffer::int_type InputBuffer::underflow() {
  const size_t count = pull(block_.data(), block_.size());
  setg(block_.data(), block_.data(), block_.data() + count);
  return count == 0 ? traits_type::eof() : traits_type::to_int_type(block_[0]);
}

std::streamsize InputBuffer::xsgetn(char* to, std::streamsize most) {
  std::streamsize done = std::min(most, egptr() - gptr());
  std::copy_n(gptr(), done, to);
  gbump(static_cast<int>(done));
  for (size_t count = 0; done < most && (count = pull(to + done, most - done)) > 0;)
    done += static_cast<std::streamsize>(count);
  return done;
}

InputBuffer::pos_type InputBuffer::seekoff(off_type offset, std::ios::seekdir from, std::ios::openmode /*mode*/) {
  return offset == 0 && from == std::ios::cur ? static_cast<off_type>(next_) - (egptr() - gptr()) : -1;
}

InputBuffer::pos_type InputBuffer::seekpos(pos_type position, std::ios::openmode /*mode*/) {
  setg(nullptr, nullptr, nullptr);
  next_ = position;
  return position;
}

Input::Input(const FileName& file) : Input(file, std::make_unique<GzipBuffer>(file)) {}

Input::Input(FileName file, std::unique_ptr<InputBuffer> buffer)
    : std::istream(buffer.get()), file(std::move(file)), bytes(std::move(buffer)) {
  exceptions(badbit);
}

std::string Input::rest(size_t limit) {
  const auto too_large = [&] { refuse("{} is larger than the limit of {} MiB.", file.name, limit >> 20); };
  if (bytes->is_plain() && bytes->expected_bytes() > limit) too_large();
  std::string all;
  for (std::string block(1 << 16, '\0'); read(block.data(), std::ssize(block)).gcount() > 0;) {
    all.append(block, 0, gcount());
    if (all.size() > limit) too_large();
  }
  return all;
}

void Input::go_to(uint64_t position) {
  clear();
  seekg(static_cast<std::streamoff>(position));
}

RereadableFile::RereadableFile(const std::string& path) : file(file_name(path)) {
  if (path != "-" && is_replaceable(path)) return;
  Input in(file);
  file.path = copy.emplace(in, file.name).path;
}

}  // namespace hnstune
