// NumPy's .npz format: a zip archive with a .npy file for each array.
#pragma once

#include <vector>

#include "formats/input.hpp"

namespace hnstune {

/// By the first bytes of a file.
inline bool is_npz(std::string_view start) { return start.starts_with("PK\3\4") || start.starts_with("PK\5\6"); }

class Npz {
 public:
  /// An archive that is gzipped or comes down a pipe is copied, since its table of contents is at the end.
  explicit Npz(Input& in);

  /// The arrays' names, as numpy.load gives them.
  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }
  /// A .npy stream, which may outlive this object.
  [[nodiscard]] std::unique_ptr<Input> open(size_t array) const;
  /// Refuses an archive of several arrays, and names them.
  [[nodiscard]] std::unique_ptr<Input> open_only() const;

 private:
  FileName file_;
  std::optional<ScratchFile> copy_;
  std::vector<std::string> names_;
};

/// Arrays of one dimension, one after the other and uncompressed. The descriptor must be seekable.
class NpzWriter {
 public:
  explicit NpzWriter(int fd);

  /// `type` is in NumPy's spelling, such as "<i8".
  void start_array(const std::string& name, const std::string& type, uint64_t count);
  void write(const void* elements, size_t bytes);
  void finish();

 private:
  void flush();

  std::unique_ptr<void, int (*)(void*)> zip_;
  std::string waiting_;
};

}  // namespace hnstune
