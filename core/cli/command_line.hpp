#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "core/format/json.hpp"

namespace CLI {
class App;
}

// What the programs' command lines share. CLI11 is included by one file, as it is slow to compile.
namespace sprout::cli {

enum class Need { required, optional };

// One subcommand. A name that starts with "--" is an option; any other is positional.
class Command {
 public:
  explicit Command(CLI::App& app) : app_(&app) {}

  Command& text(const std::string& name, std::string& value, const std::string& help, Need need = Need::optional);
  Command& number(const std::string& name, int& value, const std::string& help, Need need = Need::optional);
  Command& choice(const std::string& name, std::string& value, const std::vector<std::string>& choices,
                  const std::string& help);
  Command& list(const std::string& name, std::vector<std::string>& values, const std::string& help);
  Command& flag(const std::string& name, bool& value, const std::string& help);
  Command& conflict(const std::string& option, const std::string& other);
  Command& example(const std::string& line);

 private:
  CLI::App* app_;
};

// What a command found or did: `json` is printed under --json, and `text` otherwise.
struct Result {
  Json json;
  std::string text;
  int exit_code = 0;
};

class Program {
 public:
  Program(const std::string& name, const std::string& description);
  ~Program();

  // Adds a subcommand whose arguments are an `Arguments`, which `declare` binds and `run` receives.
  template <class Arguments, class Declare, class Run>
  void add(const std::string& name, const std::string& help, const Declare& declare, const Run& run) {
    auto arguments = std::make_shared<Arguments>();
    Command command = add(name, help, [arguments, run] { return run(*arguments); });
    declare(command, *arguments);
  }

  // Parses, runs and prints. Errors go to stderr; the exit code is 1 for a failure and 2 for a wrong command line.
  // `failed` is also given each error, with the command's name in front.
  int run(int argc, char** argv, const std::function<void(const std::string&)>& failed = {});
  // What was typed for one of the running command's arguments; empty if it has no such argument.
  std::string typed(const std::string& name) const;
  // For a result whose JSON takes long to make.
  bool prints_json() const { return json_; }
  // What followed "--", exactly as typed.
  const std::vector<std::string>& passed_on() const { return passed_on_; }

 private:
  Command add(const std::string& name, const std::string& help, std::function<Result()> run);

  std::unique_ptr<CLI::App> app_;
  std::map<std::string, std::function<Result()>> commands_;
  std::vector<std::string> passed_on_;
  bool json_ = false;
};

// One line on stderr, for what the user should know while a command runs.
void tell(std::string_view line);

}  // namespace sprout::cli
