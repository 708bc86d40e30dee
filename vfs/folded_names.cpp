#include "vfs/folded_names.hpp"

#include "core/os/file.hpp"
#include "core/path.hpp"

namespace sprout::vfs {
namespace {

constexpr int64_t kCoarsestTickSeconds = 2;  // FAT's
constexpr int kLifetimeInListings = 10;

}  // namespace

FoldedNames::Listing FoldedNames::list(const std::string& folder, int64_t modified) {
  const auto start = Clock::now();
  Listing listing{.modified = modified, .settled = modified / 1'000'000'000 + kCoarsestTickSeconds < unix_time()};
  for (std::string& name : os::list(folder)) listing.names.try_emplace(fold(name), std::move(name));
  listing.expires = start + (Clock::now() - start) * kLifetimeInListings;
  return listing;
}

std::optional<std::string> FoldedNames::find(const std::string& folder, std::string_view name) {
  const std::scoped_lock lock(mutex_);
  const auto info = os::info_of_target(folder);
  if (!info || info->kind != os::FileKind::folder) return std::nullopt;
  Listing& listing = listings_[folder];
  if (listing.modified != info->modified || (!listing.settled && Clock::now() >= listing.expires)) {
    listing = list(folder, info->modified);
  }
  const auto found = listing.names.find(fold(name));
  return found != listing.names.end() ? std::optional(found->second) : std::nullopt;
}

void FoldedNames::note_change(const std::string& path) {
  const std::scoped_lock lock(mutex_);
  const auto known = listings_.find(std::string(parent_of(path)));
  const auto info = known != listings_.end() ? os::info_of_target(known->first) : std::nullopt;
  if (!info) return;
  Listing& listing = known->second;
  listing.modified = info->modified;
  listing.settled = false;
  if (os::info(path)) {
    listing.names[fold(name_of(path))] = name_of(path);
  } else {
    listing.names.erase(fold(name_of(path)));
  }
}

}  // namespace sprout::vfs
