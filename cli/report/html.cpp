#include "cli/report/html.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace hnstune::cli {

std::string html(const std::string& text) {
  std::string escaped;
  for (const char c : text)
    escaped +=
        std::string_view("<>&\"'").find(c) == std::string_view::npos ? std::string(1, c) : fmt::format("&#{};", int{c});
  return escaped;
}

std::string breakable_html(const std::string& text) {
  std::string marked;
  for (const char c : html(text)) marked.append(1, c).append(c == ',' ? "<wbr>" : "");
  return marked;
}

std::string facts_html(const Facts& facts) {
  std::string list;
  for (const auto& [label, value] : facts) {
    constexpr size_t longest_unfolded = 250;
    list +=
        fmt::format("<dt>{}</dt><dd>{}</dd>", html(label),
                    value.size() > longest_unfolded ? "<details><summary>show</summary>" + html(value) + "</details>"
                                                    : html(value));
  }
  return list.empty() ? "" : "<dl>" + list + "</dl>";
}

std::string figure(const std::string& caption, const std::string& body) {
  return body.empty() ? "" : fmt::format("<figure><figcaption>{}</figcaption>{}</figure>\n", html(caption), body);
}

std::string badge(const std::string& text) {
  return text.empty() ? "" : fmt::format(R"( <span class="badge">{}</span>)", html(text));
}

std::string table_html(const std::vector<Column>& columns, const std::vector<Cells>& rows) {
  std::string head;
  std::vector<std::string> lines(rows.size());
  for (size_t i = 0; i < columns.size(); ++i) {
    if (std::ranges::all_of(rows, [&](const Cells& row) { return row[i].empty(); })) continue;
    const char* kind = std::array{"text", "number", "folding"}.at(static_cast<size_t>(columns[i].kind));
    head += fmt::format(R"(<th class="{}">{}</th>)", kind, html(columns[i].title));
    for (size_t row = 0; row < rows.size(); ++row)
      lines[row] +=
          fmt::format(R"(<td class="{}" data-title="{}">{}</td>)", kind, html(columns[i].title), rows[row][i]);
  }
  if (head.empty()) return "";
  std::string table = R"(<div class="scroll"><table class="list"><thead><tr>)" + head + "</tr></thead><tbody>\n";
  for (const std::string& line : lines) table += "<tr>" + line + "</tr>\n";
  return table + "</tbody></table></div>";
}

std::string bar_chart(const std::vector<Bar>& bars, double longest) {
  for (const Bar& bar : bars) longest = std::max(longest, bar.value);
  std::string rows;
  for (const Bar& bar : bars) {
    const auto percent = [&](double value) { return std::min(100 * value / longest, 100.0); };
    const std::string whisker = bar.high > bar.low ? fmt::format(R"(<b style="left:{:.1f}%;right:{:.1f}%"></b>)",
                                                                 percent(bar.low), 100 - percent(bar.high))
                                                   : "";
    rows += fmt::format(
        R"(<span>{}</span><span class="track"><i class="{}" style="width:{:.1f}%"></i>{}</span><span>{}</span>)",
        breakable_html(bar.label), bar.kind, percent(bar.value), whisker, html(bar.text));
  }
  return longest > 0 && !bars.empty() ? R"(<div class="bars">)" + rows + "</div>" : "";
}

}  // namespace hnstune::cli
