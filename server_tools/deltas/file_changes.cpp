#include "server_tools/deltas/file_changes.hpp"

#include <algorithm>
#include <map>

namespace sprout::ops::deltas {
namespace {

using Kind = FileChange::Kind;
using Fingerprints = std::map<std::string_view, uint64_t>;  // by path; zero for an empty file

Fingerprints fingerprints(const Content& content) {
  Fingerprints result;
  for (const ContentFile& file : content.files) {
    if (file.level > 0) continue;
    uint64_t& sum = result[file.path];
    for (PieceNumber i = file.first; i < file.end; ++i) sum = checksum(content.pieces[i].hash().view(), sum);
  }
  return result;
}

}  // namespace

std::vector<FileChange> list_file_changes(const Content& old, const Content& fresh, std::span<const uint64_t> by_file) {
  const Fingerprints before = fingerprints(old);
  const Fingerprints after = fingerprints(fresh);
  std::map<std::string_view, uint64_t> downloads;
  for (size_t i = 0; i < by_file.size(); ++i) downloads[fresh.files[i].path] += by_file[i];
  std::multimap<uint64_t, std::string_view> gone;
  for (const auto& [path, sum] : before) {
    if (!after.contains(path)) gone.emplace(sum, path);
  }

  std::vector<FileChange> changes;
  for (const auto& [path, sum] : after) {
    FileChange change{.path = std::string(path), .download = downloads.at(path)};
    if (const auto same_path = before.find(path); same_path != before.end()) {
      if (same_path->second == sum && change.download == 0) continue;
      change.kind = Kind::changed;
    } else if (const auto same_bytes = gone.find(sum); sum != 0 && same_bytes != gone.end()) {
      change.kind = Kind::moved;
      change.moved_from = same_bytes->second;
      gone.erase(same_bytes);
    }
    changes.push_back(std::move(change));
  }
  for (const auto& [sum, path] : gone) changes.push_back({Kind::removed, std::string(path)});
  std::ranges::sort(changes, [](const FileChange& a, const FileChange& b) {
    return std::tie(b.download, a.kind, a.path) < std::tie(a.download, b.kind, b.path);
  });
  return changes;
}

}  // namespace sprout::ops::deltas
