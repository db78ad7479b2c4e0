#include "db/journal.hpp"

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <string>

namespace hnstune {
namespace {

// A journal is a row of segments, each starting on a sector:
//   header  magic (8 bytes), records, nonce, pages before the transaction, sector size, page size; padded to a sector
//   record  page number, the page as it was, checksum
// Numbers have four bytes, the highest first.
constexpr std::string_view journal_magic = "\xd9\xd5\x05\xf9\x20\xa1\x63\xd7";
constexpr size_t journal_header_bytes = 28;

uint32_t journal_number(std::string_view journal, size_t at) {
  uint32_t number = 0;
  for (const unsigned char byte : journal.substr(at, 4)) number = number << 8 | byte;
  return number;
}

uint32_t page_checksum(std::string_view page, uint32_t nonce) {
  constexpr ptrdiff_t stride = 200;
  for (ptrdiff_t at = std::ssize(page) - stride; at > 0; at -= stride) nonce += static_cast<unsigned char>(page[at]);
  return nonce;
}

}  // namespace

size_t roll_back(std::istream& journal, size_t size,
                 const std::function<void(size_t offset, std::string_view page)>& restore) {
  const size_t length = std::max<std::streamoff>(journal.seekg(0, std::ios::end).tellg(), 0);
  std::string bytes;
  const auto read = [&](size_t at, size_t count) {
    if (at + count > length) return false;
    bytes.resize(count);
    return journal.seekg(static_cast<std::streamoff>(at)).read(bytes.data(), std::ssize(bytes)).good();
  };
  const auto read_header = [&](size_t at) {
    return read(at, journal_header_bytes) && bytes.starts_with(journal_magic);
  };
  if (!read_header(0)) return size;
  const size_t pages = journal_number(bytes, 16);
  const size_t sector = journal_number(bytes, 20);
  const size_t page_bytes = journal_number(bytes, 24);
  if (!std::has_single_bit(sector) || sector < journal_header_bytes || !std::has_single_bit(page_bytes)) return size;
  // Pages that the transaction cut off are in the journal, so no honest size is larger than both files.
  size = std::min(pages * page_bytes, size + length);
  for (size_t at = 0; read_header(at); at = (at + sector - 1) / sector * sector) {
    uint32_t records = journal_number(bytes, 8);
    const uint32_t nonce = journal_number(bytes, 12);
    for (at += sector; records > 0; --records, at += page_bytes + 8) {
      // A record that was cut short ends the journal: its page cannot have been overwritten yet.
      if (!read(at, page_bytes + 8)) return size;
      const size_t number = journal_number(bytes, 0);
      const std::string_view page = std::string_view(bytes).substr(4, page_bytes);
      if (number == 0 || page_checksum(page, nonce) != journal_number(bytes, 4 + page_bytes)) return size;
      if (number * page_bytes <= size) restore((number - 1) * page_bytes, page);
    }
  }
  return size;
}

}  // namespace hnstune
