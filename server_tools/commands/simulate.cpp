#include "server_tools/commands/commands.hpp"
#include "server_tools/commands/diff.hpp"
#include "server_tools/commands/html_option.hpp"
#include "server_tools/commands/repo_option.hpp"
#include "server_tools/commands/simulate_result.hpp"

namespace sprout::ops {
namespace {

constexpr uint64_t kSlowestRate = 1000;
constexpr uint64_t kFastestRate = 100'000'000'000;
constexpr std::chrono::seconds kLongestLatency{10};
constexpr std::chrono::days kLongestLimit{365};

struct Arguments {
  std::string version;
  std::string repo;
  std::string from;
  std::vector<std::string> traces;
  std::vector<std::string> more_traces;
  std::string after;
  std::string played = "3min";
  std::string rate;
  std::string latency = "80ms";
  bool tls = false;
  bool async = false;
  std::string fill = "all";
  std::string max_first_play;
  std::string max_wait;
  std::string max_stall;
  std::string max_stand_ins;
  bool all = false;
  HtmlOption html;
};

simulation::Link read_link(const Arguments& arguments) {
  const uint64_t rate = parse_rate(arguments.rate);
  if (rate < kSlowestRate || rate > kFastestRate)
    fail(Fault::invalid, "--rate must lie between 1KB/s and 100GB/s; write it with its unit, like 100KB/s");
  const std::chrono::milliseconds latency = parse_duration(arguments.latency);
  if (latency > kLongestLatency) fail(Fault::invalid, "--latency must be at most 10s; write it like 80ms");
  return {rate, latency, arguments.tls};
}

simulation::Options read_options(const Arguments& arguments) {
  simulation::Options options{arguments.version, arguments.from, arguments.traces, read_link(arguments)};
  if (options.traces.empty()) fail(Fault::invalid, "name a --trace; record one with 'sprout play BUILD --record FILE'");
  options.traces.insert(options.traces.end(), arguments.more_traces.begin(), arguments.more_traces.end());
  if (arguments.fill != "all") options.fill = arguments.fill == "off" ? FillPolicy::off : FillPolicy::predicted;
  options.async = arguments.async;
  options.after = arguments.after;
  options.played = std::min<std::chrono::milliseconds>(parse_duration(arguments.played), kLongestLimit);
  return options;
}

std::optional<Clock::duration> read_limit(const std::string& text) {
  if (text.empty()) return std::nullopt;
  return std::min<std::chrono::milliseconds>(parse_duration(text), kLongestLimit);
}

cli::Result simulate(const Arguments& arguments) {
  const simulation::Options options = read_options(arguments);
  const simulation::Limits limits{read_limit(arguments.max_first_play), read_limit(arguments.max_wait),
                                  read_limit(arguments.max_stall), read_limit(arguments.max_stand_ins)};
  arguments.html.check();
  const std::unique_ptr<Repo> repo = open_repo(arguments.repo);
  const simulation::Outcome outcome = simulation::simulate(*repo, options);
  cli::Result result = describe_simulation(options, outcome, limits, arguments.all);
  if (arguments.html.is_given()) {
    const Json update = outcome.from ? describe_diff(*repo, *outcome.from, outcome.release, false).json : Json();
    arguments.html.write(*repo, outcome.release, update, result.json);
  }
  for (const Json& failure : result.json["failures"]) {
    cli::tell(fmt::format("sprout-ops: {} fails: {}", options.version, failure.get<std::string>()));
  }
  return result;
}

}  // namespace

void add_simulate(cli::Program& program) {
  const auto declare = [](cli::Command& command, Arguments& arguments) {
    command.text("V", arguments.version, "The version to play", cli::Need::required)
        .list("TRACE", arguments.more_traces, "More traces, as in --trace *.trace");
    declare_repo(command, arguments.repo)
        .list("--trace", arguments.traces, "A play-through from 'sprout play --record'; each is played on its own")
        .text("--rate", arguments.rate, "The player's line, like 100KB/s or 10Mbit/s", cli::Need::required)
        .text("--latency", arguments.latency, "Its round trip")
        .flag("--tls", arguments.tls, "The repo is served over HTTPS, so a new connection takes longer")
        .text("--from", arguments.from, "Play it as an update from a complete install of this version")
        .text("--after", arguments.after, "A trace that the player has played before, in an earlier session")
        .text("--played", arguments.played, "How long that session lasted")
        .choice("--fill", arguments.fill, {"all", "predicted", "off"}, "The player's setting for background fill")
        .flag("--async", arguments.async, "The game never waits for a read: what is late counts as a stand-in")
        .text("--max-first-play", arguments.max_first_play, "Fail if the game cannot start within this time")
        .text("--max-wait", arguments.max_wait, "Fail if a trace's waits add up to more, like 5s")
        .text("--max-stall", arguments.max_stall, "Fail if a trace waits longer at one stretch")
        .text("--max-stand-ins", arguments.max_stand_ins, "Fail if a trace is on stand-ins for longer")
        .flag("--all", arguments.all, "List every file, not only the costliest")
        .example("sprout-ops simulate 1.1 --repo /srv/game --trace level-1.trace --rate 100KB/s --max-wait 5s");
    arguments.html.declare(command);
  };
  program.add<Arguments>("simulate", "Predict how a release plays on a slow line", declare, simulate);
}

}  // namespace sprout::ops
