#include "spec/draft/tokens.hpp"

#include <algorithm>

namespace hnstune::spec {
namespace {

int depth_change(const std::string& token) {
  return token == "(" || token == "[" || token == "{" ? 1 : token == ")" || token == "]" || token == "}" ? -1 : 0;
}

}  // namespace

std::vector<std::string> tokenize(std::string_view code) {
  const auto in_word = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
  const auto in_sign = [](char c) { return std::string_view("<>=!+-&|^*/%").find(c) != std::string_view::npos; };
  std::vector<std::string> tokens;
  for (size_t at = 0, end = 1; at < code.size(); at = end++) {
    if (std::isspace(static_cast<unsigned char>(code[at])) != 0) continue;
    while (end < code.size() && in_word(code[at]) && in_word(code[end])) ++end;
    if (end < code.size() && in_sign(code[at]) && code[at] != '*' && code[end] == code[at]) ++end;
    if (end < code.size() && in_sign(code[at]) && (code[end] == '=' || code.substr(at, 2) == "->")) ++end;
    tokens.emplace_back(code.substr(at, end - at));
  }
  return tokens;
}

const std::string& token_at(Tokens tokens, size_t at) {
  static const std::string none;
  return at < tokens.size() ? tokens[at] : none;
}

Tokens bracketed(Tokens tokens, size_t open) {
  int depth = 0;
  for (size_t at = open; at < tokens.size(); ++at) {
    if ((depth += depth_change(tokens[at])) <= 0)
      return at == open ? Tokens() : tokens.subspan(open + 1, at - open - 1);
  }
  return {};
}

std::vector<Tokens> pieces(Tokens tokens, const std::string& separator) {
  std::vector<Tokens> all;
  int depth = 0;
  for (size_t at = 0, start = 0; at <= tokens.size(); ++at) {
    depth += depth_change(token_at(tokens, at));
    if (at < tokens.size() && (depth > 0 || tokens[at] != separator)) continue;
    if (at > start) all.push_back(tokens.subspan(start, at - start));
    start = at + 1;
  }
  return all;
}

bool contains(Tokens tokens, std::string_view token) {
  return std::find(tokens.begin(), tokens.end(), token) != tokens.end();
}

}  // namespace hnstune::spec
