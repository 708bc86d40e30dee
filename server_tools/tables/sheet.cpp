#include "server_tools/tables/sheet.hpp"

#include "core/byte_order_mark.hpp"

#include <csv.h>

#include <algorithm>
#include <boost/locale/encoding_utf.hpp>

#include "core/error.hpp"
#include "core/files.hpp"
#include "core/path.hpp"

namespace sprout::ops {
namespace {

constexpr uint64_t kMaxSheetSize = 200'000'000;

// Excel's "Unicode Text" and Notepad's "Unicode" are UTF-16, and say so in their first two bytes.
std::string to_utf8(Bytes file) {
  const bool big_endian = file.starts_with("\xfe\xff");
  if (!big_endian && !file.starts_with("\xff\xfe")) return file;
  std::u16string units;
  for (size_t i = 0; i + 1 < file.size(); i += 2) {
    const auto byte = [&](bool second) { return static_cast<uint8_t>(file[i + (second ? 1 : 0)]); };
    units += static_cast<char16_t>(byte(!big_endian) << 8 | byte(big_endian));
  }
  return boost::locale::conv::utf_to_utf<char>(units);
}

// With its ending, which is LF, CRLF or CR.
std::string_view first_line(std::string_view text) {
  const size_t end = std::min(text.find_first_of("\r\n"), text.size());
  return text.substr(0, end + (text.substr(end).starts_with("\r\n") ? 2 : 1));
}

class Parser {
 public:
  explicit Parser(char delimiter) {
    csv_init(&state_, CSV_STRICT | CSV_STRICT_FINI | CSV_REPALL_NL);
    csv_set_delim(&state_, static_cast<unsigned char>(delimiter));
    csv_set_blk_size(&state_, 1 << 20);  // it grows by this much, and an unclosed quote makes one cell of the file
  }
  Parser(const Parser&) = delete;
  Parser& operator=(const Parser&) = delete;
  ~Parser() { csv_free(&state_); }

  // Takes a line, or no text at the end. Returns false for bad quoting.
  bool feed(std::string_view line) {
    if (line.empty()) return csv_fini(&state_, on_cell, on_row, this) == 0;
    return csv_parse(&state_, line.data(), line.size(), on_cell, on_row, this) == line.size();
  }

  SheetRow row{.line = 1};
  bool row_ended = false;

 private:
  static void on_cell(void* text, size_t size, void* self) {
    static_cast<Parser*>(self)->row.cells.emplace_back(trimmed({static_cast<const char*>(text), size}));
  }
  static void on_row(int /*ending*/, void* self) { static_cast<Parser*>(self)->row_ended = true; }

  csv_parser state_{};
};

}  // namespace

std::string_view trimmed(std::string_view cell) {
  static constexpr auto kSpaces = std::to_array<std::string_view>(
      {" ", "\t", "\r", "\n", "\x1a", "\xc2\xa0", "\xe2\x80\x8b", "\xe2\x80\xaf", "\xe3\x80\x80", kByteOrderMark});
  for (size_t before = 0; std::exchange(before, cell.size()) != cell.size();) {
    for (const std::string_view space : kSpaces) {
      if (cell.starts_with(space)) cell.remove_prefix(space.size());
      if (cell.ends_with(space)) cell.remove_suffix(space.size());
    }
  }
  return cell;
}

Sheet::Sheet(std::string file) : file_(std::move(file)), text_(to_utf8(read_file(file_, kMaxSheetSize))) {
  while (text_.starts_with(kByteOrderMark)) text_.erase(0, kByteOrderMark.size());
  const size_t start = text_.starts_with('"') ? 1 : 0;
  if (text_.size() > start + 4 && fold(text_.substr(start, 4)) == "sep=") {
    delimiters_ = text_.substr(start + 4, 1);
    text_.erase(0, text_.find_first_of("\r\n"));
  }
}

void Sheet::each_row(char delimiter, const std::function<bool(const SheetRow&)>& visit) const {
  Parser parser(delimiter);
  std::string_view rest = text_;
  for (size_t number = 1;; ++number) {
    const std::string_view line = first_line(rest);
    if (!parser.feed(line)) {
      fail(Fault::invalid,
           "{}:{}: a quote is not closed, or stands inside a cell; put the whole cell in quotes and double those in it",
           file_, parser.row.line);
    }
    if (std::exchange(parser.row_ended, false)) {
      const SheetRow row = std::exchange(parser.row, {.line = number + 1});
      if (!std::ranges::all_of(row.cells, &std::string::empty) && !visit(row)) return;
    }
    if (line.empty()) return;
    rest.remove_prefix(line.size());
  }
}

}  // namespace sprout::ops
