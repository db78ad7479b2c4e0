// The .bvecs format: each packed vector stands behind its length in bytes.
#include <algorithm>
#include <cstring>

#include "core/error.hpp"
#include "formats/npy.hpp"
#include "formats/vector_file.hpp"

namespace hnstune::hamming {
namespace {

class BvecsFile : public VectorFile {
 public:
  explicit BvecsFile(std::unique_ptr<Input> in) : in_(std::move(in)) {
    uint32_t width = 0;
    read_exactly(*in_, &width, prefix, in_->file.name);
    if (width == 0 || width > max_bits / 8)
      refuse("{} has vectors of {} bytes; the limits are 1 and {}.", in_->file.name, width, max_bits / 8);
    bits = 8 * int64_t{width};
    expected_vectors = in_->bytes->expected_bytes() / record();
    if (in_->bytes->is_plain()) require_whole(in_->bytes->expected_bytes());
    in_->go_to(0);
  }

  void rewind() override {
    in_->go_to(0);
    done_ = 0;
  }

 private:
  static constexpr size_t prefix = 4;

  [[nodiscard]] size_t record() const { return prefix + bytes(); }

  void require_whole(uint64_t size) const {
    if (size % record() == 0) return;
    refuse("{} is not a whole number of {}-byte vectors long; it may have been cut short in copying.", in_->file.name,
           bytes());
  }

  size_t read_stored(uint8_t* to, size_t stride, size_t most) override {
    size_t count = 0;
    while (count < most && *in_) {
      const size_t wanted = std::min(most - count, block_.size() / record()) * record();
      const size_t size = in_->read(block_.data(), static_cast<std::streamsize>(wanted)).gcount();
      for (size_t at = 0; at + record() <= size; at += record(), ++count, ++done_) {
        uint32_t width = 0;
        std::memcpy(&width, &block_[at], prefix);
        if (width != bytes())
          refuse("{}: vector {} has {} bytes, but the first has {}.", in_->file.name, done_, width, bytes());
        std::memcpy(to + count * stride, &block_[at + prefix], width);
      }
      require_whole(size);
    }
    return count;
  }

  std::unique_ptr<Input> in_;
  std::string block_ = std::string(1 << 19, '\0');
  uint64_t done_ = 0;
};

}  // namespace

std::unique_ptr<VectorFile> open_bvecs(std::unique_ptr<Input> in) { return std::make_unique<BvecsFile>(std::move(in)); }

}  // namespace hnstune::hamming
