#pragma once

#include <sprout/texture.h>

#include <map>

#include "tests/world/loading.hpp"

namespace sprout::test {

inline std::string page_name(sprout_page page) { return fmt::format("{}:{},{}", page.level, page.x, page.y); }

// Paged textures whose pages hold their own names, and an atlas that notes what is in each slot.
class WithAtlas : public OnBuild {
 protected:
  ~WithAtlas() override { sprout_atlas_destroy(atlas_); }

  void write_texture(const std::string& path, uint32_t columns, uint32_t rows) {
    std::string bytes;
    const sprout_page_source source = [](void* user, sprout_page page, size_t* size) -> const void* {
      const std::string& name = *static_cast<std::string*>(user) = page_name(page);
      *size = name.size();
      return name.data();
    };
    ASSERT_EQ(sprout_texture_write((folder_ / path).c_str(), columns, rows, source, &bytes, &error_), SPROUT_OK);
  }

  void create_atlas(uint32_t slots) {
    const auto upload = [](void* user, uint32_t slot, const char* path, sprout_page page, const void* data,
                           size_t size) {
      auto& self = *static_cast<WithAtlas*>(user);
      self.slots_[slot].assign(static_cast<const char*>(data), size);
      EXPECT_EQ(self.slots_[slot], page_name(page));
      ++self.uploads_[fmt::format("{} {}", path, page_name(page))];
    };
    const sprout_atlas_options options{.slots = slots, .upload = upload, .user = this};
    ASSERT_EQ(sprout_atlas_create(loading_.loader, &options, &atlas_, &error_), SPROUT_OK);
  }

  sprout_atlas* atlas_ = nullptr;
  std::map<uint32_t, std::string> slots_;
  std::map<std::string, int> uploads_;
};

}  // namespace sprout::test
