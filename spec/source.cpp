#include "spec/source.hpp"

#include <algorithm>
#include <sstream>

#include "core/error.hpp"
#include "core/text.hpp"
#include "formats/lines.hpp"

namespace hnstune::spec {
namespace {

namespace fs = std::filesystem;

struct Includer {
  const std::vector<fs::path>& folders;
  std::vector<fs::path> open_files;
  std::string text;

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
        text += "#error hnstune cannot find this header beside the source or in a -I folder\n";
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

}  // namespace

std::string read_source(const fs::path& file, const std::vector<fs::path>& folders) {
  Includer includer{folders, {}, {}};
  includer.add(file);
  return includer.text;
}

bool mentions(const std::string& text, const std::string& identifier) {
  const auto in_word = [&](size_t at) {
    return at < text.size() && (std::isalnum(static_cast<unsigned char>(text[at])) != 0 || text[at] == '_');
  };
  for (size_t at = text.find(identifier); at != std::string::npos; at = text.find(identifier, at + 1)) {
    if (!in_word(at - 1) && !in_word(at + identifier.size())) return true;
  }
  return false;
}

}  // namespace hnstune::spec
