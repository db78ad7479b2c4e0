#include "db/journal.hpp"

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>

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

void roll_back(std::vector<unsigned char>& database, std::string_view journal) {
  const auto starts_segment = [&](size_t at) {
    return at + journal_header_bytes <= journal.size() && journal.substr(at).starts_with(journal_magic);
  };
  if (!starts_segment(0)) return;
  const size_t pages = journal_number(journal, 16);
  const size_t sector = journal_number(journal, 20);
  const size_t page_bytes = journal_number(journal, 24);
  if (!std::has_single_bit(sector) || sector < journal_header_bytes || !std::has_single_bit(page_bytes)) return;
  // Pages that the transaction cut off are in the journal, so no honest size is larger than both files.
  database.resize(std::min(pages * page_bytes, database.size() + journal.size()));
  for (size_t at = 0; starts_segment(at); at = (at + sector - 1) / sector * sector) {
    uint32_t records = journal_number(journal, at + 8);
    const uint32_t nonce = journal_number(journal, at + 12);
    for (at += sector; records > 0; --records, at += page_bytes + 8) {
      // A record that was cut short ends the journal: its page cannot have been overwritten yet.
      if (at + page_bytes + 8 > journal.size()) return;
      const size_t number = journal_number(journal, at);
      const std::string_view page = journal.substr(at + 4, page_bytes);
      if (number == 0 || page_checksum(page, nonce) != journal_number(journal, at + 4 + page_bytes)) return;
      if (number * page_bytes <= database.size()) std::ranges::copy(page, &database[(number - 1) * page_bytes]);
    }
  }
}

}  // namespace hnstune
