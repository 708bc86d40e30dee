#include "server_tools/verify_url/cache_rule.hpp"

#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/erase.hpp>
#include <boost/algorithm/string/split.hpp>
#include <charconv>
#include <vector>

namespace sprout::ops {

std::optional<int64_t> shared_lifetime(const std::string& cache_control) {
  std::vector<std::string> directives;
  boost::split(directives, boost::erase_all_copy(boost::to_lower_copy(cache_control), "\""),
               [](char c) { return c == ',' || c == ' '; });
  std::optional<int64_t> shared;
  std::optional<int64_t> any;
  for (const std::string& directive : directives) {
    if (directive == "no-cache" || directive == "no-store" || directive == "private") return 0;
    int64_t seconds = 0;
    std::from_chars(directive.data() + directive.find('=') + 1, directive.data() + directive.size(), seconds);
    if (directive.starts_with("s-maxage=")) shared = seconds;
    if (directive.starts_with("max-age=")) any = seconds;
  }
  return shared ? shared : any;
}

}  // namespace sprout::ops
