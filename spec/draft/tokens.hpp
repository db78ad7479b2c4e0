// OpenCL C as a row of words and signs, which is enough to guess from.
#pragma once

#include <span>
#include <string>
#include <vector>

namespace hnstune::spec {

using Tokens = std::span<const std::string>;

/// Of code without comments. A sign such as <= or += is one token.
std::vector<std::string> tokenize(std::string_view code);
/// Empty beyond either end.
const std::string& token_at(Tokens tokens, size_t at);
/// What stands between the bracket at `open` and its partner.
Tokens bracketed(Tokens tokens, size_t open);
/// The pieces between the separators that are in no bracket.
std::vector<Tokens> pieces(Tokens tokens, const std::string& separator);
bool contains(Tokens tokens, std::string_view token);

}  // namespace hnstune::spec
