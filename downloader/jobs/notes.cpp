#include "downloader/jobs/notes.hpp"

#include "core/crypto/sha256.hpp"
#include "core/format/notes.hpp"
#include "core/log/log.hpp"
#include "downloader/jobs/objects.hpp"

namespace sprout::downloader {
namespace {

constexpr size_t kKeptVersions = 10;
constexpr std::chrono::seconds kLimit{3};

std::string download_notes(Job& job, const std::string& version, const Hash& hash) {
  std::string text;
  get_object(job, job.install().origin(), notes_object(version, hash), Copy::any, kLimit,
             [&](const net::Document& document, const std::string&) {
               if (document.bytes.size() > kMaxNotesSize || sha256(document.bytes) != hash) {
                 fail(Fault::corrupt, "they are not what the channel names");
               }
               text = document.bytes;
             });
  return text;
}

}  // namespace

void keep_notes(Job& job, const Offer& offer) {
  if (!offer.notes) return;
  try {
    std::vector<ReleaseNotes> kept = load_notes(job.install().paths());
    const auto known = std::ranges::find(kept, *offer.notes, &ReleaseNotes::hash);
    ReleaseNotes notes{offer.version, *offer.notes,
                       known != kept.end() ? known->text : download_notes(job, offer.version, *offer.notes)};
    std::erase_if(kept, [&](const ReleaseNotes& each) { return each.version == offer.version; });
    kept.insert(kept.begin(), std::move(notes));
    kept.resize(std::min(kept.size(), kKeptVersions));
    save_notes(job.install().paths(), kept);
  } catch (const Error& error) {
    job.check_stop();
    log_error("no release notes for {}: {}", offer.version, error.what());
  }
}

}  // namespace sprout::downloader
