#pragma once

#include "core/install/pinned_release.hpp"
#include "core/install/store_reader.hpp"
#include "core/install/use_log.hpp"
#include "ipc/client.hpp"
#include "vfs/content.hpp"

// What an install's Content and its Files share.
namespace sprout::vfs {

struct ReadableRelease {
  ReadableRelease(const InstallPaths& paths, const Hash& layout, const StoreReader& store)
      : pinned(paths, layout), manifest(pinned.release().manifest, pinned.release().lookup, store.page_loader()) {}

  PinnedRelease pinned;
  Manifest manifest;
  bool in_play = false;  // a game reads it, and not a command
};

// Turns misses into requests to sproutd, within one call's Wait.
class Misses {
 public:
  Misses(ipc::Client& client, const StoreReader& store, const Hash& layout, const Wait& wait)
      : client_(client), store_(store), layout_(layout), wait_(wait) {}

  // Runs `attempt` until it throws no PageMissing.
  template <class Attempt>
  auto with_pages(const Attempt& attempt) {
    while (true) {
      try {
        return attempt();
      } catch (const PageMissing& missing) {
        fetch({.kind = ipc::Request::Kind::page, .page = missing.page()}, missing.page().chunk.hash);
      }
    }
  }
  // The pages that may hold keys with this prefix, in a round trip for each level of the tree.
  void fetch_together(const Tree& tree, ByteView prefix);
  // `missing` is the chunk that the request should bring.
  void fetch(ipc::Request request, const Hash& missing);

 private:
  ipc::Client& client_;
  const StoreReader& store_;
  const Hash& layout_;
  const Wait& wait_;
  ipc::Deadline deadline_;
  Hash last_missing_;
  int repeats_ = 0;
};

// Where one of a file's levels lies: in its own release, or for a `previous` stand-in, in an older one.
struct LevelSource {
  const ReadableRelease* release;
  const Entry* entry;
  size_t level;
};

class InstalledFile final : public File {
 public:
  using Previous = std::optional<std::pair<const ReadableRelease*, Entry>>;

  InstalledFile(ipc::Client& client, const StoreReader& store, UseLog& uses, const ReadableRelease& release,
                const Entry& entry, Previous previous, int64_t modified);

  const Stat& stat() const override { return stat_; }
  std::string path() const override { return entry_.path(); }
  size_t read(size_t level, uint64_t offset, std::span<char> out, const Wait& wait) const override;
  View view(size_t level, Range range, const Wait& wait) const override;
  uint64_t resident(size_t level) const override;
  std::shared_ptr<void> hold() const override { return UseLog::covers(entry_) ? uses_.hold(entry_) : nullptr; }
  std::optional<size_t> best_level() const override;
  void require(size_t level, const Wait& wait) const override;
  Withdraw prefetch(size_t level, Range range, Importance importance, Arrival arrival) const override;

 private:
  LevelSource source(size_t level) const;
  template <class Take>
  void each_chunk(const LevelSource& from, Range range, const Wait& wait, const Take& take) const;

  ipc::Client& client_;
  const StoreReader& store_;
  UseLog& uses_;
  const ReadableRelease& release_;
  Entry entry_;
  std::unique_ptr<const Previous::value_type> previous_;
  Stat stat_;
};

Stat to_stat(const Entry& entry, const InstalledFile::Previous& previous, int64_t modified);
uint64_t resident_bytes(const StoreReader& store, const LevelSource& source);
// With what sproutd last learnt of updates.
ReleaseInfo describe_release(const InstallPaths& paths, const PinnedRelease& pinned, InstalledRelease installed);
ipc::Client::Handler to_handler(Arrival arrival);

}  // namespace sprout::vfs
