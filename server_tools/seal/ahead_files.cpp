#include "server_tools/seal/ahead_files.hpp"

#include <algorithm>
#include <sstream>

#include "core/format/sealed.hpp"
#include "server_tools/deltas/update_cost.hpp"

namespace sprout::ops {
namespace {

using Kind = AheadPiece::Kind;

// How a player's choices decide whether a piece is wanted.
struct Choice {
  bool on_demand = false;
  std::vector<std::string> tags;

  auto operator<=>(const Choice&) const = default;
};

struct Wanted {
  Kind kind = Kind::chunk;
  LocatedChunk located;
  bool has_bytes = true;
  Choice choice;
  std::string bases;
};

class Gatherer {
 public:
  Gatherer(const Repo& draft, const StoredRelease& hidden, std::span<const StoredRelease> bases)
      : hidden_(hidden), bases_(bases), fresh_(deltas::open_side(draft, hidden.release, hidden.layout)) {
    for (base_ = 0; base_ < bases.size(); ++base_) {
      add_update(deltas::open_side(draft, bases[base_].release, bases[base_].layout));
    }
  }

  // By the start of their file's name, and its players' choice.
  std::map<std::pair<std::string, Choice>, std::vector<const Wanted*>> files() const {
    std::map<std::pair<std::string, Choice>, std::vector<const Wanted*>> files;
    for (const auto& [key, piece] : pieces_)
      files[{ahead_file_prefix(piece.kind, piece.bases), piece.choice}].push_back(&piece);
    return files;
  }
  const std::set<std::string>& optional_tags() const { return optional_tags_; }

 private:
  void add_update(const deltas::PatchSide& old) {
    const std::vector<PatchRef>& patches = hidden_.layout.patches;
    const auto found = std::ranges::find(patches, bases_[base_].ref.release, &PatchRef::from_release);
    const PatchRef patch = found != patches.end() ? *found : PatchRef{};
    for (const auto* tables : {&patch.page_tables, &patch.chunk_tables}) {
      for (const LocatedChunk& table : *tables) add({Kind::table, table});
    }
    for (const LocatedChunk& each : fresh_.dictionaries) {
      add({Kind::dictionary, each, std::ranges::count(old.dictionaries, each.chunk, &LocatedChunk::chunk) == 0});
    }
    add_content(Kind::page, old.pages, fresh_.pages, patch.page_tables);
    add_content(Kind::chunk, old.files, fresh_.files, patch.chunk_tables);
  }

  void add_content(Kind kind, const deltas::Content& old, const deltas::Content& fresh,
                   std::span<const LocatedChunk> tables) {
    deltas::each_download(old, fresh, tables,
                          [&](const deltas::Audience& audience, const downloader::Sources& sources) {
                            const std::optional<Choice> choice = choice_for(audience);
                            if (!choice) return;
                            for (const LocatedChunk& chunk : sources.chunks) add({kind, chunk, true, *choice});
                            for (const Delta* delta : sources.deltas)
                              add({Kind::delta, {{}, delta->location}, true, *choice});
                          });
  }

  // A new tag's name is a secret too. No player can have picked it, so its files are for all of them, or for none.
  std::optional<Choice> choice_for(const deltas::Audience& audience) {
    if (!audience.after_boot) return Choice();
    const auto is_known = [&](const std::string& tag) {
      return std::ranges::any_of(bases_, [&](const StoredRelease& base) { return base.release.tags.contains(tag); });
    };
    if (!std::ranges::all_of(audience.optional_tags, is_known)) return std::nullopt;
    optional_tags_.insert(audience.optional_tags.begin(), audience.optional_tags.end());
    Choice choice{audience.priority == Priority::on_demand};
    std::istringstream tags(audience.tags);
    for (std::string tag; std::getline(tags, tag);) {
      if (is_known(tag)) choice.tags.push_back(tag);
    }
    return choice;
  }

  void add(Wanted piece) {
    piece.bases.assign(bases_.size(), '0');
    const std::pair key(piece.located.location, piece.has_bytes);
    pieces_.try_emplace(key, std::move(piece)).first->second.bases[base_] = '1';
  }

  const StoredRelease& hidden_;
  std::span<const StoredRelease> bases_;
  deltas::PatchSide fresh_;
  size_t base_ = 0;
  std::map<std::pair<Location, bool>, Wanted> pieces_;
  std::set<std::string> optional_tags_;
};

}  // namespace

std::vector<std::string> write_ahead_files(const Repo& draft, const StoredRelease& hidden,
                                           std::span<const StoredRelease> bases, SealedWriter& out) {
  const Gatherer gatherer(draft, hidden, bases);
  size_t count = 0;
  for (const auto& [key, pieces] : gatherer.files()) {
    const auto& [prefix, choice] = key;
    out.start_file({.path = fmt::format("{}{:06}", prefix, count++),
                    .priority = choice.on_demand ? Priority::on_demand : Priority::normal,
                    .tags = choice.tags});
    for (const Wanted* piece : pieces) {
      const Bytes wire = piece->has_bytes ? read_wire(draft, piece->located.location) : Bytes();
      out.add(encode(AheadPiece{piece->kind, piece->located, wire}));
    }
  }
  return {gatherer.optional_tags().begin(), gatherer.optional_tags().end()};
}

}  // namespace sprout::ops
