#include "downloader/jobs/sealed.hpp"

#include "core/crypto/sealing.hpp"
#include "core/crypto/sha256.hpp"
#include "core/files.hpp"
#include "core/format/sealed.hpp"
#include "core/log/log.hpp"
#include "core/parallel.hpp"

namespace sprout::downloader {
namespace {

constexpr size_t kBatchBytes = 8'000'000;

// Takes pieces as if they had just been downloaded.
class Intake {
 public:
  Intake(Install& install, Shelf* shelf) : install_(install), shelf_(shelf) {}

  void add(ByteView record) {
    const AheadPiece piece = decode_ahead_piece(record);
    if (piece.kind <= AheadPiece::Kind::dictionary) return learn(piece);
    batch_.emplace_back(record);
    if ((batch_size_ += record.size()) >= kBatchBytes) flush();
  }

  void flush() {
    parallel_for(batch_.size(), [&](size_t i) { take(decode_ahead_piece(batch_[i])); });
    batch_.clear();
    batch_size_ = 0;
  }

 private:
  void learn(const AheadPiece& piece) {
    if (!piece.wire.empty()) take(piece);
    const std::optional<Bytes> bytes = install_.store().reader().read(piece.located.chunk);
    if (!bytes) return;
    if (piece.kind == AheadPiece::Kind::dictionary) {
      dictionaries_->emplace_back(*bytes);
      return;
    }
    for (const Delta& delta : decode_delta_table(*bytes)) deltas_[delta.location] = delta;
  }

  void take(const AheadPiece& piece) const {
    const bool page = piece.kind < AheadPiece::Kind::chunk;
    const Order order{.dictionaries = dictionaries_, .shelf = page ? nullptr : shelf_, .keep_decoded = page};
    if (piece.kind != AheadPiece::Kind::delta) return install_.fetcher().accept(order, piece.located, piece.wire);
    const auto delta = deltas_.find(piece.located.location);
    if (delta != deltas_.end()) install_.fetcher().accept(order, delta->second, piece.wire);
  }

  Install& install_;
  Shelf* shelf_;
  std::shared_ptr<Dictionaries> dictionaries_ = std::make_shared<Dictionaries>();
  std::map<Location, Delta> deltas_;
  std::vector<Bytes> batch_;
  size_t batch_size_ = 0;
};

void open_files(Job& job, const ReleaseRef& sealed, const Hash& key, Shelf* shelf) {
  Install& install = job.install();
  const StoreReader& store = install.store().reader();
  const std::shared_ptr<OpenRelease> release = install.open(sealed.layout);
  const Manifest manifest = release->manifest(store.present_page_loader());
  Intake intake(install, shelf);
  manifest.walk([&](const Entry& entry) {
    SealedFile file(key, entry.path());
    uint64_t done = 0;
    for (const ChunkRef& chunk : manifest.chunks(entry)) {
      job.check_stop();
      const std::optional<Bytes> bytes = store.read(chunk);
      if (!bytes) break;
      file.open(*bytes, [&](ByteView record) { intake.add(record); });
      job.progress("Decrypting", done += chunk.size, entry.size());
    }
    return true;
  });
  intake.flush();
  install.store().sync();
}

}  // namespace

ReleaseDownload::Pick sealed_files_for(const InstallState& state, const ReleaseDownload& steps) {
  const std::vector<Hash> bases = steps.release().release().seal.value_or(Seal()).bases;
  // A player on a fix that came later still has most of what the first one's files build on.
  size_t base = 0;
  for (const auto* held : {&state.previous, &state.current}) {
    const auto found = *held ? std::ranges::find(bases, (*held)->ref.release) : bases.end();
    if (found != bases.end()) base = static_cast<size_t>(found - bases.begin());
  }
  return [base, selected = steps.selected(state.mode == InstallMode::plain ? Depth::all : Depth::fill)](
             const Entry& entry) { return is_ahead_file_for(entry.name(), base) ? selected(entry) : std::nullopt; };
}

void look_for_seal_key(const InstallPaths& paths, const Channel& channel, InstallState& state) {
  if (!state.sealed || state.seal_key) return;
  const std::optional<Bytes> text = read_file_if_exists(paths.document(state.sealed->release));
  if (text && sha256(*text) == state.sealed->release) {
    const Hash wanted = decode_release(*text).seal.value_or(Seal()).key_hash;
    for (const Hash& key : channel.seal_keys) {
      if (sha256(key.view()) == wanted) state.seal_key = key;
    }
  }
  if (!state.seal_key && state.sealed != state.upcoming) state.sealed.reset();
}

void open_sealed(Job& job, const ReleaseRef& sealed, const Hash& key, Shelf* shelf) {
  try {
    open_files(job, sealed, key, shelf);
  } catch (const Error& error) {
    if (error.fault() == Fault::cancelled || error.fault() == Fault::no_space) throw;
    log_error("what was downloaded ahead is of no use: {}", error.what());
  }
}

}  // namespace sprout::downloader
