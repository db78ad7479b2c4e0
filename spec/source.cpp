#include "spec/source.hpp"

#include <algorithm>
#include <cstring>
#include <set>
#include <sstream>

#include "core/error.hpp"
#include "core/files.hpp"
#include "core/text.hpp"
#include "formats/lines.hpp"
#include "spec/words.hpp"

namespace hnstune::spec {
namespace {

namespace fs = std::filesystem;

const std::string missing_header = "#error hnstune cannot find this header beside the source or in a -I folder\n";

struct Includer {
  const std::vector<fs::path>& folders;
  std::vector<fs::path> open_files;
  std::set<fs::path> seen;
  std::string text;  ///< in which a header that a macro names counts as missing
  /// Where those stand in the text, and the lines that named them.
  std::vector<std::pair<size_t, std::string>> by_macro;
  std::vector<fs::path> macro_folders;  ///< of the files with such lines

  [[nodiscard]] std::string all_lines() const {
    std::string all = text;
    for (const auto& line : by_macro) all += line.second;
    return all;
  }

  [[nodiscard]] std::optional<fs::path> locate(std::string_view directive, const fs::path& from) const {
    const size_t start = directive.find_first_of("\"<");
    if (start == std::string_view::npos) return std::nullopt;
    const std::string_view name = directive.substr(start + 1, directive.find_first_of("\">", start + 1) - start - 1);
    std::vector<fs::path> places{from.parent_path()};
    places.insert(places.end(), folders.begin(), folders.end());
    for (const fs::path& place : places) {
      if (fs::is_regular_file(place / name)) return fs::canonical(place / name);
    }
    return std::nullopt;
  }

  void add(const fs::path& file) {
    if (std::find(open_files.begin(), open_files.end(), file) != open_files.end()) return;
    open_files.push_back(file);
    seen.insert(fs::canonical(file));
    const std::string contents = read_file(file, max_source_bytes);
    std::istringstream in(contents);
    LineReader lines(in, file.string(), max_source_bytes);
    std::string label = file.filename().string();
    std::replace_if(
        label.begin(), label.end(), [](unsigned char c) { return std::isalnum(c) == 0 && c != '.' && c != '-'; }, '_');
    const auto mark_line = [&] { text += fmt::format("#line {} \"{}\"\n", lines.number() + 1, label); };
    bool guarded = false;
    bool in_comment = false;
    mark_line();
    while (const auto line = lines.next()) {
      const std::string_view directive = !in_comment && trim(*line).starts_with('#') ? trim(trim(*line).substr(1)) : "";
      const std::string_view code = line->substr(0, in_comment ? line->size() : line->find("//"));
      const size_t opened = code.rfind("/*");
      in_comment = (in_comment || opened != std::string_view::npos) &&
                   line->find("*/", opened == std::string_view::npos ? 0 : opened + 2) == std::string_view::npos;
      if (const auto header = directive.starts_with("include") ? locate(directive, file) : std::nullopt) {
        add(*header);
        mark_line();
        if (in_comment) text += "/*";
      } else if (directive.starts_with("include")) {
        if (trim(directive.substr(std::strlen("include"))).find_first_of("\"<") != 0) {
          by_macro.emplace_back(text.size(), std::string(*line) + '\n');
          macro_folders.push_back(file.parent_path());
        }
        text += missing_header;
      } else if (!guarded && split(directive) == std::vector<std::string_view>{"pragma", "once"}) {
        text += fmt::format("#ifndef HNSTUNE_ONCE_{0}\n#define HNSTUNE_ONCE_{0}\n", digest(contents));
        guarded = true;
        mark_line();
      } else {
        text.append(*line) += '\n';
      }
      if (text.size() > max_source_bytes)
        refuse("{} and its headers are larger than the limit of {} MiB.", file.string(), max_source_bytes >> 20);
    }
    if (guarded) text += "#endif\n";
    open_files.pop_back();
  }
};

/// The folders, and those that the words could spell a way to from them.
std::set<fs::path> with_named_folders(std::vector<fs::path> waiting, const std::set<std::string_view>& words) {
  std::set<std::string_view> names;
  std::set<fs::path> ways;
  for (const std::string_view word : words) {
    for (const std::string_view name : split(word, "/")) names.insert(name);
    if (word.starts_with("../")) ways.insert(fs::path(word).parent_path());
  }
  for (const fs::path& folder : std::vector(waiting)) {
    for (const fs::path& way : ways) waiting.push_back(folder / way);
  }
  std::set<fs::path> folders;
  std::error_code absent;
  for (size_t i = 0; i < waiting.size(); ++i) {
    const fs::path folder = fs::canonical(waiting[i] / ".", absent);
    if (absent || !folders.insert(folder).second) continue;
    for (const auto& entry : fs::directory_iterator(folder, absent)) {
      if (names.contains(entry.path().filename().string()) && entry.is_directory()) waiting.push_back(entry);
    }
  }
  return folders;
}

/// The files that a macro could name: all that look like headers, and any other that a word of `text` leads to.
std::set<fs::path> possible_headers(const std::vector<fs::path>& folders, std::string_view text) {
  const std::set<std::string> header_endings{".h", ".hh", ".hpp", ".clh", ".inc"};
  const std::vector<std::string_view> words = split(text, " \t\n\"'\\<>()[],=;");
  std::set<std::string_view> distinct(words.begin(), words.end());
  for (const std::string_view word : words) distinct.insert(word.substr(word.rfind('/') + 1));
  std::set<fs::path> files;
  std::error_code absent;
  for (const fs::path& folder : with_named_folders(folders, distinct)) {
    for (const auto& entry : fs::directory_iterator(folder, absent)) {
      const bool named = entry.path().extension() == ".cl" && distinct.contains(entry.path().stem().string());
      if (entry.is_regular_file() && (named || header_endings.contains(entry.path().extension())))
        files.insert(fs::canonical(entry));
    }
    for (const std::string_view word : distinct) {
      if (word.find('.') != std::string_view::npos && fs::is_regular_file(folder / word, absent))
        files.insert(fs::canonical(folder / word));
    }
  }
  return files;
}

}  // namespace

std::string without_comments(std::string_view text) {
  std::string code;
  for (size_t at = 0, end = 1; at < text.size(); at = end++) {
    const std::string_view start = text.substr(at, 2);
    if (start == "//") end = std::min(text.find('\n', at), text.size());
    if (start == "/*") end = std::min(text.find("*/", at + 2), text.size()) + 2;
    if (start[0] == '"') end = std::min(text.find_first_of("\"\n", at + 1), text.size()) + 1;
    const std::string_view piece = text.substr(at, end - at);
    start == "//" || start == "/*" ? code.append(piece.size(), ' ') : code.append(piece);
  }
  return code;
}

SourceFile read_source(const fs::path& file, const std::vector<fs::path>& folders, const std::string& hints) {
  Includer includer{folders};
  includer.add(file);
  const auto kept = std::make_shared<std::pair<Source, std::vector<PlainName>>>();
  Source& source = kept->first = {includer.text, "-cl-kernel-arg-info"};
  if (!includer.by_macro.empty()) {
    std::for_each(includer.by_macro.rbegin(), includer.by_macro.rend(),
                  [&](const auto& line) { source.text.replace(line.first, missing_header.size(), line.second); });
    std::vector<fs::path> places = includer.macro_folders;
    places.insert(places.end(), folders.begin(), folders.end());
    // Not every driver takes a quoted folder.
    for (const fs::path& place : places) source.options += " -I " + kept->second.emplace_back(place).name;
    for (size_t before = 0; std::exchange(before, includer.seen.size()) < includer.seen.size();) {
      for (const fs::path& header : possible_headers(places, without_comments(includer.all_lines()) + hints)) {
        if (!includer.seen.contains(header)) includer.add(header);
      }
    }
    source.text += fmt::format("// {}\n", digest(includer.all_lines()));
  }
  return {{kept, &source},
          includer.all_lines(),
          without_comments(includer.all_lines()),
          source_digest(read_file(file, max_source_bytes))};
}

std::vector<std::string> kernel_names(std::string_view code) {
  const std::vector<std::string_view> words = split(code, " \t\n(),;{}");
  std::vector<std::string> names;
  bool in_kernel = false;
  for (size_t i = 0; i + 1 < words.size(); ++i) {
    in_kernel = in_kernel || words[i] == "kernel" || words[i] == "__kernel";
    if (words[i] != "void" || !std::exchange(in_kernel, false)) continue;
    // An attribute may stand between the type and the name.
    size_t at = words[i + 1].data() - code.data();
    while (code.substr(at).starts_with("__attribute__") && (at = code.find("))", at)) != std::string_view::npos)
      at = std::min(code.find_first_not_of(") \t\n", at), code.size());
    const std::string name(code.substr(std::min(at, code.size()), code.find_first_of(" \t\n(", at) - at));
    if (std::find(names.begin(), names.end(), name) == names.end()) names.push_back(name);
  }
  return names;
}

bool may_use(std::string_view code, std::string_view macro) {
  if (mentions(code, macro)) return true;
  if (code.find("##") == std::string_view::npos) return false;
  // One piece may be the value of another macro, so a start that ends in the joint is enough.
  for (size_t cut = 1; cut < macro.size(); ++cut) {
    if (mentions(code, macro.substr(0, cut)) && (macro[cut - 1] == '_' || may_use(code, macro.substr(cut))))
      return true;
  }
  return false;
}

std::vector<std::string_view> directive_words(std::string_view line) {
  return trim(line).starts_with('#') ? split(trim(line).substr(1), " \t:") : std::vector<std::string_view>{};
}

bool always_defines(std::string_view code, std::string_view macro) {
  int depth = 0;
  for (const std::string_view line : split(code, "\n")) {
    const auto words = directive_words(line);
    if (words.empty()) continue;
    depth += words[0].starts_with("if") ? 1 : words[0] == "endif" ? -1 : 0;
    if (depth == 0 && words[0] == "define" && words.size() > 1 && words[1] == macro) return true;
  }
  return false;
}

}  // namespace hnstune::spec
