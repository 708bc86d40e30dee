#pragma once

#include <fmt/core.h>

#include <map>
#include <string>

#include "core/units.hpp"

namespace sprout::launcher::window {

// The window's words in one language, from the files in launcher/window/languages.
class Texts {
 public:
  // Takes a language as any system writes it. English stands in for one that has no file.
  explicit Texts(std::string_view system_language);

  // The name of its file, such as "zh-Hans".
  const std::string& language() const { return language_; }
  // The text of a key, with {0} and {1} filled in.
  template <class... Args>
  std::string operator()(const char* key, const Args&... args) const {
    return fmt::vformat(texts_.at(key), fmt::make_format_args(args...));
  }
  std::string time_left(Seconds time) const;

 private:
  std::string language_;
  std::map<std::string, std::string> texts_;
};

}  // namespace sprout::launcher::window
