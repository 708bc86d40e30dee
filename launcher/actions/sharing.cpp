#include "launcher/actions/sharing.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string/split.hpp>
#include <boost/algorithm/string/trim.hpp>

#include "core/format/choices.hpp"
#include "core/format/peer_offer.hpp"
#include "core/host_port.hpp"
#include "core/log/log.hpp"

namespace sprout::launcher {
namespace {

constexpr std::array<std::string_view, 4> kNames = {"off", "lan", "internet", "ask"};

}  // namespace

std::optional<Sharing> parse_sharing(const std::string& text) {
  const auto index = static_cast<size_t>(std::ranges::find(kNames, fold(text)) - kNames.begin());
  if (index == kNames.size()) fail(Fault::invalid, "sharing cannot be '{}'; use {}", text, fmt::join(kNames, ", "));
  return index + 1 == kNames.size() ? std::nullopt : std::optional(static_cast<Sharing>(index));
}

std::string_view sharing_name(std::optional<Sharing> sharing) {
  return sharing ? kNames.at(static_cast<size_t>(*sharing)) : kNames.back();
}

std::vector<std::string> parse_seed_addresses(const std::string& text) {
  std::vector<std::string> addresses;
  if (text != "none") boost::split(addresses, text, [](char c) { return c == ','; });
  for (std::string& address : addresses) {
    boost::trim(address);
    parse_host_port(address);
  }
  return addresses;
}

void ask_about_sharing(const InstallPaths& paths, Audience& audience) try {
  if (!is_sharing_unasked(load_settings(paths)) || !offers_sharing(paths) || audience.stop().stop_requested()) return;
  const std::optional<Sharing> answer = audience.ask_about_sharing();
  if (answer) change_choices(paths, [&](Settings& settings) { settings.sharing = answer; });
} catch (const Error& error) {
  log_error("in asking about sharing: {}", error.what());
}

}  // namespace sprout::launcher
