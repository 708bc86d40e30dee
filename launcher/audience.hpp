#pragma once

#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "core/format/install.hpp"
#include "launcher/server_survey.hpp"

namespace sprout::launcher {

enum class PlayStep : uint8_t { prerequisites, login, server, game };

// One line of the form that a login program asks for.
struct LoginField {
  std::string label;
  bool secret = false;
};

struct ServerQuestion {
  std::vector<SurveyedServer> servers;
  std::string version;    // the player's
  std::string suggested;  // the id of the best that can be joined
  std::string objection;  // why the last answer was refused; empty at first
};

// Whoever waits for an action: the terminal, or the window. Notes may come on any thread, and the rest on the action's.
class Audience {
 public:
  virtual ~Audience() = default;

  // Asks the action to end, which it does with Fault::cancelled. What it has downloaded stays.
  virtual std::stop_token stop() const = 0;
  // A sentence for the player.
  virtual void note(const std::string& text) = 0;
  virtual void progress(const std::string& step, uint64_t done, uint64_t total) = 0;
  virtual void end_progress() {}
  virtual void reached(PlayStep /*step*/) {}

  // Questions wait for the player, and throw Fault::cancelled if there will be no answer.
  // Returns a server's id.
  virtual std::string pick_server(const ServerQuestion& question) = 0;
  // kReportsQuestion. Empty if it was not answered, or is left to a setting.
  virtual std::optional<bool> ask_about_reports() { return std::nullopt; }
  // Empty likewise.
  virtual std::optional<Sharing> ask_about_sharing() { return std::nullopt; }
  // Whether a login program may ask for a form. Otherwise it prompts by itself.
  virtual bool shows_forms() const { return false; }
  // Returns one answer for each field.
  virtual std::vector<std::string> fill_in(const std::vector<LoginField>& /*fields*/) { return {}; }
};

}  // namespace sprout::launcher
