#include <cstdio>
#include <cstdlib>

#include "core/os/process.hpp"
#include "core/units.hpp"
#include "server_tools/commands/commands.hpp"
#include "server_tools/serve/server.hpp"

namespace sprout::ops {
namespace {

struct ServeArguments {
  ServeOptions options;
  std::string rate;
  std::string latency;
};

ServeOptions options_of(const ServeArguments& arguments) {
  ServeOptions options = arguments.options;
  if (options.port < 0 || options.port > 65535) fail(Fault::invalid, "--port must be from 0 to 65535");
  if (!arguments.latency.empty()) options.latency = parse_duration(arguments.latency);
  if (!arguments.rate.empty()) {
    options.rate = parse_rate(arguments.rate);
    if (options.rate == 0) fail(Fault::invalid, "a --rate of zero would send nothing; leave it out for no limit");
  }
  return options;
}

cli::Result serve(const ServeArguments& arguments) {
  Server server(options_of(arguments));
  os::on_interrupt([&] {
    server.stop();
    std::_Exit(0);  // run() would first wait for idle connections to time out
  });
  fmt::print("{}\n", server.url());
  std::fflush(stdout);
  cli::tell(fmt::format("Serving {}. Ctrl-C stops it.", arguments.options.repo));
  server.run();
  return {};
}

}  // namespace

void add_serve(cli::Program& program) {
  const auto declare = [](cli::Command& command, ServeArguments& arguments) {
    command.text("REPO", arguments.options.repo, "The repo: a folder or s3://bucket/prefix", cli::Need::required)
        .number("--port", arguments.options.port, "The port; 0 picks a free one", cli::Need::required)
        .text("--host", arguments.options.host, "The address to listen on; 0.0.0.0 lets other machines in")
        .text("--rate", arguments.rate, "The speed of the one line that all connections share, such as 100KB/s")
        .text("--latency", arguments.latency, "A round trip, such as 80ms, added to each request and new connection")
        .text("--log", arguments.options.log, "Append a line of JSON for each request to this file")
        .example("sprout-ops serve repo --port 8000 --rate 100KB/s --latency 80ms");
  };
  program.add<ServeArguments>("serve", "Serve a repo over HTTP, as slowly as a player's line", declare, serve);
}

}  // namespace sprout::ops
