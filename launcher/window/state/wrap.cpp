#include "launcher/window/state/wrap.hpp"

#include <boost/algorithm/string/replace.hpp>
#include <boost/algorithm/string/split.hpp>
#include <boost/algorithm/string/trim.hpp>

#include "core/printable.hpp"

namespace sprout::launcher::window {
namespace {

constexpr std::string_view kEllipsis = "…";
constexpr std::string_view kNeverFirst = "，。、；：？！）》」』】”’…,.;:?!) ";
constexpr std::string_view kNeverLast = "（《「『【“‘(";

bool continues_character(char byte) { return (static_cast<unsigned char>(byte) & 0xC0) == 0x80; }

std::string_view character_at(std::string_view text, size_t at) {
  size_t end = at + 1;
  while (end < text.size() && continues_character(text[end])) ++end;
  return text.substr(at, end - at);
}

// From U+3000 on.
bool is_ideograph(std::string_view character) { return static_cast<unsigned char>(character.front()) >= 0xE3; }

bool may_break(std::string_view before, std::string_view after) {
  if (kNeverFirst.find(after) != std::string_view::npos || kNeverLast.find(before) != std::string_view::npos)
    return false;
  return before == " " || before == "/" || is_ideograph(before) || is_ideograph(after);
}

// How much of the text goes on its first line: at least one character.
size_t first_line(std::string_view text, double width, const Measure& measure) {
  size_t last_break = 0;
  std::string_view before;
  for (size_t at = 0; at < text.size(); at += before.size()) {
    const std::string_view character = character_at(text, at);
    if (at > 0 && may_break(before, character)) last_break = at;
    width -= measure(character);
    if (width < 0 && at > 0 && character != " ") return last_break > 0 ? last_break : at;
    before = character;
  }
  return text.size();
}

void end_in_ellipsis(std::string& line, double width, const Measure& measure) {
  while (!line.empty() && measure(line) + measure(kEllipsis) > width) {
    while (continues_character(line.back())) line.pop_back();
    line.pop_back();
  }
  line += kEllipsis;
}

}  // namespace

std::vector<std::string> wrap(std::string_view text, double width, const Measure& measure, size_t most) {
  std::vector<std::string> paragraphs;
  boost::split(paragraphs, text, [](char c) { return c == '\n'; });
  std::vector<std::string> lines;
  for (const std::string& typed : paragraphs) {
    const std::string paragraph = printable(boost::replace_all_copy(boost::trim_right_copy(typed), "\t", "    "));
    std::string_view rest = paragraph;
    do {
      if (lines.size() == most) {
        lines.back() += paragraph.substr(paragraph.size() - rest.size(), first_line(rest, width, measure));
        end_in_ellipsis(lines.back(), width, measure);
        return lines;
      }
      rest.remove_prefix(lines.emplace_back(rest.substr(0, first_line(rest, width, measure))).size());
    } while (!rest.empty());
  }
  return lines;
}

}  // namespace sprout::launcher::window
