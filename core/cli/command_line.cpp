#include "core/cli/command_line.hpp"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>
#include <cstdio>

#include "core/os/process.hpp"

namespace sprout::cli {
namespace {

constexpr std::string_view kExampleHeading = "Example:\n  ";

Json describe(const CLI::Option& option) {
  // Such as "TEXT:{fast,normal,max}", which is all that CLI11 keeps of a choice.
  const std::string type = option.get_type_name();
  const size_t brace = type.find('{');
  Json choices = Json::array();
  if (brace != std::string::npos) choices = CLI::detail::split(type.substr(brace + 1, type.size() - brace - 2), ',');
  std::vector<std::string> excludes;
  for (const CLI::Option* other : option.get_excludes()) excludes.push_back(other->get_name());
  std::ranges::sort(excludes);
  Json found;
  found["name"] = option.get_name();
  found["help"] = option.get_description();
  found["value"] = option.get_items_expected_max() == 0 ? "" : type == "INT" ? "number" : "text";
  found["choices"] = std::move(choices);
  found["default"] = option.get_default_str();
  found["required"] = option.get_required();
  found["repeats"] = option.get_expected_max() > 1;
  found["excludes"] = excludes;
  return found;
}

// What packaging/manual makes the man pages and shell completion from.
Json describe(const CLI::App& app) {
  Json found;
  found["name"] = app.get_name();
  found["help"] = app.get_description();
  found["version"] = SPROUT_VERSION;
  found["example"] = app.get_footer().substr(std::min(app.get_footer().size(), kExampleHeading.size()));
  for (const CLI::Option* option : app.get_options()) found["arguments"].push_back(describe(*option));
  for (const CLI::App* command : app.get_subcommands({})) found["commands"].push_back(describe(*command));
  return found;
}

}  // namespace

Command& Command::text(const std::string& name, std::string& value, const std::string& help, Need need) {
  CLI::Option* option = app_->add_option(name, value, help)->required(need == Need::required)->capture_default_str();
  // An unset shell variable must not pass for an option that was left out, and so turn a check off.
  if (name.starts_with("--")) {
    option->check([](const std::string& typed) -> std::string {
      return typed.empty() ? "it is empty; give it a value, and see that its variable is set" : "";
    });
  }
  return *this;
}

Command& Command::number(const std::string& name, int& value, const std::string& help, Need need) {
  app_->add_option(name, value, help)->required(need == Need::required);
  return *this;
}

Command& Command::choice(const std::string& name, std::string& value, const std::vector<std::string>& choices,
                         const std::string& help) {
  app_->add_option(name, value, help)->check(CLI::IsMember(choices))->capture_default_str();
  return *this;
}

Command& Command::list(const std::string& name, std::vector<std::string>& values, const std::string& help) {
  // Without extra arguments an option takes one value each time, and CLI11 does not split "[a,b]".
  app_->add_option(name, values, help)->allow_extra_args(!name.starts_with("--"));
  return *this;
}

Command& Command::flag(const std::string& name, bool& value, const std::string& help) {
  app_->add_flag(name, value, help);
  return *this;
}

Command& Command::conflict(const std::string& option, const std::string& other) {
  app_->get_option(option)->excludes(other);
  return *this;
}

Command& Command::example(const std::string& line) {
  app_->footer(std::string(kExampleHeading) + line);
  return *this;
}

Program::Program(const std::string& name, const std::string& description)
    : app_(std::make_unique<CLI::App>(description, name)) {
  // With a least of one, CLI11 would not name a mistyped command.
  app_->require_subcommand(0, 1)->allow_windows_style_options(false);
  app_->set_version_flag("--version", name + " " SPROUT_VERSION);
}

Program::~Program() = default;

Command Program::add(const std::string& name, const std::string& help, std::function<Result()> run) {
  commands_[name] = std::move(run);
  return Command(*app_->add_subcommand(name, help)).flag("--json", json_, "Print the result as JSON");
}

std::string Program::typed(const std::string& name) const {
  const CLI::Option* option = app_->get_subcommands().front()->get_option_no_throw(name);
  return option == nullptr || option->empty() ? "" : option->results().front();
}

int Program::run(int argc, char** argv, const std::function<void(const std::string&)>& failed) {
  std::vector<std::string> arguments = os::start_program(argc, argv);
  if (arguments.size() == 1 && arguments[0] == "--describe")
    return std::puts(to_text(describe(*app_)).c_str()) < 0 ? 1 : 0;
  if (const auto dashes = std::ranges::find(arguments, "--"); dashes != arguments.end()) {
    passed_on_.assign(dashes + 1, arguments.end());
    arguments.erase(dashes, arguments.end());
  }
  std::ranges::reverse(arguments);
  try {
    app_->parse(arguments);
  } catch (const CLI::ParseError& error) {
    return app_->exit(error) == 0 ? 0 : 2;
  }
  if (app_->get_subcommands().empty()) {
    tell(app_->help());
    return 2;
  }
  const std::string command = app_->get_subcommands().front()->get_name();
  try {
    const Result result = commands_.at(command)();
    std::string output = json_ && !result.json.is_null() ? to_text(result.json, 2) : result.text;
    if (!output.empty() && output.back() != '\n') output += '\n';
    if (std::fputs(output.c_str(), stdout) < 0 || std::fflush(stdout) != 0) fail(Fault::io, "cannot write the output");
    return result.exit_code;
  } catch (const std::exception& error) {
    tell(fmt::format("{}: {}", app_->get_name(), error.what()));
    if (failed) failed(fmt::format("{}: {}", command, error.what()));
    return 1;
  }
}

void tell(std::string_view line) {
  // On a terminal the line replaces a progress bar, which is drawn again below it.
  std::fputs(fmt::format("{}{}\n", os::stderr_is_terminal() ? "\r\x1b[K" : "", line).c_str(), stderr);
}

}  // namespace sprout::cli
