#include <X11/Xlib.h>
#include <fontconfig/fontconfig.h>

#include <algorithm>
#include <map>
#include <memory>
#include <vector>

#include "launcher/window/view/system.hpp"

namespace sprout::launcher::window {
namespace {

using Pattern = std::unique_ptr<FcPattern, decltype(&FcPatternDestroy)>;
using Characters = std::unique_ptr<FcCharSet, decltype(&FcCharSetDestroy)>;

Characters characters_of(std::string_view text) {
  Characters set(FcCharSetCreate(), &FcCharSetDestroy);
  while (!text.empty()) {
    FcChar32 code = 0;
    const int size = FcUtf8ToUcs4(reinterpret_cast<const FcChar8*>(text.data()), &code, static_cast<int>(text.size()));
    if (size > 0 && code >= ' ') FcCharSetAddChar(set.get(), code);
    text.remove_prefix(std::max(size, 1));
  }
  return set;
}

Pattern best_match(const std::string& language, const FcCharSet* characters) {
  static const std::map<std::string, std::string> names = {{"zh-Hans", "zh-cn"}, {"zh-Hant", "zh-tw"}};
  const std::string name = "sans-serif:lang=" + (names.contains(language) ? names.at(language) : language);
  const Pattern wanted(FcNameParse(reinterpret_cast<const FcChar8*>(name.c_str())), &FcPatternDestroy);
  FcPatternAddCharSet(wanted.get(), FC_CHARSET, characters);
  FcConfigSubstitute(nullptr, wanted.get(), FcMatchPattern);
  FcDefaultSubstitute(wanted.get());
  FcResult result{};
  return {FcFontMatch(nullptr, wanted.get(), &result), &FcPatternDestroy};
}

std::string family_of(const Pattern& font) {
  FcChar8* family = nullptr;
  const bool named = font && FcPatternGetString(font.get(), FC_FAMILY, 0, &family) == FcResultMatch;
  return named ? reinterpret_cast<const char*>(family) : "sans";
}

}  // namespace

bool has_display() {
  Display* display = XOpenDisplay(nullptr);
  if (display != nullptr) XCloseDisplay(display);
  return display != nullptr;
}

// Xft draws a box for each character that its one font lacks.
std::string font_family(const std::string& language, std::string_view text) {
  static std::vector<Pattern> used;
  const Characters needed = characters_of(text);
  for (const Pattern& font : used) {
    FcCharSet* held = nullptr;
    FcPatternGetCharSet(font.get(), FC_CHARSET, 0, &held);
    if (held != nullptr && FcCharSetIsSubset(needed.get(), held) != 0) return family_of(font);
  }
  Pattern found = best_match(language, needed.get());
  std::string family = family_of(found);
  const auto same = [&](const Pattern& font) { return family_of(font) == family; };
  if (found && std::ranges::none_of(used, same)) used.push_back(std::move(found));
  return family;
}

}  // namespace sprout::launcher::window
