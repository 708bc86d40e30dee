#include "launcher/window/state/texts.hpp"

#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/split.hpp>
#include <cmath>

#include "core/format/json.hpp"
#include "core/path.hpp"

namespace sprout::launcher::window {
namespace {

const std::map<std::string, std::string_view>& files() {
  static const std::map<std::string, std::string_view> all = {
#include <algorithm>
#include "translations.inc"
  };
  return all;
}

std::string file_for(std::string_view system_language) {
  std::vector<std::string> parts;
  boost::split(parts, fold(system_language), boost::is_any_of("-_.@"));
  const auto has = [&](std::string_view part) { return std::ranges::count(parts, part) != 0; };
  if (parts.front() != "zh") return files().contains(parts.front()) ? parts.front() : "en";
  return !has("hans") && (has("hant") || has("tw") || has("hk") || has("mo")) ? "zh-Hant" : "zh-Hans";
}

}  // namespace

Texts::Texts(std::string_view system_language) : language_(file_for(system_language)) {
  Json::parse(files().at(language_)).get_to(texts_);
}

std::string Texts::time_left(Seconds time) const {
  const auto seconds = static_cast<int64_t>(std::ceil(time.count()));
  const int64_t minutes = (seconds + 30) / 60;
  if (seconds < 90) return (*this)("left.seconds", seconds);
  return minutes < 60 ? (*this)("left.minutes", minutes) : (*this)("left.hours", minutes / 60, minutes % 60);
}

}  // namespace sprout::launcher::window
