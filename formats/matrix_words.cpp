// What the words around a matrix say of it: its field, and whether it is a parity-check matrix.
#include <algorithm>
#include <cctype>
#include <map>

#include "core/text.hpp"
#include "formats/matrix_text.hpp"

namespace hnstune {
namespace {

using Words = std::vector<std::string_view>;

bool is_in(std::string_view word, std::initializer_list<std::string_view> list) {
  return std::ranges::count(list, word) > 0;
}

/// Runs of letters, runs of digits, and the signs that declarations use. "gf3" is "gf" and "3", and ":=" is "=".
Words words_of(std::string_view line) {
  const auto kind = [](unsigned char c) { return std::isalpha(c) != 0 ? 'a' : std::isdigit(c) != 0 ? '0' : '?'; };
  Words words;
  for (size_t at = 0, end = 0; at < line.size(); at = end) {
    for (end = at + 1; kind(line[at]) != '?' && end < line.size() && kind(line[end]) == kind(line[at]);) ++end;
    if (kind(line[at]) != '?' || std::string_view("()[]=^*/_#%").find(line[at]) != std::string_view::npos)
      words.push_back(line.substr(at, end - at));
  }
  return words;
}

class FieldReader {
 public:
  explicit FieldReader(const MatrixText& text) : text_(text) {}

  void read() {
    for (size_t line = 0; line < text_.lines.size(); ++line) {
      if (!has_letter(text_.lines[line]) && text_.lines[line].find('_') == std::string::npos) continue;
      words_ = words_of(text_.lines[line]);
      is_comment_ = false;
      for (size_t at = 0; at < words_.size(); ++at) read_word(line, at);
    }
    if (claim_ && !says_binary_) {
      text_.reject(
          *claim_,
          "{} speaks of another field than GF(2), which alone is supported; if the code is binary, say so there",
          excerpt(trim(text_.lines[*claim_])));
    }
  }

 private:
  [[nodiscard]] std::string_view word(size_t at) const { return at < words_.size() ? words_[at] : ""; }

  /// A number or a variable that holds one, with any exponent; else empty.
  [[nodiscard]] std::string order_at(size_t at) const {
    const auto number = [&](size_t place) {
      const auto known = variables_.find(word(place));
      return known != variables_.end() ? known->second
                                       : std::string(parse_number<uint64_t>(word(place)) ? word(place) : "");
    };
    const size_t exponent = word(at + 1) == "^" ? at + 2 : word(at + 1) == "*" && word(at + 2) == "*" ? at + 3 : 0;
    if (number(at).empty() || exponent == 0 || number(exponent) == "1") return number(at);
    return number(at) + '^' + (number(exponent).empty() ? std::string(word(exponent)) : number(exponent));
  }

  /// The order of a field that starts at this word in a way that only programs and mathematics have.
  [[nodiscard]] std::string constructed(size_t at) const {
    if (word(at) == "field" && word(at + 1) == "of" && word(at + 2) == "size") return order_at(at + 3);
    const bool is_constructor =
        word(at).ends_with("field") || word(at).ends_with("gf") ||
        is_in(word(at), {"z", "zz", "zmod", "zmodnz", "integers", "integerring", "integermodring", "residueclassring"});
    return is_constructor && word(at + 1) == "(" ? order_at(at + 2) : "";
  }

  /// The same in the ways of titles: "ternary", "over F_3", "mod 3", "q = 3", "field: 3", "[8, 3, 3]_3".
  [[nodiscard]] std::string claimed(size_t at) const {
    if (is_in(word(at), {"ternary", "quaternary", "quinary", "nonbinary"})) return "3";
    if (word(at) == "]" && word(at + 1) == "_") return order_at(at + 2);
    if (word(at) == "q") return word(at + 1) == "=" && !has_geometry() ? order_at(at + 2) : "";
    if (!is_in(word(at), {"over", "field", "alphabet", "mod", "modulo", "modulus", "#", "%"})) return "";
    size_t next = at + 1;
    while (is_in(word(next), {"the", "finite", "field", "ring", "of", "size", "order", "is", "=", "mathbb", "gf", "f",
                              "z", "_", "/", "("}))
      ++next;
    // These are often followed by other numbers, and so need a field's name. So does a comment that has nothing else.
    const bool is_named = std::any_of(&words_[at], words_.data() + next, [](auto w) {
      return is_in(w, {"gf", "f", "z"});
    });
    if (is_in(word(at), {"#", "%"})) return is_named && word(at + 1) == "gf" ? order_at(next) : "";
    return word(at) != "over" || is_named ? order_at(next) : "";
  }

  /// Binary codes come from planes and residues of every order q.
  [[nodiscard]] bool has_geometry() const {
    return std::ranges::any_of(words_, [](auto w) { return is_in(w, {"pg", "eg", "ag", "plane", "residue", "qr"}); });
  }

  void read_word(size_t line, size_t at) {
    is_comment_ = is_comment_ || word(at) == "#" || word(at) == "%" || (word(at) == "/" && word(at + 1) == "/");
    if (word(at + 1) == "=" && has_letter(word(at))) {
      if (std::string value = order_at(at + 2); !value.empty()) variables_[word(at)] = std::move(value);
    }
    const std::string built = constructed(at);
    // Comments also name the fields that binary codes are built from.
    if (!built.empty() && built != "2" && !is_comment_)
      text_.reject(line, "the field is GF({}), but only GF(2) is supported", built);
    const std::string said = claimed(at);
    says_binary_ = says_binary_ || built == "2" || said == "2" || (word(at) == "binary" && word(at - 1) != "non");
    if (!claim_ && !is_in(said, {"", "0", "1", "2"})) claim_ = line;
  }

  const MatrixText& text_;
  Words words_;
  std::map<std::string_view, std::string> variables_;
  bool is_comment_ = false, says_binary_ = false;
  std::optional<size_t> claim_;  ///< its line
};

}  // namespace

bool has_letter(std::string_view text) {
  return std::ranges::any_of(text, [](unsigned char c) { return (c >= 'a' && c <= 'z') || c > 127; });
}

bool is_prose(std::string_view text) {
  if (!has_letter(text)) return false;
  size_t entries = 0;
  size_t others = 0;
  for (const std::string_view word : split(text, cell_separators)) {
    const size_t digits = entry_of(word) ? word.size() : std::ranges::count(word, '0') + std::ranges::count(word, '1');
    entries += digits;
    others += has_letter(word) && !parse_number<double>(word) ? word.size() - digits : 0;
  }
  return others > 0 && 2 * others >= entries;
}

void require_binary_field(const MatrixText& text) { FieldReader(text).read(); }

void find_parity_check_title(const MatrixText& text, MatrixFile& file) {
  std::optional<size_t> title;
  std::optional<size_t> hint;
  bool names_generator = false;
  bool names_dual = false;
  for (size_t line = 0; line < text.lines.size(); ++line) {
    if (!has_letter(text.lines[line])) continue;
    const Words words = words_of(text.lines[line]);
    std::string letters;  // as in "parity-check matrix", "parity_check_matrix" and "ParityCheckMatrix"
    for (const std::string_view word : words) letters += has_letter(word) ? word : "";
    const auto has = [&](const char* piece) { return letters.find(piece) != std::string::npos; };
    const auto first = std::ranges::find_if(words, has_letter);
    const bool is_h = first != words.end() && is_in(*first, {"h", "hx", "hz"}) &&
                      (letters == *first || (first + 1 != words.end() && first[1] == "="));
    if (!title &&
        (has("checkmat") || has("paritymatrix") || has("controlmatrix") || std::ranges::count(words, "pcm") > 0))
      title = line;
    if (!hint && (is_h || has("paritycheck"))) hint = line;
    names_generator = names_generator || has("generat");
    names_dual = names_dual || (has("dual") && !has("selfdual"));
  }
  file.parity_check = title && !names_generator && !names_dual;
  if (file.parity_check) {
    file.parity_check_note =
        text.at(*title, "read as a parity-check matrix, as this says; --generator reads it otherwise");
  } else if (title || (hint && !names_generator)) {
    file.parity_check_note = text.at(title ? *title : *hint,
                                     "this suggests a parity-check matrix, but it is read as a generator matrix; give "
                                     "--parity-check, or --generator to be sure");
  }
}

}  // namespace hnstune
