#include "launcher/commands/terminal.hpp"

#include <boost/algorithm/string/trim.hpp>

#include "core/cli/command_line.hpp"
#include "core/format/delivery.hpp"
#include "core/os/machine.hpp"
#include "core/os/process.hpp"
#include "core/path.hpp"
#include "core/progress.hpp"

namespace sprout::launcher {
namespace {

constexpr const char* kSharingQuestion =
    "Exchange game data with other players? It uses your upload, and they see your IP address; 'lan' keeps it to your "
    "own network.";

class Terminal final : public Audience {
 public:
  std::stop_source interrupts;

  std::stop_token stop() const override { return interrupts.get_token(); }
  void note(const std::string& text) override { cli::tell(text); }

  void progress(const std::string& step, uint64_t done, uint64_t total) override {
    if (!bar_ || step != step_) bar_.emplace(step_ = step, total);
    bar_->show(done, total);
  }
  void end_progress() override { bar_.reset(); }

  std::string pick_server(const ServerQuestion& question) override {
    if (!can_ask()) return question.suggested;
    note(question.objection.empty() ? show_servers(question.servers, question.version) : question.objection);
    const std::optional<std::string> id = ask(fmt::format("Server [{}]: ", question.suggested));
    if (!id) fail(Fault::cancelled, "the choice of a server was cancelled");
    return id->empty() ? question.suggested : *id;
  }

  std::optional<bool> ask_about_reports() override {
    const std::optional<std::string> answer = ask_setting(kReportsQuestion, "y/N");
    return answer ? std::optional(is_yes(*answer)) : std::nullopt;
  }

  std::optional<Sharing> ask_about_sharing() override {
    const std::optional<std::string> answer = ask_setting(kSharingQuestion, "y/lan/N");
    if (!answer) return std::nullopt;
    if (answer == "l" || answer == "lan") return Sharing::lan;
    return is_yes(*answer) || answer == "internet" ? Sharing::internet : Sharing::off;
  }

 private:
  // Empty if nobody is there to answer.
  static std::optional<std::string> ask_setting(const char* question, const char* answers) {
    if (!can_ask()) return std::nullopt;
    const auto answer = ask(fmt::format("{} 'sprout config' changes this later. [{}] ", question, answers));
    return answer ? std::optional(fold(*answer)) : std::nullopt;
  }

  std::string step_;
  std::optional<Progress> bar_;
};

Terminal& the_terminal() {
  static Terminal one;
  return one;
}

}  // namespace

Audience& terminal() { return the_terminal(); }

std::stop_source catch_interrupts() {
  os::on_interrupt([source = the_terminal().interrupts]() mutable {
    if (!source.request_stop()) std::_Exit(130);
  });
  return the_terminal().interrupts;
}

bool can_ask() { return os::stdin_is_terminal() && os::stderr_is_terminal(); }

std::optional<std::string> ask(const std::string& question) {
  std::fputs(question.c_str(), stderr);
  const std::optional<std::string> line = os::read_typed_line(terminal().stop());
  return line ? std::optional(boost::trim_copy(*line)) : std::nullopt;
}

bool is_yes(const std::string& answer) { return fold(answer) == "y" || fold(answer) == "yes"; }

}  // namespace sprout::launcher
