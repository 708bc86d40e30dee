#pragma once

#include <unordered_map>

#include "server_tools/publish/chunk_table.hpp"
#include "server_tools/publish/notices.hpp"
#include "server_tools/publish/repack.hpp"
#include "server_tools/repo/release_reader.hpp"

namespace sprout::ops {

// The repo's recent releases, as a source of chunks that need not be made again.
class History {
 public:
  // It holds at least `others` releases besides `version`, if the repo does. gc leaves them alone.
  History(Repo& repo, const std::string& version, size_t others, Notices& notices);

  // Newest first. It includes the version being published, if the repo has it.
  const std::vector<StoredRelease>& releases() const { return releases_; }
  // Opens the releases one at a time, newest first, while `visit` returns true. A damaged one is noted and dropped.
  void search(const std::function<bool(const ReleaseReader&)>& visit);
  // Adds chunks of the release being searched to the table. Returns false, and adds none, if a pack is gone.
  bool adopt(ChunkTable& table, std::span<const LocatedChunk> chunks);
  // Gives the table's chunks the locations that the repo has for them, and lists the dictionaries that they may need.
  void reuse_chunks(ChunkTable& table);
  // Of the packs that these lie in.
  PackSizes sizes_of(std::span<const Location> locations) const;

 private:
  void note_damage(const std::string& version, const Error& error);

  const Repo& repo_;
  Notices& notices_;
  std::vector<StoredRelease> releases_;
  std::unordered_map<std::string, uint64_t> packs_;  // and their sizes
  const Layout* searched_ = nullptr;
  bool dictionaries_listed_ = false;  // those of the layout being searched
};

}  // namespace sprout::ops
