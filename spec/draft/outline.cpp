#include "spec/draft/outline.hpp"

#include <algorithm>

#include "core/text.hpp"
#include "spec/words.hpp"

namespace hnstune::spec {
namespace {

bool is_named_as_size(const std::string& name) {
  const std::string word = lower(name);
  const auto parts = {"size",  "len", "count", "num", "width", "height",
                      "depth", "row", "col",   "dim", "pitch", "stride"};
  return mentions("n m k w h nx ny nz nnz lda ldb ldc", word) ||
         std::any_of(parts.begin(), parts.end(),
                     [&](const char* part) { return word.find(part) != std::string::npos; });
}

/// The axis, if a work-item asks for its place here.
std::optional<size_t> axis_at(Tokens tokens, size_t at) {
  if (!mentions("get_global_id get_group_id get_local_id", token_at(tokens, at))) return std::nullopt;
  return parse_number<size_t>(token_at(tokens, at + 2));
}

}  // namespace

Outline::Outline(const std::string& code, const std::string& kernel, std::vector<std::string> integers)
    : all_(tokenize(code)), integers_(std::move(integers)), body_(all_) {
  for (size_t at = 0, start = 0; at < all_.size(); ++at) {
    if (all_[at] == "}" || all_[at] == ";") start = at;
    if (all_[at] != kernel || token_at(all_, at + 1) != "(") continue;
    const size_t after = at + bracketed(all_, at + 1).size() + 3;
    if (token_at(all_, after) != "{") continue;
    head_ = Tokens(all_).subspan(start, at - start);
    body_ = bracketed(all_, after);
  }
  find_limits();
  find_axes();
  for (const std::string& name : integers_) {
    const bool is_limit =
        std::any_of(limits_.begin(), limits_.end(), [&](const auto& one) { return one.second == name; });
    if (is_limit || contains(extents, name) || is_named_as_size(name)) sizes.push_back(name);
  }
}

void Outline::find_limits() {
  for (size_t at = 1; at + 1 < body_.size(); ++at) {
    if ((body_[at] == "<" || body_[at] == ">=") && is_identifier(body_[at - 1]) && contains(integers_, body_[at + 1]))
      limits_.emplace(body_[at - 1], body_[at + 1]);
  }
}

void Outline::find_axes() {
  for (const Tokens code : {body_, Tokens(all_)}) {
    for (size_t at = 0; at < code.size(); ++at) {
      if (const size_t axis = axis_at(code, at).value_or(3); axis < 3)
        extents.resize(std::max(extents.size(), axis + 1));
    }
    if (!extents.empty()) break;
  }
  for (const auto& [variable, limit] : limits_) {
    const Tokens value = value_of(variable);
    for (size_t at = 0; at < value.size(); ++at) {
      const size_t axis = axis_at(value, at).value_or(3);
      if (axis < extents.size() && value[at] != "get_local_id" && extents[axis].empty()) extents[axis] = limit;
    }
  }
}

Tokens Outline::value_of(const std::string& variable) const {
  for (size_t at = 0; at + 2 < body_.size(); ++at) {
    if (body_[at] != variable || body_[at + 1] != "=") continue;
    const std::vector<Tokens> statements = pieces(body_.subspan(at + 2), ";");
    const std::vector<Tokens> values = statements.empty() ? statements : pieces(statements[0], ",");
    if (!values.empty()) return values[0];
  }
  return {};
}

bool Outline::multiplies_sizes() const {
  for (size_t at = 0; at < body_.size(); ++at) {
    if (body_[at] == "*" && (contains(sizes, token_at(body_, at - 1)) || contains(sizes, token_at(body_, at + 1))))
      return true;
  }
  return false;
}

bool Outline::may_write(const std::string& pointer) const {
  for (size_t at = 0; at < body_.size(); ++at) {
    if (body_[at] != pointer) continue;
    size_t after = at + bracketed(body_, at + 1).size() + 3;
    while (token_at(body_, after) == ".") after += 2;
    const std::string& before = token_at(body_, at - 1);
    const std::string& sign = token_at(body_, after);
    const bool assigns = sign.ends_with('=') && sign != "==" && sign != "!=" && sign != "<=" && sign != ">=";
    if (token_at(body_, at + 1) != "[" || assigns || sign == "[" || before == "&") return true;
    if (sign == "++" || sign == "--" || before == "++" || before == "--") return true;
  }
  return false;
}

std::vector<std::string> Outline::reach_of(const std::string& pointer) const {
  std::vector<std::string> reach;
  for (size_t at = 0; at < body_.size(); ++at) {
    if (body_[at] != pointer) continue;
    Tokens subscript = token_at(body_, at + 1) == "[" ? bracketed(body_, at + 1) : Tokens();
    if (subscript.size() == 1 && !limits_.contains(subscript[0])) subscript = value_of(subscript[0]);
    std::vector<std::string> factors;
    size_t strides = 0;
    for (const std::string& token : subscript) {
      if (limits_.contains(token)) {
        factors.push_back(limits_.at(token));
      } else if (contains(sizes, token)) {
        ++strides;
      } else if (token != "+" && token != "*" && token != "(" && token != ")") {
        return {};
      }
    }
    if (factors.size() != strides + 1 || (!reach.empty() && reach != factors)) return {};
    reach = factors;
  }
  return reach;
}

std::string Outline::image_function(const std::string& image) const {
  for (size_t at = 2; at < body_.size(); ++at) {
    if (body_[at] == image && body_[at - 2].find("_image") != std::string::npos && !body_[at - 2].starts_with("get_"))
      return body_[at - 2];
  }
  return {};
}

std::vector<Tokens> Outline::required_group() const {
  const auto attribute = std::find(head_.begin(), head_.end(), "reqd_work_group_size");
  return pieces(bracketed(head_, attribute - head_.begin() + 1), ",");
}

std::vector<std::string> Outline::local_array() const {
  std::vector<std::string> lengths;
  for (size_t at = 0; at < body_.size() && lengths.empty(); ++at) {
    if (body_[at] != "local" && body_[at] != "__local") continue;
    for (size_t open = at + 3; token_at(body_, open) == "["; open += bracketed(body_, open).size() + 2)
      lengths.insert(lengths.begin(), token_at(body_, open + 1));
  }
  return lengths;
}

std::vector<Tokens> Outline::members_of(const std::string& type) const {
  for (size_t at = 0; at < all_.size(); ++at) {
    if (all_[at] != "struct") continue;
    const size_t open = at + (token_at(all_, at + 1) == "{" ? 1 : 2);
    const Tokens inside = token_at(all_, open) == "{" ? bracketed(all_, open) : Tokens();
    if (!inside.empty() && (type == "struct " + all_[at + 1] || type == token_at(all_, open + inside.size() + 2)))
      return pieces(inside, ";");
  }
  return {};
}

}  // namespace hnstune::spec
