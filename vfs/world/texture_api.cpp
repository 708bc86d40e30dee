#include "core/files.hpp"
#include "vfs/world/atlas.hpp"

using namespace sprout;
using namespace sprout::vfs;

namespace {

PageId to_id(sprout_page page) { return {page.level, page.x, page.y}; }

bool has(const sprout_texture* texture, sprout_page page) {
  return texture != nullptr && texture->table && texture->table->has(to_id(page));
}

}  // namespace

sprout_status sprout_atlas_create(sprout_loader* loader, const sprout_atlas_options* options, sprout_atlas** atlas,
                                  sprout_error* error) {
  return guarded(error, [&] {
    require_given(options, atlas);
    *atlas = nullptr;
    *atlas = new sprout_atlas(loader, *options);
  });
}

void sprout_atlas_destroy(sprout_atlas* atlas) { delete atlas; }

void sprout_atlas_commit(sprout_atlas* atlas, double seconds) {
  if (atlas != nullptr) atlas->commit(seconds);
}

sprout_status sprout_texture_open(sprout_atlas* atlas, const char* path, int16_t precedence, sprout_texture** texture,
                                  sprout_error* error) {
  return guarded(error, [&] {
    require_given(atlas, path, texture);
    *texture = &atlas->open(path, precedence);
  });
}

void sprout_texture_close(sprout_texture* texture) {
  if (texture != nullptr) texture->atlas.textures.erase(texture->place);
}

void sprout_texture_set_precedence(sprout_texture* texture, int16_t precedence) {
  if (texture != nullptr) texture->precedence = precedence;
}

sprout_status sprout_texture_get_info(const sprout_texture* texture, sprout_texture_info* info, sprout_error* error) {
  return guarded(error, [&] {
    require_given(texture, info);
    const std::optional<PageTable>& table = texture->table;
    *info = table ? sprout_texture_info{table->levels(), table->columns(0), table->rows(0), texture->changes}
                  : sprout_texture_info{};
    throw_if_failed(texture->error);
  });
}

uint64_t sprout_texture_page_size(const sprout_texture* texture, sprout_page page) {
  return has(texture, page) ? texture->table->range(to_id(page)).size() : 0;
}

void sprout_texture_want(sprout_texture* texture, sprout_page page, int16_t precedence, int download) {
  if (has(texture, page)) texture->want(to_id(page), precedence, download != 0);
}

const sprout_page_entry* sprout_texture_indirection(const sprout_texture* texture) {
  return texture != nullptr && texture->table ? texture->indirection.data() : nullptr;
}

sprout_page_entry sprout_texture_lookup(const sprout_texture* texture, sprout_page page) {
  return texture != nullptr ? texture->lookup(to_id(page)) : sprout_page_entry{SPROUT_NO_SLOT, 0};
}

sprout_status sprout_texture_write(const char* path, uint32_t columns, uint32_t rows, sprout_page_source page,
                                   void* user, sprout_error* error) {
  return guarded(error, [&] {
    require_given(path, page);
    replace_file(path, PageTable::write(columns, rows, [&](PageId id) {
                   size_t size = 0;
                   const void* data = page(user, {id.level, id.x, id.y}, &size);
                   if (data == nullptr)
                     fail(Fault::invalid, "{} got no page {},{} of level {}", path, id.x, id.y, id.level);
                   return ByteView(static_cast<const char*>(data), size);
                 }));
  });
}
