#include "capture/sources.hpp"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <optional>

#include "core/capture/logbook.hpp"
#include "core/capture/record.hpp"
#include "core/options.hpp"

namespace hnstune::capture {
namespace {

namespace fs = std::filesystem;
constexpr size_t none = std::string::npos;

/// As much as a spec's source may have.
constexpr size_t max_header_bytes = 16 << 20;

/// Where the rest of each line with this directive starts. A comment or a byte order mark may stand before one.
std::vector<size_t> after_directives(std::string_view text, std::string_view word) {
  std::vector<size_t> places;
  for (size_t sign = text.find('#'); sign != none; sign = text.find('#', sign + 1)) {
    const std::string_view before = text.substr(0, text.substr(0, sign).find_last_not_of(" \t") + 1);
    const auto follows = [&](const char* end) { return before.ends_with(end); };
    const bool leads = before.empty() || std::ranges::any_of(std::array{"\n", "\r", "*/", "\xef\xbb\xbf"}, follows);
    const size_t start = text.find_first_not_of(" \t", sign + 1);
    if (!leads || start == none || !text.substr(start).starts_with(word)) continue;
    const size_t end = start + word.size();
    if (text.find_first_of(" \t\"<", end) == end)
      places.push_back(std::min(text.find_first_not_of(" \t", end), text.size()));
  }
  return places;
}

class Gatherer {
 public:
  Gatherer(const std::string& options, const Headers& given) : given_(given), macro_text_(options) {
    bool folder_follows = false;
    for (std::string& word : option_words(options)) {
      const bool is_folder = std::exchange(folder_follows, word == "-I");
      if (!is_folder && !word.starts_with("-I")) {
        sources_.options.push_back(word);
      } else if (!folder_follows) {
        std::erase(word, '"');
        folders_.emplace_back(word.substr(is_folder ? 0 : 2));
      }
    }
    folders_.emplace_back(".");
  }

  Sources gather(std::string text) {
    sources_.text = with_headers(std::move(text), {}, {});
    // A header that a macro names can only be guessed: any word of an option or a definition may be it.
    for (size_t at = 0, end = 0; has_macro_include_ && at < macro_text_.size(); at = end + 1) {
      end = std::min(macro_text_.find_first_of(" \t\r\n\"\\<>()=", at), macro_text_.size());
      if (const std::string word = macro_text_.substr(at, end - at); word.find('.') != none) add(word, {}, {});
    }
    return std::move(sources_);
  }

 private:
  /// `origin` is where the text was found, and `place` its name among the headers; both are empty for the main text.
  std::string with_headers(std::string text, const fs::path& origin, const fs::path& place) {
    for (const size_t at : after_directives(text, "define"))
      macro_text_ += ' ' + text.substr(at, text.find_first_of("\r\n", at) - at);
    std::string changed;
    size_t copied = 0;
    for (const size_t at : after_directives(text, "include")) {
      const bool is_spelt_out = text[at] == '"' || text[at] == '<';
      has_macro_include_ = has_macro_include_ || !is_spelt_out;
      const size_t end = text.find_first_of("\">\r\n", at + 1);
      if (!is_spelt_out || end == none || at < copied) continue;
      changed += text.substr(copied, at + 1 - copied) + add(text.substr(at + 1, end - at - 1), origin, place);
      copied = end;
    }
    return changed + text.substr(copied);
  }

  [[nodiscard]] std::optional<std::string> read(const fs::path& file) const {
    if (const auto held = given_.find(file.lexically_normal()); held != given_.end()) return held->second;
    std::error_code absent;
    const uintmax_t size = fs::is_regular_file(file, absent) ? fs::file_size(file, absent) : UINTMAX_MAX;
    if (size > max_header_bytes - bytes_) return std::nullopt;
    std::string text(size, '\0');
    if (!std::ifstream(file, std::ios::binary).read(text.data(), std::ssize(text))) return std::nullopt;
    return text;
  }

  /// Returns the name under which it is to be included.
  std::string add(const std::string& name, const fs::path& origin, const fs::path& place) {
    std::vector<std::pair<fs::path, fs::path>> candidates;  // the file, and its place
    if (!origin.empty()) candidates.emplace_back(origin.parent_path() / name, place.parent_path() / name);
    if (given_.contains(fs::path(name).lexically_normal())) candidates.emplace_back(name, name);
    for (const fs::path& folder : folders_) candidates.emplace_back(folder / name, name);
    for (const auto& [file, wanted] : candidates) {
      std::optional<std::string> text = read(file);
      if (!text) continue;
      std::error_code unresolved;
      const fs::path identity = fs::weakly_canonical(file, unresolved);
      fs::path kept = wanted.lexically_normal();
      const bool fits = kept.is_relative() && kept != source_file && *kept.begin() != ".." &&
                        (!files_.contains(kept) || files_[kept] == identity);
      if (!fits) kept = std::to_string(std::hash<std::string>{}(identity) % 1000000) + '-' + file.filename().string();
      if (files_.emplace(kept, identity).second) {
        bytes_ += std::min(text->size(), max_header_bytes - bytes_);
        sources_.headers[kept] = with_headers(std::move(*text), file, kept);
      }
      return fits ? name : kept.string();
    }
    return name;
  }

  const Headers& given_;
  std::vector<fs::path> folders_;
  std::map<fs::path, fs::path> files_;  ///< of the headers so far, by their places
  std::string macro_text_;
  bool has_macro_include_ = false;
  size_t bytes_ = 0;
  Sources sources_;
};

}  // namespace

Sources gather_sources(std::string text, const std::string& options, const Headers& given) {
  Sources sources = Gatherer(options, given).gather(std::move(text));
  const auto add = [&](const std::string& part) { sources.hash = mix(sources.hash, std::hash<std::string>{}(part)); };
  add(sources.text);
  std::ranges::for_each(sources.options, add);
  for (const auto& header : sources.headers) add(header.second);
  return sources;
}

Sources join_sources(const std::vector<Sources>& parts) {
  Sources whole;
  for (const Sources& part : parts) {
    if (!part.obstacle.empty()) return part;
    whole.text += part.text + '\n';
    whole.headers.insert(part.headers.begin(), part.headers.end());
    if (part.options != whole.options)
      whole.options.insert(whole.options.end(), part.options.begin(), part.options.end());
    whole.hash = mix(whole.hash, part.hash);
  }
  return whole;
}

}  // namespace hnstune::capture
