#pragma once

#include <sprout/texture.h>

#include <list>
#include <optional>
#include <unordered_map>

#include "core/format/paged.hpp"
#include "vfs/world/pending_load.hpp"

namespace sprout::world {

// A page that is resident, or was wanted at the last commit or since.
struct Page {
  Page(sprout_texture& of, PageId at);
  void on_loaded(sprout_loaded& loaded);
  bool is_resident() const { return slot != SPROUT_NO_SLOT; }

  sprout_texture& texture;
  PageId id;
  PendingLoad load;
  uint16_t slot = SPROUT_NO_SLOT;
  int16_t precedence = 0;
  bool download = true;
  uint64_t wanted = 0;    // for which commit
  uint64_t accepted = 0;  // the last commit that had a slot for it
  double retry_at = 0;
  bool missed = false;  // it was not installed, and was not to be downloaded
  std::list<Page*>::iterator age;
};

}  // namespace sprout::world

struct sprout_texture {
  sprout_texture(sprout_atlas& in, std::string file, int16_t first_precedence);
  sprout_texture(const sprout_texture&) = delete;
  ~sprout_texture();

  // Loads the table if need be, and wants the coarsest page.
  void keep_root();
  void on_loaded(sprout_loaded& loaded);
  sprout::world::Page& want(sprout::PageId id, int16_t page_precedence, bool download);
  sprout_page_entry lookup(sprout::PageId id) const;
  // After a page came or went.
  void update_indirection(sprout::PageId id);

  sprout_atlas& atlas;
  std::string path;
  int16_t precedence;
  sprout::world::PendingLoad load;
  std::optional<sprout::PageTable> table;
  sprout_error error{};
  bool broken = false;
  double retry_at = 0;
  std::unordered_map<size_t, sprout::world::Page> pages;  // by index in the table
  std::vector<sprout_page_entry> indirection;
  uint64_t changes = 0;
  std::list<sprout_texture>::iterator place;
};

struct sprout_atlas {
  sprout_atlas(sprout_loader* through, const sprout_atlas_options& given);

  sprout_texture& open(const char* path, int16_t precedence);
  void commit(double seconds);
  // Starts or reorders the page's load, or marks it as just used.
  void accept(sprout::world::Page& page);
  void place(sprout::world::Page& page, const sprout_view& bytes);
  void vacate(sprout::world::Page& page);

  sprout_loader* loader;
  sprout_atlas_options options;
  double now = 0;
  uint64_t commits = 1;
  std::vector<uint16_t> free_slots;
  std::list<sprout::world::Page*> by_age;  // the resident pages, least recently wanted first
  std::list<sprout_texture> textures;
};
