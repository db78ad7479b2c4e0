// Whether the words around a matrix declare another field than GF(2), or mention one.
#include <algorithm>
#include <map>

#include "core/text.hpp"
#include "formats/matrix_text.hpp"

namespace hnstune {
namespace {

bool is_other(std::string_view order) { return !is_among(order, {"", "0", "1", "2"}); }

class FieldReader {
 public:
  explicit FieldReader(MatrixText& text) : text_(text) {}

  void read() {
    for (size_t line = 0; line < text_.lines.size(); ++line) {
      if (!has_letter(text_.lines[line]) && text_.lines[line].find_first_of("_%") == std::string::npos) continue;
      words_ = words_of(text_.lines[line]);
      comment_ = std::ranges::find_if(words_, [](auto w) { return is_among(w, {"#", "%", "//"}); }) - words_.begin();
      for (size_t at = 0; at < words_.size(); ++at) read_word(line, at);
    }
    // Only a word as plain as "ternary" still raises a doubt then.
    if (says_binary_) std::tie(declared_, mentioned_) = std::pair(std::nullopt, called_);
    const auto quoted = [&](size_t line) { return excerpt(trim(text_.lines[line])); };
    if (declared_) {
      text_.reject(
          *declared_,
          "{} speaks of another field than GF(2), which alone is supported; if the code is binary, say so there",
          quoted(*declared_));
    }
    if (mentioned_)
      text_.notes.push_back(
          text_.at(*mentioned_, "{} may mean another field, but the matrix is read over GF(2)", quoted(*mentioned_)));
  }

 private:
  [[nodiscard]] std::string_view word(size_t at) const { return at < words_.size() ? words_[at] : ""; }

  /// A number, or a variable that holds one; else empty.
  [[nodiscard]] std::string number(size_t at) const {
    const auto known = variables_.find(word(at));
    return known != variables_.end() ? known->second : std::string(parse_number<uint64_t>(word(at)) ? word(at) : "");
  }

  /// With any exponent.
  [[nodiscard]] std::string order(size_t at) const {
    const size_t exponent = word(at + 1) == "^" ? at + 2 : word(at + 1) == "*" && word(at + 2) == "*" ? at + 3 : 0;
    if (number(at).empty() || exponent == 0 || number(exponent) == "1") return number(at);
    return number(at) + '^' + (number(exponent).empty() ? std::string(word(exponent)) : number(exponent));
  }

  /// The order of a field that a program constructs at this word.
  [[nodiscard]] std::string constructed(size_t at) const {
    if (word(at) == "field" && word(at + 1) == "of" && word(at + 2) == "size") return order(at + 3);
    const bool is_constructor = word(at).ends_with("field") || word(at).ends_with("gf") ||
                                is_among(word(at), {"z", "zz", "zmod", "zmodnz", "integers", "integerring",
                                                    "integermodring", "residueclassring"});
    if (!is_constructor || word(at + 1) != "(") return "";
    // GF(2, 3) has eight elements.
    return !is_among(number(at + 3), {"", "1"}) ? number(at + 2) + '^' + number(at + 3) : order(at + 2);
  }

  /// The order of a field or a ring that is named at this word, as in "GF3", "F_3", "Z/4Z" or "mod 3".
  [[nodiscard]] std::string named(size_t at) const {
    if (std::string built = constructed(at); !built.empty()) return built;
    if (is_among(word(at), {"mod", "modulo", "modulus", "characteristic"}))
      return order(at + (word(at + 1) == "=" ? 2 : 1));
    // A header such as f1,f2,f3 names columns.
    if (!is_among(word(at), {"gf", "f", "z"}) || std::ranges::count(words_, word(at)) > (word(at + 1) == "/" ? 2 : 1))
      return "";
    return order(at + (is_among(word(at + 1), {"_", "/", "["}) ? 2 : 1));
  }

  /// The order that is said to be the code's: "ternary", "3-ary", "q = 3", "field: 3" or "[8, 3, 3]_3".
  [[nodiscard]] std::string stated(size_t at) const {
    if (is_among(word(at), {"ternary", "quaternary", "quinary", "nonbinary"})) return "3";
    if (word(at + 1) == "ary") return number(at);
    if (word(at) == "]" && word(at + 1) == "_") return order(at + 2);
    if (word(at) == "%" && at > 0 && words_.size() == at + 2 && is_among(word(at - 1), {")", "]"}))
      return order(at + 1);
    if (!is_among(word(at), {"q", "field", "alphabet"})) return "";
    while (is_among(word(++at), {"of", "size", "order", "is", "="})) continue;
    return order(at);
  }

  /// Whether a name is given as the code's: after "over" or "field", or at the start of a title.
  [[nodiscard]] bool is_introduced(size_t at) const {
    while (is_among(word(at - 1), {"the", "a", "finite", "is", "=", "(", "_", "mathbb", "base"})) --at;
    return at == 0 ||
           is_among(word(at - 1), {"#", "%", "//", "over", "field", "ring", "alphabet", "entries", "binary"});
  }

  void read_word(size_t line, size_t at) {
    if (word(at + 1) == "=" && has_letter(word(at))) {
      if (std::string value = order(at + 2); !value.empty()) variables_[word(at)] = std::move(value);
    }
    if (const std::string built = constructed(at); is_other(built) && at < comment_)
      text_.reject(line, "the field is GF({}), but only GF(2) is supported", built);
    const std::string name = named(at);
    const std::string said = stated(at);
    const bool is_two = (name == "2" && !word(at).starts_with("char")) || said == "2";
    says_binary_ = says_binary_ || is_two || (word(at) == "binary" && !is_among(word(at - 1), {"non", "not"}));
    if (!is_other(name) && !is_other(said)) return;
    // Binary codes are built from planes, residues and roots over other fields.
    const bool is_origin = has_any(words_, {"pg", "eg", "ag", "plane", "residue", "qr", "root", "roots", "trace",
                                            "subfield", "polynomial", "bch"});
    if (word(at).ends_with("ary") && !called_) called_ = line;
    const bool is_declared = called_ == line || (!is_origin && (is_other(said) || is_introduced(at)));
    std::optional<size_t>& first = is_declared ? declared_ : mentioned_;
    if (!first) first = line;
  }

  MatrixText& text_;
  Words words_;
  size_t comment_ = 0;  ///< the word at which it starts
  std::map<std::string_view, std::string> variables_;
  bool says_binary_ = false;
  std::optional<size_t> declared_, mentioned_, called_;  ///< lines
};

}  // namespace

void require_binary_field(MatrixText& text) { FieldReader(text).read(); }

}  // namespace hnstune
