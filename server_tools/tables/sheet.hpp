#pragma once

#include <functional>
#include <vector>

#include "core/bytes.hpp"

namespace sprout::ops {

struct SheetRow {
  size_t line = 0;  // on which it starts
  std::vector<std::string> cells;
};

// Without the spaces that a spreadsheet does not show, such as the no-break space.
std::string_view trimmed(std::string_view cell);

// A CSV or TSV file, as spreadsheets and text editors save it.
class Sheet {
 public:
  explicit Sheet(std::string file);

  // Those that may divide its cells: the one that a "sep=" line names, or else the usual ones.
  std::string_view delimiters() const { return delimiters_; }
  // Visits the rows that are not blank, while `visit` returns true. Bad quoting fails with the file and the line.
  void each_row(char delimiter, const std::function<bool(const SheetRow&)>& visit) const;

 private:
  std::string file_;
  std::string text_;
  std::string delimiters_ = "\t,;|";
};

}  // namespace sprout::ops
