#include "launcher/support/redact.hpp"

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>

#include "core/printable.hpp"

namespace sprout::launcher {
namespace {

// A proxy is often written with no scheme, so what leads up to any '@' goes.
std::string without_credentials(std::string_view line) {
  std::string result;
  while (!line.empty()) {
    std::string_view word = line.substr(0, std::min(line.find(' '), line.size() - 1) + 1);
    line.remove_prefix(word.size());
    if (const size_t at = word.rfind('@'); at != std::string_view::npos) {
      const size_t scheme = word.find("://");
      result.append(word.substr(0, scheme < at ? scheme + 3 : 0)).append("***");
      word.remove_prefix(at);
    }
    result += word;
  }
  return result;
}

std::string with_home_as_tilde(std::string_view line, std::string_view home) {
  const auto alike = [](char a, char b) { return boost::is_iequal()(a == '\\' ? '/' : a, b == '\\' ? '/' : b); };
  std::string result;
  while (!line.empty()) {
    const bool found = boost::starts_with(line, home, alike) &&
                       (line.size() == home.size() || std::isalnum(static_cast<unsigned char>(line[home.size()])) == 0);
    result += found ? '~' : line.front();
    line.remove_prefix(found ? home.size() : 1);
  }
  return result;
}

}  // namespace

std::string redact(std::string_view line, std::string home) {
  home.erase(home.find_last_not_of("/\\") + 1);
  return printable(without_credentials(home.empty() ? std::string(line) : with_home_as_tilde(line, home)));
}

}  // namespace sprout::launcher
