#include "spec/keys.hpp"

#include <fmt/ranges.h>

#include <tuple>

#include "core/text.hpp"

namespace hnstune::spec {
namespace {

const Json& schema() {
  static const Json parsed = Json::parse(
#include "docs/spec.schema.json.inc"
  );
  return parsed;
}

void collect_ignored(const Field& field, const Json& rules, std::vector<std::string>& sentences);

void collect_members(const Field& object, const Json& rules, std::vector<std::string>& sentences) {
  std::vector<std::string> known;
  for (const auto& property : rules["properties"].items()) known.push_back(property.key());
  for (const auto& [key, member] : object.members()) {
    const auto found =
        std::find_if(known.begin(), known.end(), [&, &key = key](const auto& k) { return lower(k) == lower(key); });
    if (found != known.end() && object.find(key).value_or(member).where() != member.where()) {
      sentences.push_back(fmt::format("{} is ignored, since it is given in another letter case too.", member.where()));
      continue;
    }
    if (found != known.end() && !rules["properties"][*found].contains("x-ignored")) {
      collect_ignored(member, rules["properties"][*found], sentences);
      continue;
    }
    const std::string hint = found == known.end() ? suggestion(key, known) : "";
    const bool is_remark = key.starts_with('_') || lower(key).ends_with("comment");
    if (rules.contains("x-strict") && !is_remark)
      refuse("{} is no key here{}", member.where(),
             hint.empty() ? fmt::format("; choose from {}.", fmt::join(known, ", ")) : hint);
    sentences.push_back(member.where() + " is ignored" + (hint.empty() ? "." : hint));
  }
}

void collect_ignored(const Field& field, const Json& rules, std::vector<std::string>& sentences) {
  if (!field.json().is_structured()) return;
  if (rules.contains("$ref")) {
    const std::string target = rules["$ref"];
    // Lists of values nest, and hold no keys.
    if (!target.ends_with("/values"))
      collect_ignored(field, schema().at(Json::json_pointer(target.substr(1))), sentences);
  }
  for (const Json& choice : rules.value("anyOf", rules.value("allOf", Json::array())))
    collect_ignored(field, choice, sentences);
  if (rules.contains("items")) {
    for (const Field& element : field.elements()) collect_ignored(element, rules["items"], sentences);
  }
  if (!rules.contains("properties")) return;
  for (const Field& element : field.elements()) {
    if (element.json().is_object()) collect_members(element, rules, sentences);
  }
}

}  // namespace

std::vector<std::string> ignored_keys(const Field& root) {
  std::vector<std::string> sentences;
  collect_ignored(root, schema(), sentences);
  return sentences;
}

std::set<std::string> repeated_keys(const std::string& text, const std::string& root) {
  using Event = Json::parse_event_t;
  constexpr size_t most_named = 10;
  struct Container {
    std::set<std::string> keys;  ///< none in an array
    std::string member;
    size_t elements = 0;
  };
  std::vector<Container> open;
  std::set<std::string> sentences;
  size_t repeats = 0;
  const auto note = [&](int, Event event, const Json& parsed) {
    const bool starts = event == Event::object_start || event == Event::array_start;
    if ((starts || event == Event::value) && !open.empty()) ++open.back().elements;
    if (starts) open.emplace_back();
    if (event == Event::object_end || event == Event::array_end) open.pop_back();
    if (event == Event::key && !open.back().keys.insert(open.back().member = parsed).second &&
        ++repeats <= most_named) {
      std::string path = root;
      for (const Container& outer : open)
        path += outer.keys.empty() ? fmt::format("[{}]", outer.elements - 1) : "." + outer.member;
      sentences.insert(path + " is given twice, and only the last counts.");
    }
    return starts || event == Event::key;  // The parser would search all that it has kept, at the end of each object.
  };
  std::ignore = Json::parse(text, note, true, true);
  return sentences;
}

}  // namespace hnstune::spec
