#include "server_tools/deltas/change.hpp"

#include <algorithm>
#include <unordered_map>

namespace sprout::ops::deltas {
namespace {

constexpr PieceNumber kReach = 2;  // pieces on each side of a target's old place

}  // namespace

Change::Change(const Content& old, const Content& fresh)
    : old_(old), fresh_(fresh), dropped_(old.pieces.size(), true), old_place_(fresh.pieces.size(), kNowhere) {
  for (PieceNumber i = 0; i < old.pieces.size(); ++i) dropped_[i] = !fresh.first_with(old.pieces[i].hash());

  HashIndex old_files;
  const auto is_like = [&](const ContentFile& file) {
    return [&old, &file](uint32_t i) { return old.files[i].level == file.level && old.files[i].path == file.path; };
  };
  for (uint32_t i = 0; i < old.files.size(); ++i) {
    const ContentFile& file = old.files[i];
    if (file.first < file.end) old_files.add(checksum(file.path, file.level), i, is_like(file));
  }
  for (const ContentFile& file : fresh.files) {
    const std::optional<uint32_t> before = old_files.find(checksum(file.path, file.level), is_like(file));
    follow(file, before ? old.files[*before].first : kNowhere);
  }
  choose_targets();
}

// Walks the old release in step with a new file, finding its footing again at each chunk that both have.
void Change::follow(const ContentFile& file, PieceNumber place) {
  for (PieceNumber i = file.first; i < file.end; ++i) {
    const Hash& hash = fresh_.pieces[i].hash();
    if (place == kNowhere || old_.pieces[place].hash() != hash) place = old_.first_with(hash).value_or(place);
    old_place_[i] = place;
    if (place != kNowhere && place + 1 < old_.files[old_.pieces[place].file].end) ++place;
  }
}

void Change::choose_targets() {
  std::unordered_map<Hash, PieceNumber> most_urgent;
  std::unordered_map<PackId, size_t> pack_order;
  for (PieceNumber i = 0; i < fresh_.pieces.size(); ++i) {
    const Piece& piece = fresh_.pieces[i];
    if (old_.first_with(piece.hash())) continue;
    pack_order.try_emplace(piece.located.location.pack, pack_order.size());
    PieceNumber& chosen = most_urgent.try_emplace(piece.hash(), i).first->second;
    if (fresh_.audience_of(i) < fresh_.audience_of(chosen)) chosen = i;
  }
  is_target_.resize(fresh_.pieces.size());
  for (const auto& [hash, piece] : most_urgent) {
    is_target_[piece] = true;
    targets_.push_back(piece);
    target_size_ += fresh_.pieces[piece].size();
  }
  std::ranges::sort(targets_, [&](PieceNumber a, PieceNumber b) {
    if (fresh_.pieces[a].audience != fresh_.pieces[b].audience) return fresh_.audience_of(a) < fresh_.audience_of(b);
    const Location& left = fresh_.pieces[a].located.location;
    const Location& right = fresh_.pieces[b].located.location;
    return left.pack == right.pack ? left.offset < right.offset : pack_order.at(left.pack) < pack_order.at(right.pack);
  });
}

void Change::settle(std::span<const PieceNumber> pieces) {
  for (const PieceNumber piece : pieces) is_target_[piece] = false;
  std::erase_if(targets_, [&](PieceNumber piece) { return !is_target_[piece]; });
}

std::vector<PieceNumber> Change::predecessors(PieceNumber target) const {
  const PieceNumber place = old_place_[target];
  if (place == kNowhere) return {};
  const ContentFile& file = old_.files[old_.pieces[place].file];
  std::vector<PieceNumber> near;
  for (PieceNumber i = place - std::min(kReach, place - file.first); i < file.end && i <= place + kReach; ++i) {
    near.push_back(i);
  }
  return near;
}

bool Change::may_build_on(PieceNumber target, PieceNumber base) const {
  const Audience& wanted = fresh_.audience_of(target);
  const Audience& held = old_.audience_of(base);
  if (held.real != wanted.real) return false;
  if (held.priority == Priority::on_demand && wanted.priority != Priority::on_demand) return false;
  // A player may have only the boot set. What the target was made from is worth that risk, and other content is not.
  if (is_beyond_boot(target, base) && !dropped_[base]) return false;
  return std::ranges::includes(wanted.optional_tags, held.optional_tags);
}

bool Change::is_beyond_boot(PieceNumber target, PieceNumber base) const {
  return !fresh_.audience_of(target).after_boot && old_.audience_of(base).after_boot;
}

}  // namespace sprout::ops::deltas
