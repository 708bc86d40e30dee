#pragma once

#include <sprout/cache.h>
#include <sprout/world.h>

#include <functional>
#include <map>
#include <span>
#include <sprout/sprout.hpp>

#include "world_files.hpp"

// All of the game's dealings with Sprout.
namespace meadow {

inline constexpr double kViewRadius = 105;
inline constexpr double kFullDetailRadius = 35;
inline constexpr int kSlots = 384;

using Cell = std::pair<int, int>;

// The bytes of a picture, and a number that changes with them.
struct Encoded {
  std::string bytes;
  uint64_t version = 0;
};

// One square of ground, the size of a full-detail page.
struct Patch {
  int x = 0;
  int y = 0;
  sprout_page_entry best{SPROUT_NO_SLOT, 0};   // the finest page that is here
  sprout_page_entry drawn{SPROUT_NO_SLOT, 0};  // no finer than its distance calls for
};

class Streaming {
 public:
  // With `whole_files`, ground comes as it would with no world streaming: each cell's file, first come first served.
  Streaming(bool whole_files, double frame_seconds);

  // Once a frame.
  void update(const sprout_viewer& viewer);
  void expect_teleport(sprout_point place, double seconds);

  std::span<const Patch> patches() const { return patches_; }  // those in view
  const Encoded& slot(int index) const { return slots_.at(index); }
  const Encoded& overview() const { return overview_; }
  const std::map<Cell, std::vector<Prop>>& props() const { return props_; }
  std::span<const Corner> model(Model model) const;

  sprout_cell ground(Cell cell) const { return sprout_world_cell(world_.get(), kGroundLayer, cell.first, cell.second); }
  sprout_world_status status() const;
  sprout_progress link() const { return game_.progress(); }
  uint32_t pending() const { return sprout_loader_pending(loader_.get()); }

  // Told of each page and file that is handed over.
  std::function<void(const std::string&)> on_load = [](const std::string&) {};

 private:
  static constexpr uint32_t kGroundLayer = 2;
  struct WholeFile {
    uint64_t load = 0;
    bool loaded = false;
  };

  void create_cache();
  void create_world(double frame_seconds);
  void load_whole_files();
  void find_patches(sprout_point eye);

  template <class T, void (*Close)(T*)>
  using Owner = sprout::sdk::Owner<T, Close>;

  bool whole_files_;
  std::vector<Patch> patches_;
  std::vector<Encoded> slots_{kSlots};
  Encoded overview_;
  std::map<Cell, std::vector<Prop>> props_;
  std::map<Cell, WholeFile> files_;
  int16_t turn_ = INT16_MAX;
  // In the order that they depend on each other.
  sprout::sdk::Game game_;
  Owner<sprout_loader, sprout_loader_destroy> loader_;
  Owner<sprout_cache, sprout_cache_destroy> cache_;
  Owner<sprout_atlas, sprout_atlas_destroy> atlas_;
  Owner<sprout_world, sprout_world_destroy> world_;
};

}  // namespace meadow
