// NumPy's .npz format: a zip archive with a .npy file for each array.
#pragma once

#include <vector>

#include "core/input.hpp"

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

struct NamedArray {
  std::string name;
  std::string npy;  ///< the whole of its .npy file
};

/// Uncompressed. The archive is put together in memory.
void write_npz(int fd, const std::vector<NamedArray>& arrays);

}  // namespace hnstune
