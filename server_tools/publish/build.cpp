#include "server_tools/publish/build.hpp"

#include <algorithm>

#include "core/glob.hpp"
#include "core/path.hpp"

namespace sprout::ops {

std::optional<size_t> Build::find(std::string_view path) const {
  const auto key_of = [&](const EntryDraft& entry) { return entry_key(entry.path, lookup); };
  const Bytes key = entry_key(path, lookup);
  const auto found = std::ranges::lower_bound(entries, key, {}, key_of);
  if (found == entries.end() || key_of(*found) != key) return std::nullopt;
  return static_cast<size_t>(found - entries.begin());
}

std::string Build::path_of(size_t entry) const { return join(root, entries[entry].path); }

void Build::check_unchanged(size_t entry) const {
  const auto now = os::info_of_target(path_of(entry));
  if (!now || Stamp::of(*now) != sources[entry].info) fail_changed(entry);
}

void Build::fail_changed(size_t entry) const {
  fail(Fault::invalid, "{} changed while it was being published; publish again when nothing writes to the build",
       path_of(entry));
}

bool is_optional(const EntryDraft& entry, const Config& config) {
  return std::ranges::any_of(entry.tags, [&](const std::string& tag) {
    return std::ranges::any_of(config.optional_tags, [&](const std::string& glob) { return glob_matches(glob, tag); });
  });
}

}  // namespace sprout::ops
