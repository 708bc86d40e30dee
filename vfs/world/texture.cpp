#include "vfs/world/atlas.hpp"

using namespace sprout;
using namespace sprout::world;

namespace {

// One read then has the table of a texture of a few hundred pages, and yet touches only the file's first chunk.
constexpr uint64_t kFirstRead = 1000;

}  // namespace

sprout_texture::sprout_texture(sprout_atlas& in, std::string file, int16_t first_precedence)
    : atlas(in), path(std::move(file)), precedence(first_precedence), load(in.loader) {}

sprout_texture::~sprout_texture() {
  for (auto& [index, page] : pages) {
    if (page.is_resident()) atlas.vacate(page);
  }
}

void sprout_texture::keep_root() {
  if (table) return void(want(table->root(), precedence, true));
  load.set_precedence(precedence);
  if (broken || load.is_open() || atlas.now < retry_at) return;
  load.start({.path = path.c_str(), .type = atlas.options.type, .precedence = precedence, .size = kFirstRead}, *this);
}

void sprout_texture::on_loaded(sprout_loaded& loaded) {
  error = loaded.error;
  retry_at = atlas.now + kRetryPause;
  broken = is_lasting(error.status);
  if (error.status != SPROUT_OK) return;
  broken = SPROUT_OK != vfs::guarded(&error, [&] {
             const ByteView head(static_cast<const char*>(loaded.view.data), loaded.view.size);
             const size_t size = PageTable::size_from(head);
             if (size == 0 || size > loaded.level_sizes[0]) fail(Fault::invalid, "{} is not a paged texture", path);
             if (size > head.size())
               return load.start(
                   {.path = path.c_str(), .type = atlas.options.type, .precedence = precedence, .size = size}, *this);
             table.emplace(head.substr(0, size), loaded.level_sizes[0]);
             indirection.assign(size_t{table->columns(0)} * table->rows(0), {SPROUT_NO_SLOT, 0});
             atlas.accept(want(table->root(), precedence, true));
           });
}

Page& sprout_texture::want(PageId id, int16_t page_precedence, bool download) {
  Page& page = pages.try_emplace(table->index(id), *this, id).first->second;
  const bool again = std::exchange(page.wanted, atlas.commits) == atlas.commits;
  page.precedence = again ? std::max(page.precedence, page_precedence) : page_precedence;
  page.download = download || (again && page.download);
  return page;
}

sprout_page_entry sprout_texture::lookup(PageId id) const {
  for (; table && table->has(id); id = {id.level + 1, id.x / 2, id.y / 2}) {
    const auto page = pages.find(table->index(id));
    if (page != pages.end() && page->second.is_resident()) return {page->second.slot, static_cast<uint16_t>(id.level)};
  }
  return {SPROUT_NO_SLOT, 0};
}

void sprout_texture::update_indirection(PageId id) {
  const sprout_page_entry best = lookup(id);
  const uint32_t columns = table->columns(0);
  for (uint32_t y = id.y << id.level; y < std::min(table->rows(0), (id.y + 1) << id.level); ++y) {
    for (uint32_t x = id.x << id.level; x < std::min(columns, (id.x + 1) << id.level); ++x) {
      sprout_page_entry& entry = indirection[size_t{y} * columns + x];
      if (entry.slot == SPROUT_NO_SLOT || entry.level >= id.level) entry = best;
    }
  }
  ++changes;
}
