#include <algorithm>
#include <cstdio>

#include "core/install/pinned_release.hpp"
#include "core/os/process.hpp"
#include "ipc/daemon.hpp"

// round_trip_bench INSTALL: times real requests to a sleeping sproutd, each for a page that it finds in the store.
int main(int argc, char** argv) try {
  using namespace sprout;
  const InstallPaths paths(os::absolute(os::start_program(argc, argv).at(0)));
  const PinnedRelease pinned(paths, current_release(paths, load_state(paths)).ref.layout);
  const TreeRoot& root = pinned.release().manifest;
  const ipc::Request request{
      .kind = ipc::Request::Kind::page,
      .layout = pinned.ref().layout,
      .page = {root.page.chunk, {root.parts.at(root.page.part), root.page.offset, root.page.wire_size}}};
  const auto client = ipc::client_for(paths);
  client->call(request);
  std::vector<double> times(5000);
  for (double& time : times) {
    std::this_thread::sleep_for(std::chrono::microseconds(200));
    const Clock::time_point start = Clock::now();
    client->call(request);
    time = Seconds(Clock::now() - start).count() * 1e6;
  }
  std::ranges::sort(times);
  fmt::print("{{\"median_us\": {:.1f}, \"p99_us\": {:.1f}}}\n", times[times.size() / 2],
             times[times.size() * 99 / 100]);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
