#include "server_tools/upkeep/verify_packs.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/parallel.hpp"
#include "core/progress.hpp"

namespace sprout::ops {

void PackCheck::expect(const StoredRelease& stored) {
  const size_t user = users_.size();
  users_.push_back({stored.ref});
  for (const LocatedChunk& each : stored.layout.dictionaries) {
    users_.back().dictionaries.emplace_back(decode_checked(each, read_wire(repo_, each.location)));
  }
  const auto note = [&](const Location& at) -> Expected& {
    Expected& expected = packs_[at.pack];
    expected.end = std::max(expected.end, at.end());
    expected.users.insert(user);
    return expected;
  };
  const auto note_chunk = [&](const LocatedChunk& each) {
    note(each.location).chunks.try_emplace({each.location, each.chunk.hash}, each.chunk.size, user);
  };
  each_piece(repo_, stored, note_chunk, note);
}

std::optional<std::string> PackCheck::fault_of(const PackId& pack, const Expected& expected, uint64_t size,
                                               bool quick) const {
  if (size < expected.end) return "cut short";
  if (size > kMaxPackSize) return "damaged";
  if (quick) return std::nullopt;
  try {
    const Bytes bytes = repo_.read_range(pack_object(pack), {0, size});
    if (pack_id(bytes) != pack) return "damaged";  // which covers the deltas in it
    for (const auto& [key, value] : expected.chunks) {
      const Location& at = key.first;
      decode_checked({{key.second, value.first}, at}, ByteView(bytes).substr(at.offset, at.wire_size),
                     users_[value.second].dictionaries);
    }
  } catch (const Error& error) {
    if (error.fault() == Fault::not_found) return "missing";
    if (error.fault() == Fault::corrupt) return "damaged";
    throw;
  }
  return std::nullopt;
}

// gc may have removed a layout meanwhile, and then its packs.
std::set<std::string> PackCheck::versions_hit(const Expected& expected) const {
  std::set<std::string> versions;
  for (const size_t user : expected.users) {
    if (repo_.size_of(layout_object(users_[user].ref))) versions.insert(users_[user].ref.version);
  }
  return versions;
}

void PackCheck::run(bool quick, Verified& verified, Findings& findings) const {
  std::map<std::string, uint64_t> sizes;
  for (const auto& [name, size] : repo_.inventory("packs")) sizes[name] = size;
  std::vector<PackId> packs;
  for (const auto& [pack, expected] : packs_) {
    packs.push_back(pack);
    if (const auto size = sizes.find(pack_object(pack)); size != sizes.end()) verified.bytes += size->second;
  }
  verified.packs = packs.size();

  Progress progress("Checking packs", verified.bytes);
  std::vector<std::optional<std::string>> faults(packs.size(), "missing");
  const auto check = [&](size_t i) {
    const auto size = sizes.find(pack_object(packs[i]));
    if (size == sizes.end()) return;
    faults[i] = fault_of(packs[i], packs_.at(packs[i]), size->second, quick);
    progress.advance(size->second);
  };
  parallel_for(packs.size(), check, repo_.folder() ? core_count() : kRequestsAtOnce);

  for (size_t i = 0; i < packs.size(); ++i) {
    const auto versions = faults[i] ? versions_hit(packs_.at(packs[i])) : std::set<std::string>();
    if (versions.empty()) continue;
    findings.problems.push_back(
        fmt::format("{} is {}, and version {} needs it; restore it from a backup, or delete it and publish again",
                    pack_object(packs[i]), faults[i].value_or(""), fmt::join(versions, ", ")));
  }
}

}  // namespace sprout::ops
