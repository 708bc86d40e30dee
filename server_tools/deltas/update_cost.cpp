#include "server_tools/deltas/update_cost.hpp"

#include <algorithm>
#include <unordered_set>

#include "downloader/plan/choose_rebuilds.hpp"

namespace sprout::ops::deltas {
namespace {

// A player's chunks, as an update adds to them.
class Player {
 public:
  Player(const Content& old, const Content& fresh, std::span<const LocatedChunk> tables, bool rebuilds = false)
      : old_(old), fresh_(fresh), rebuilds_(rebuilds), by_file_(fresh.files.size()) {
    for (const LocatedChunk& table : tables) {
      catalog_.add(decode_delta_table(fresh.read_chunks({&table, 1})));
      table_size_ += table.location.wire_size;
    }
    for (const Piece& piece : fresh.pieces) {
      if (holds(short_hash(piece.hash()))) continue;
      lacking_.push_back(&piece);
      new_pieces_.try_emplace(short_hash(piece.hash()), &piece);
    }
  }

  // Gets the missing chunks of the audiences that `wanted` accepts, and returns what this takes.
  downloader::Sources take(const std::function<bool(const Audience&)>& wanted) {
    std::vector<LocatedChunk> missing;
    for (const Piece* piece : lacking_) {
      if (!holds(short_hash(piece->hash())) && wanted(fresh_.audiences[piece->audience]))
        missing.push_back(piece->located);
    }
    const auto usable = [&](const Delta& delta) {
      return (rebuilds_ || !delta.is_rebuild()) &&
             std::ranges::all_of(delta.bases, [&](ShortHash base) { return holds(base); });
    };
    downloader::Sources sources = downloader::choose_with_rebuilds(missing, catalog_, usable, {}).sources;
    for (const Delta* delta : sources.deltas) receive(delta->targets, delta->location.wire_size);
    for (const LocatedChunk& chunk : sources.chunks) receive({short_hash(chunk.chunk.hash)}, chunk.location.wire_size);
    return sources;
  }
  uint64_t download(const std::function<bool(const Audience&)>& wanted) { return take(wanted).wire_size(); }

  uint64_t table_size() const { return table_size_; }
  const std::vector<uint64_t>& by_file() const { return by_file_; }

 private:
  bool holds(ShortHash chunk) const { return old_.holds(chunk) || received_.contains(chunk); }

  // Shares `size` out by what each chunk would cost alone.
  void receive(const std::vector<ShortHash>& chunks, uint64_t size) {
    std::vector<const Piece*> pieces;
    uint64_t weight = 0;
    for (const ShortHash chunk : chunks) {
      received_.insert(chunk);
      const auto found = new_pieces_.find(chunk);
      if (found == new_pieces_.end()) continue;
      pieces.push_back(found->second);
      weight += found->second->located.location.wire_size;
    }
    for (const Piece* piece : pieces) {
      const uint64_t own = piece->located.location.wire_size;
      const uint64_t share = size * own / weight;
      by_file_[piece->file] += share;
      size -= share;
      weight -= own;
    }
  }

  const Content& old_;
  const Content& fresh_;
  bool rebuilds_;
  std::vector<const Piece*> lacking_;  // before the update
  std::unordered_set<ShortHash> received_;
  std::unordered_map<ShortHash, const Piece*> new_pieces_;
  downloader::DeltaCatalog catalog_;
  uint64_t table_size_ = 0;
  std::vector<uint64_t> by_file_;
};

uint64_t size_of_new_dictionaries(const PatchSide& old, const PatchSide& fresh) {
  uint64_t size = 0;
  for (const LocatedChunk& dictionary : fresh.dictionaries) {
    const bool held = std::ranges::count(old.dictionaries, dictionary.chunk, &LocatedChunk::chunk) > 0;
    if (!held) size += dictionary.location.wire_size;
  }
  return size;
}

}  // namespace

void UpdateCost::add_overhead(uint64_t size) {
  for (uint64_t* total : {&overhead, &playable, &complete, &everything, &complete_plain}) *total += size;
}

UpdateCost cost_of_update(const PatchSide& old, const PatchSide& fresh, const PatchRef* patch) {
  const PatchRef tables = patch != nullptr ? *patch : PatchRef{};
  UpdateCost cost;
  const auto boot = [](const Audience& audience) { return !audience.after_boot; };
  const auto complete = [](const Audience& audience) {
    return audience.real && audience.priority != Priority::on_demand && audience.optional_tags.empty();
  };
  Player plain(old.files, fresh.files, tables.chunk_tables);
  cost.complete_plain = plain.download(boot);
  cost.complete_plain += plain.download(complete);
  Player files(old.files, fresh.files, tables.chunk_tables, true);
  cost.playable = files.download(boot);
  cost.complete = cost.playable + files.download(complete);
  cost.everything = cost.complete + files.download([](const Audience& audience) { return audience.real; });
  cost.by_file = files.by_file();

  Player pages(old.pages, fresh.pages, tables.page_tables);
  cost.add_overhead(pages.download([](const Audience&) { return true; }));
  cost.add_overhead(pages.table_size() + files.table_size() + size_of_new_dictionaries(old, fresh));
  return cost;
}

void each_download(const Content& old, const Content& fresh, std::span<const LocatedChunk> tables,
                   const std::function<void(const Audience&, const downloader::Sources&)>& visit) {
  std::vector<const Audience*> audiences;
  for (const Audience& audience : fresh.audiences) {
    if (audience.real) audiences.push_back(&audience);
  }
  std::ranges::stable_sort(audiences, {}, [](const Audience* each) {
    return std::tuple(each->after_boot, !each->optional_tags.empty(), each->priority == Priority::on_demand,
                      !each->tags.empty());
  });
  Player player(old, fresh, tables);
  for (const Audience* audience : audiences) {
    visit(*audience, player.take([&](const Audience& each) { return &each == audience; }));
  }
}

}  // namespace sprout::ops::deltas
