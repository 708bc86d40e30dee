#include "launcher/window/state/reading.hpp"

#include "core/format/choices.hpp"
#include "core/format/delivery.hpp"
#include "core/format/peer_offer.hpp"
#include "core/format/usage.hpp"
#include "core/install/pinned_release.hpp"
#include "core/os/process.hpp"
#include "vfs/mount/problem.hpp"

namespace sprout::launcher::window {
namespace {

constexpr int kIconSize = 128;

// Only as much of each picture as a screen at twice the scale shows.
std::shared_ptr<const Look> look_of(const Branding& branding) {
  Picture banner = decode_picture(branding.banner);
  if (banner.width > 2 * kBannerWidth || banner.height > 4 * kBannerHeight) {
    banner = cover(banner, 2 * kBannerWidth, 2 * kBannerHeight);
  }
  return std::make_shared<Look>(Look{branding.game, branding.studio,
                                     cover(decode_picture(branding.icon), kIconSize, kIconSize), std::move(banner)});
}

std::string shown_version(const ReleaseRef& ref) { return split_build_name(ref.version).version; }

Installed describe(const InstallPaths& paths, const InstallState& state, const PinnedRelease& pinned) {
  const InstalledRelease& current = *state.current;
  const Layout& layout = pinned.layout();
  const Choices choices = load_choices(paths);
  Installed found{.version = shown_version(current.ref),
                  .channel = state.channel,
                  .live = state.live ? shown_version(*state.live) : "",
                  .previous = state.previous && !state.held ? shown_version(state.previous->ref) : "",
                  .held = state.held,
                  .plain = state.mode == InstallMode::plain,
                  .complete = current.complete,
                  .boot_share = static_cast<double>(layout.boot_size) / static_cast<double>(layout.full_size + 1),
                  .settings = static_cast<const Settings&>(choices),
                  .fill_chosen = choices.fill_chosen,
                  .reports_wanted = !load_delivery(paths).reports.empty(),
                  .sharing_offered = offers_sharing(paths),
                  .used_this_month = load_usage(paths).in(this_month())};
  if (state.update_available(current))
    found.update = state.update_required(current) ? Update::required : Update::available;
  const auto launch = pinned.release().launch.find(std::string(os::platform()));
  if (!found.plain && launch != pinned.release().launch.end() && launch->second.mount) {
    found.mount_problem = vfs::mount_problem();
  }
  return found;
}

// Other tags are the game's own business, such as the names of its levels.
std::vector<Extra> extras_of(const Json& status, const Settings& settings) {
  const auto left_out = status.at("left_out").get<std::set<std::string>>();
  std::vector<Extra> extras;
  for (const auto& [tag, size] : status.at("tags").get<std::map<std::string, uint64_t>>()) {
    if (tag.starts_with("lang:") || left_out.contains(tag) || settings.tags.contains(tag)) {
      extras.push_back({tag, size, !left_out.contains(tag)});
    }
  }
  return extras;
}

void read_install(const InstallPaths& paths, const Json& status, SharedModel& shared) {
  const InstallState state = load_state(paths);
  if (!state.current) return shared.change([](Model& model) { model.unfinished = !model.offer; });
  const PinnedRelease pinned(paths, state.current->ref.layout);
  Installed found = describe(paths, state, pinned);
  std::vector<ReleaseNotes> notes = load_notes(paths);
  shared.change([&](Model& model) {
    if (!status.is_null()) {
      status.at("size").get_to(found.size);
      status.at("present").get_to(found.present);
      found.used_this_month = status.value("used_this_month", found.used_this_month);
      found.extras = extras_of(status, found.settings);
    } else if (const std::optional<Installed>& old = model.installed; old && old->version == found.version) {
      std::tie(found.size, found.present, found.extras) = std::tie(old->size, old->present, old->extras);
    }
    if (model.look->game.empty()) {
      model.look =
          std::make_shared<Look>(Look{pinned.release().name, model.look->studio, model.look->icon, model.look->banner});
    }
    model.installed = std::move(found);
    model.notes = std::move(notes);
    model.offer.reset();
    model.unfinished = false;
  });
}

}  // namespace

void read_installer(const std::string& installer, SharedModel& shared) {
  setup::Offer offer = setup::read_offer(installer);
  const std::shared_ptr<const Look> look = look_of(std::exchange(offer.branding, {}));
  shared.change([&](Model& model) {
    model.look = look;
    model.folder = offer.folder;
    model.offer = std::move(offer);
  });
}

void read_branding(const InstallPaths& paths, SharedModel& shared) {
  const std::shared_ptr<const Look> look = look_of(load_branding(paths));
  shared.change([&](Model& model) { model.look = look; });
}

void read_install(const InstallPaths& paths, SharedModel& shared) { read_install(paths, Json(), shared); }

void count_install(Session& session, SharedModel& shared) {
  read_install(session.paths(), session.run({{"job", "status"}}), shared);
}

}  // namespace sprout::launcher::window
