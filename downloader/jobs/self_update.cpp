#include "downloader/jobs/self_update.hpp"

#include "core/crypto/sha256.hpp"
#include "core/files.hpp"
#include "core/install/own_programs.hpp"
#include "downloader/fetch/ending.hpp"

namespace sprout::downloader {
namespace {

constexpr uint32_t kBatchSize = 16 * kMaxWireSize;  // the most that a stop loses

// Through the scheduler, so that it gives way to a game's reads and keeps to the speed caps.
Bytes download_range(Job& job, const Location& range, Urgency urgency, bool past_caches) {
  const auto bytes = std::make_shared<Bytes>(range.wire_size, '\0');
  const Ending ending;
  Downloads::Want want{.rank = {urgency, Priority::low}, .past_caches = past_caches, .done = ending.done()};
  for (uint32_t at = 0; at < range.wire_size; at += kMaxWireSize) {
    want.pieces.push_back({range.pack, range.offset + at, std::min<uint32_t>(kMaxWireSize, range.wire_size - at)});
  }
  want.receive = [bytes, range](std::span<const Downloads::Arrival> pieces) {
    for (const auto& [at, wire] : pieces) std::ranges::copy(wire, &(*bytes)[at.offset - range.offset]);
  };
  Downloads& downloads = job.install().downloads();
  const WantId id = downloads.want(std::move(want));
  const std::shared_ptr<void> cancel_on_leaving(nullptr, [&](void*) { downloads.cancel(id); });
  ending.wait(job.stop());
  return std::move(*bytes);
}

// `partial` holds the bundle's name, and then as much of it as has come.
Bytes download_bundle(Job& job, const ProgramsRef& ref, const os::File& partial, Urgency urgency) {
  for (const bool again : {false, true}) {
    Bytes bytes(static_cast<size_t>(std::min<uint64_t>(partial.info().size, sizeof(Hash) + ref.size)), '\0');
    partial.read_at(0, bytes);
    // A power cut may have torn the last batch.
    if (bytes.size() > sizeof(Hash)) bytes.resize(bytes.size() - 1 - (bytes.size() - sizeof(Hash) - 1) % kBatchSize);
    if (again || !bytes.starts_with(ref.hash.view())) {
      partial.resize(0);
      partial.write_at(0, bytes = ref.hash.view());
    }
    for (auto done = static_cast<uint32_t>(bytes.size() - sizeof(Hash)); done < ref.size;) {
      if (urgency != Urgency::fill) job.progress("Updating the launcher", done, ref.size);
      const Bytes more = download_range(job, {ref.pack, done, std::min(kBatchSize, ref.size - done)}, urgency, again);
      partial.write_at(bytes.size(), more);
      partial.sync();
      bytes += more;
      done += static_cast<uint32_t>(more.size());
    }
    bytes.erase(0, sizeof(Hash));
    if (sha256(bytes) == ref.hash) return bytes;
  }
  partial.resize(0);
  fail(Fault::corrupt, "the server keeps sending damaged data in {}; try again later", pack_object(ref.pack));
}

bool lacks(const ProgramSets& sets, const Hash& set) {
  return set != sets.current && set != sets.next && std::ranges::count(sets.refused, set) == 0;
}

}  // namespace

void fetch_programs(Job& job, Urgency urgency) {
  const OwnPrograms programs(job.install().paths());
  const std::optional<ProgramsRef> wanted = job.install().state().programs;
  const std::optional<ProgramSets> sets = programs.load();
  if (!wanted || !sets) return;

  if (!lacks(*sets, wanted->hash)) {
    if (sets->next) os::sync_folder(programs.root());  // the run that recorded it may have failed to
    return;
  }
  const os::File partial(join(programs.root(), "download"), os::Open::edit_or_create);
  if (!partial.try_lock(os::Lock::exclusive)) return;  // another job is at it
  os::sync_folder(programs.root());
  if (urgency != Urgency::fill) {
    job.tell(fmt::format("The game can be played now. Its launcher has an update of {}, which can wait if you stop.",
                         format_size(wanted->size)));
  }
  programs.unpack(wanted->hash, decode_bundle(download_bundle(job, *wanted, partial, urgency)));
  programs.change([&](ProgramSets& all) { all.next = wanted->hash; });
  partial.resize(0);
  job.tell("The launcher updates itself at its next start.");
}

}  // namespace sprout::downloader
