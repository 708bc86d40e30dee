#include "downloader/jobs/first_trees.hpp"

#include <map>
#include <mutex>

#include "downloader/fetch/ending.hpp"
#include "downloader/peers/peers.hpp"
#include "downloader/plan/whole_trees.hpp"

namespace sprout::downloader {
namespace {

// Unverified bytes, at their places in their packs. Thread-safe.
class Received {
 public:
  void add(const Location& at, ByteView bytes) {
    const std::lock_guard lock(mutex_);
    stretches_[at] = bytes;
  }

  // Shorter than asked for if some of it is not here.
  Bytes read(const Location& wanted) const {
    const std::lock_guard lock(mutex_);
    Bytes found;
    for (const auto& [at, bytes] : stretches_) {
      const uint64_t next = wanted.offset + found.size();
      if (at.pack == wanted.pack && at.offset <= next && next < at.end())
        found += ByteView(bytes).substr(next - at.offset, wanted.end() - next);
    }
    return found;
  }

 private:
  mutable std::mutex mutex_;
  std::map<Location, Bytes> stretches_;
};

// Whether nothing nearer than the server may have pages: an earlier release or attempt, an installer, or a peer.
bool needs_every_page(Job& job, const OpenRelease& release) {
  Install& install = job.install();
  const auto is_begun = [&](const TreeRoot& tree) { return install.store().reader().has(tree.page.chunk.hash); };
  return !install.state().current && job.carried() == nullptr && !is_begun(release.release().manifest) &&
         !is_begun(release.layout().index) && !(release.layout().peers && install.peers().open());
}

std::shared_ptr<const Received> download(Job& job, const std::vector<Location>& stretches, Rank rank,
                                         const std::function<void(uint64_t)>& progress) {
  Downloads& downloads = job.install().downloads();
  const uint64_t before = downloads.figures().downloaded;
  const auto received = std::make_shared<Received>();
  const auto receive = [received](std::span<const Downloads::Arrival> pieces) {
    for (const auto& [at, wire] : pieces) received->add(at, wire);
  };
  std::vector<Ending> endings;
  std::vector<std::shared_ptr<void>> wants;  // each cancels when it goes
  for (const Location& stretch : stretches) {
    const WantId id = downloads.want({rank, {stretch}, false, receive, endings.emplace_back().done()});
    wants.emplace_back(nullptr, [&downloads, id](void*) { downloads.cancel(id); });
  }
  for (const Ending& ending : endings)
    ending.wait(job.stop(), [&] { progress(downloads.figures().downloaded - before); });
  return received;
}

}  // namespace

void fetch_first_trees(Job& job, const OpenRelease& release, Rank rank, const std::function<void(uint64_t)>& progress) {
  const std::vector<Location> stretches = whole_trees(release.release(), release.layout());
  if (stretches.empty() || !needs_every_page(job, release)) return;
  const std::shared_ptr<const Received> received = download(job, stretches, rank, progress);
  const Order order = release.order_pages({}, rank);
  const auto keep = [&](const std::vector<LocatedChunk>& pages) {
    for (const LocatedChunk& page : pages) job.install().fetcher().accept(order, page, received->read(page.location));
  };
  keep(release.layout().dictionaries);
  for (const TreeRoot* root : {&release.release().manifest, &release.layout().index}) {
    try {
      Tree(*root, job.install().store().reader().page_loader()).each_level("", keep);
    } catch (const PageMissing&) {  // it came damaged
    }
  }
}

}  // namespace sprout::downloader
