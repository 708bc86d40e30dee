#include "core/format/install.hpp"

#include "core/files.hpp"
#include "core/format/choices.hpp"
#include "core/format/keys_json.hpp"
#include "core/format/release_json.hpp"
#include "core/os/file.hpp"

namespace sprout {
namespace {

constexpr int kFormat = 1;

template <class Document>
Document load(const std::string& path) {
  const std::optional<Bytes> text = read_file_if_exists(path);
  return text ? decode_document<Document>(*text, kFormat, path) : Document{};
}

}  // namespace

NLOHMANN_JSON_SERIALIZE_ENUM(InstallMode, {{InstallMode::store, "store"}, {InstallMode::plain, "plain"}})
NLOHMANN_JSON_SERIALIZE_ENUM(FillPolicy,
                             {{FillPolicy::off, "off"}, {FillPolicy::all, "all"}, {FillPolicy::predicted, "predicted"}})
NLOHMANN_JSON_SERIALIZE_ENUM(Sharing, {{Sharing::off, "off"}, {Sharing::lan, "lan"}, {Sharing::internet, "internet"}})
SPROUT_JSON(InstalledRelease, ref, sequence, activated, complete)
SPROUT_JSON(InstallState, url, ca, channel, mode, daemon, current, previous, fallback, switching, incoming, upcoming,
            held, live, programs, required_sequence, channel_expires, sealed, seal_key)
SPROUT_JSON(Trust, keys, repo, sequences, grant)
SPROUT_JSON(Settings, fill, tags, skipped_tags, quota, outage_limit, cap_in_play, cap_out_of_play, reports, sharing,
            cap_upload, seed_addresses, metered, monthly_cap)

InstallState load_state(const InstallPaths& paths) { return load<InstallState>(paths.state()); }
Trust load_trust(const InstallPaths& paths) { return load<Trust>(paths.trust()); }
Settings load_settings(const InstallPaths& paths) { return load<Settings>(paths.settings()); }

void save(const InstallPaths& paths, const InstallState& state) {
  // The address may hold a password.
  replace_file(paths.state(), encode_document(state, kFormat), 0600);
}
void save(const InstallPaths& paths, const Trust& trust) {
  replace_file(paths.trust(), encode_document(trust, kFormat));
}
// For change_choices() alone, which holds the lock.
void save(const InstallPaths& paths, const Settings& settings) {
  replace_file(paths.settings(), encode_document(settings, kFormat));
}

void from_json(const Json& json, Choices& choices) { choices = {json.get<Settings>(), json.contains("fill")}; }

Choices load_choices(const InstallPaths& paths) { return load<Choices>(paths.settings()); }

Choices change_choices(const InstallPaths& paths, const ChoicesEdit& edit) {
  const os::File lock(paths.own("settings.lock"), os::Open::edit_or_create);
  lock.lock(os::Lock::exclusive);
  Choices choices = load_choices(paths);
  edit(choices);
  choices.fill_chosen |= choices.fill != Settings().fill;
  if (choices.fill_chosen) {
    save(paths, choices);
  } else {
    Json document = static_cast<const Settings&>(choices);
    document.erase("fill");
    replace_file(paths.settings(), encode_document(document, kFormat));
  }
  return choices;
}

}  // namespace sprout
