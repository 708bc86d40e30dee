#pragma once

#include "core/config/config.hpp"

namespace sprout::ops {

struct TableNotices {
  std::function<void(const std::string&)> note;
  std::function<void(const std::string&)> warn;
};

// Puts a rule for each row of a table in the place of the rule that names it. That one stays, matching nothing, as a
// record of the file. Errors give file, line and cause.
Config with_tables(Config config, const TableNotices& notices);

}  // namespace sprout::ops
