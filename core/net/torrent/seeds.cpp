#include "core/net/torrent/seeds.hpp"

#include <libtorrent/address.hpp>
#include <libtorrent/error_code.hpp>
#include <libtorrent/io_context.hpp>
#include <mutex>

#include "core/detached.hpp"
#include "core/host_port.hpp"
#include "core/units.hpp"

namespace sprout::net {
namespace {

constexpr std::chrono::seconds kLookUpEvery{300};
constexpr std::chrono::seconds kAfterAFailure{10};

struct Seed {
  HostPort name;
  std::vector<lt::tcp::endpoint> addresses;
  Clock::time_point due;  // never for an address, or while it is being looked up
};

std::vector<lt::tcp::endpoint> resolve(const HostPort& name) try {
  lt::io_context own;
  const auto found = lt::tcp::resolver(own).resolve(name.host, std::to_string(name.port));
  return {found.begin(), found.end()};
} catch (const std::exception&) {  // it is tried again
  return {};
}

}  // namespace

struct Seeds::State {
  std::mutex mutex;
  std::vector<Seed> seeds;
  std::function<void()> found_some;

  void look_up(Seed& seed) {
    std::vector<lt::tcp::endpoint> found = resolve(seed.name);
    const std::lock_guard lock(mutex);
    seed.due = Clock::now() + (found.empty() ? kAfterAFailure : kLookUpEvery);
    if (found.empty() || !found_some) return;
    seed.addresses = std::move(found);
    found_some();
  }
};

Seeds::Seeds(const std::vector<std::string>& names, std::function<void()> found_some)
    : state_(std::make_shared<State>()) {
  state_->found_some = std::move(found_some);
  for (const std::string& name : names) {
    Seed& seed = state_->seeds.emplace_back();
    seed.name = parse_host_port(name);
    lt::error_code not_literal;
    const lt::address address = lt::make_address(seed.name.host, not_literal);
    if (not_literal) continue;
    seed.addresses.emplace_back(address, seed.name.port);
    seed.due = Clock::time_point::max();
  }
}

std::vector<lt::tcp::endpoint> Seeds::addresses() {
  const std::lock_guard lock(state_->mutex);
  std::vector<lt::tcp::endpoint> all;
  for (Seed& seed : state_->seeds) {
    all.insert(all.end(), seed.addresses.begin(), seed.addresses.end());
    if (Clock::now() < seed.due || !state_->found_some) continue;
    run_detached([state = state_, &seed] { state->look_up(seed); });
    seed.due = Clock::time_point::max();
  }
  return all;
}

void Seeds::stop() {
  const std::lock_guard lock(state_->mutex);
  state_->found_some = nullptr;
}

}  // namespace sprout::net
