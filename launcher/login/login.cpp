#include "launcher/login/login.hpp"

#include "core/byte_order_mark.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/log/log.hpp"
#include "core/printable.hpp"
#include "launcher/login/login_form.hpp"

// No message here quotes the program's output, other than a refusal's: it may hold the ticket.
namespace sprout::launcher {
namespace {

constexpr size_t kMaxOutput = 2 * ipc::kMaxTicketSize;
constexpr size_t kMaxRefusalSize = 500;

struct Answer {
  std::string_view word;
  std::string_view text;
};

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view kBlanks = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(kBlanks), text.size()));
  return text.substr(0, text.find_last_not_of(kBlanks) + 1);
}

Answer read_answer(std::string_view output) {
  output = trimmed(without_byte_order_mark(output));
  const std::string_view line = output.substr(0, output.find('\n'));
  const size_t space = std::min(line.find_first_of(" \t\r"), line.size());
  return {line.substr(0, space), trimmed(line.substr(space))};
}

[[noreturn]] void fail_protocol(std::string_view cause) {
  fail(Fault::invalid, "the login program {}; tell the game's publisher", cause);
}

void check_ending(const os::Ending& ending, const Answer& answer, const std::stop_token& stop) {
  if (stop.stop_requested() || ending.interrupted || answer.word == "cancelled") {
    fail(Fault::cancelled, "the login was cancelled");
  }
  if (!ending.crash.empty()) {
    fail(Fault::io, "the login program crashed ({}); try again, or run 'sprout repair'", ending.crash);
  }
  if (answer.word == "refused") {
    fail(Fault::untrusted, "the login was refused: {}",
         answer.text.empty() ? "no reason was given" : printable(answer.text.substr(0, kMaxRefusalSize)));
  }
  if (ending.code != 0) fail(Fault::io, "the login program failed with code {}; try again", ending.code);
}

// Each returns the size of the output.
size_t run_once(const os::Command& command, const os::SecretMemory& output, const std::stop_token& stop) {
  os::Process program(command, os::Output::piped);
  const std::stop_callback on_stop(stop, [&] { program.terminate(); });
  const size_t size = program.read_output(output.bytes());
  if (size > kMaxOutput) {
    fail_protocol(fmt::format("wrote over {} bytes, where a ticket may have {}", kMaxOutput, ipc::kMaxTicketSize));
  }
  check_ending(program.wait(), read_answer({output.bytes().data(), size}), stop);
  return size;
}

size_t run_with_forms(os::Command command, const os::SecretMemory& output, Audience& audience) {
  const bool may_ask = audience.shows_forms() && command.input.empty();
  command.environment[kFormVariable] = may_ask ? "new" : "";
  for (std::optional<LoginForms> forms;; command.input = forms->answers()) {
    const std::string_view said(output.bytes().data(), run_once(command, output, audience.stop()));
    if (!may_ask || read_answer(said).word != "ask") return said.size();
    (forms ? *forms : forms.emplace()).ask(said, audience);
    command.environment[kFormVariable] = "filled";
  }
}

void check_ticket(const Answer& answer) {
  if (answer.word.empty()) fail_protocol("ended without an answer");
  if (answer.word != "ticket") {
    fail_protocol(
        "must start its standard output with 'ticket', 'refused' or 'cancelled', and prompt on standard error");
  }
  if (answer.text.empty()) fail_protocol("gave an empty ticket");
  if (answer.text.size() > ipc::kMaxTicketSize)
    fail_protocol(fmt::format("gave a ticket of over {} bytes", ipc::kMaxTicketSize));
  if (std::ranges::any_of(answer.text, [](unsigned char c) { return c < ' '; })) {
    fail_protocol("gave a ticket with a control character, where binary needs Base64");
  }
}

DownloadPass read_pass(std::string_view output) {
  DownloadPass pass;
  bool gives_access = false;
  for (size_t end = output.find('\n'); end != std::string_view::npos; end = output.find('\n')) {
    output.remove_prefix(end + 1);
    const auto [word, text] = read_answer(output.substr(0, output.find('\n')));
    gives_access |= word == "access";
    if (word == "access" || word == "expires") pass.lines += fmt::format("{} {}\n", word, text);
    if (word == "refresh") pass.refresh = text;
  }
  if (pass.refresh.size() >= os::kMaxInput)
    fail_protocol(fmt::format("gave a 'refresh' line of {} bytes or more", os::kMaxInput));
  return gives_access ? pass : DownloadPass();
}

}  // namespace

DownloadPass log_in(const os::Command& command, ipc::HandOff& hand_off, Audience& audience) {
  audience.reached(PlayStep::login);
  log_info("logging in with {}", command.arguments.front());
  const os::SecretMemory output(kMaxOutput + 1);
  const size_t size = run_with_forms(command, output, audience);
  const Answer answer = read_answer({output.bytes().data(), size});
  check_ticket(answer);
  hand_off.put_ticket(answer.text);
  return read_pass({output.bytes().data(), size});
}

}  // namespace sprout::launcher
