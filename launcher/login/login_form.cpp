#include "launcher/login/login_form.hpp"

#include <algorithm>
#include <boost/algorithm/string/split.hpp>
#include <boost/algorithm/string/trim.hpp>

#include "core/error.hpp"

namespace sprout::launcher {
namespace {

constexpr size_t kMaxFields = 4;

std::vector<LoginField> read_fields(std::string_view output) {
  std::vector<std::string> lines;
  boost::split(lines, output, [](char c) { return c == '\n'; });
  std::vector<LoginField> fields;
  for (std::string& line : lines) {
    boost::trim(line);
    const bool secret = line.starts_with("secret ");
    if (secret || line.starts_with("text ")) fields.push_back({boost::trim_copy(line.substr(line.find(' '))), secret});
  }
  if (fields.empty() || fields.size() > kMaxFields) {
    fail(Fault::invalid, "the login program must ask with 1 to {} 'text' or 'secret' lines; tell the game's publisher",
         kMaxFields);
  }
  return fields;
}

}  // namespace

void LoginForms::ask(std::string_view output, Audience& audience) {
  const std::span<char> room = memory_.bytes();
  bool fits = true;
  for (std::string& answer : audience.fill_in(read_fields(output))) {
    // A pasted line may bring its end along.
    std::erase_if(answer, [](char c) { return c == '\n' || c == '\r'; });
    fits &= size_ + answer.size() < room.size();
    if (fits) {
      size_ += answer.copy(&room[size_], answer.size());
      room[size_++] = '\n';
    }
    os::wipe(answer);
  }
  if (!fits) fail(Fault::invalid, "the login's answers may have {} bytes in all; try again", room.size());
}

}  // namespace sprout::launcher
