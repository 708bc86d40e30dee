#include "vfs/world/atlas.hpp"

#include <algorithm>

using namespace sprout;
using namespace sprout::world;

Page::Page(sprout_texture& of, PageId at) : texture(of), id(at), load(of.atlas.loader) {}

void Page::on_loaded(sprout_loaded& loaded) {
  if (loaded.error.status == SPROUT_OK) return texture.atlas.place(*this, loaded.view);
  missed = loaded.error.status == SPROUT_ABSENT;
  retry_at = texture.atlas.now + kRetryPause;
}

sprout_atlas::sprout_atlas(sprout_loader* through, const sprout_atlas_options& given)
    : loader(through), options(given) {
  vfs::require_given(loader, options.upload);
  vfs::checked_type(options.type);
  if (options.slots == 0 || options.slots > SPROUT_NO_SLOT)
    fail(Fault::invalid, "an atlas has 1 to {} slots, not {}", SPROUT_NO_SLOT, options.slots);
  for (uint32_t slot = options.slots; slot-- > 0;) free_slots.push_back(static_cast<uint16_t>(slot));
}

sprout_texture& sprout_atlas::open(const char* path, int16_t precedence) {
  const auto texture = textures.emplace(textures.end(), *this, path, precedence);
  texture->place = texture;
  texture->keep_root();
  return *texture;
}

void sprout_atlas::commit(double seconds) {
  if (seconds > 0) now += seconds;
  std::vector<Page*> wanted;
  for (sprout_texture& texture : textures) {
    texture.keep_root();
    std::erase_if(texture.pages,
                  [&](const auto& item) { return item.second.wanted != commits && !item.second.is_resident(); });
    for (auto& [index, page] : texture.pages) {
      if (page.wanted == commits) wanted.push_back(&page);
    }
  }
  // Coarsest pages come first, so that nothing is a hole. Of equals, the resident one stays.
  std::ranges::sort(wanted, std::greater(), [](const Page* page) {
    return std::tuple(page->id.level == page->texture.table->root().level, page->precedence, page->is_resident());
  });
  ++commits;
  for (size_t i = 0; i < wanted.size(); ++i) i < options.slots ? accept(*wanted[i]) : wanted[i]->load.cancel();
}

void sprout_atlas::accept(Page& page) {
  page.accepted = commits;
  if (page.is_resident()) return by_age.splice(by_age.end(), by_age, page.age);
  page.load.set_precedence(page.precedence);
  if (page.load.is_open() || (now < page.retry_at && !(page.missed && page.download))) return;
  const Range range = page.texture.table->range(page.id);
  if (range.size() == 0) return place(page, {});
  page.load.start({.path = page.texture.path.c_str(),
                   .type = options.type,
                   .precedence = page.precedence,
                   .mode = page.download ? SPROUT_LOAD_EXACT : SPROUT_LOAD_HERE,
                   .offset = range.begin,
                   .size = range.size()},
                  page);
}

void sprout_atlas::place(Page& page, const sprout_view& bytes) {
  if (free_slots.empty()) {
    Page& oldest = *by_age.front();
    // Only a texture that was opened since the last commit finds every slot wanted; the next one makes room.
    if (oldest.accepted == commits) return;
    vacate(oldest);
    oldest.texture.update_indirection(oldest.id);
  }
  page.slot = free_slots.back();
  free_slots.pop_back();
  page.age = by_age.insert(by_age.end(), &page);
  options.upload(options.user, page.slot, page.texture.path.c_str(), {page.id.level, page.id.x, page.id.y}, bytes.data,
                 bytes.size);
  page.texture.update_indirection(page.id);
}

void sprout_atlas::vacate(Page& page) {
  by_age.erase(page.age);
  free_slots.push_back(std::exchange(page.slot, SPROUT_NO_SLOT));
}
