#pragma once

#include <gtest/gtest.h>

#include "core/codec/delta.hpp"
#include "core/codec/transform.hpp"
#include "core/error.hpp"

namespace sprout::test {

inline size_t delta_size(ByteView fresh, ByteView old) {
  const auto size = static_cast<uint32_t>(fresh.size());
  return encode_delta({fresh, {&size, 1}, old, find_copies(fresh, old)}, 3).size();
}

// Takes the first part of a file, or some of it, through a transform as a publisher and a client do.
class Opening {
 public:
  Opening(std::string_view name, ByteView file, ByteView old_file, Range cut = kWholeFile) {
    for (const Transform* each : all_transforms()) transform_ = each->name == name ? each : transform_;
    const Part part = transform_->find(FileView::of(file)).at(0);
    const std::vector<Part> olds = transform_->find(FileView::of(old_file));
    const Part old_part = olds.empty() ? Part{.range = {0, 0}} : olds.front();
    part_ = file.substr(part.range.begin, part.range.size()).substr(cut.begin, cut.size());
    old_ = old_file.substr(old_part.range.begin, old_part.range.size());
    opened = transform_->open({part_, part.hint, cut.begin}, {old_, old_part.hint}).value();
    if (!opened.uses_old) old_.clear();
    EXPECT_TRUE(transform_->close(opened.recipe, opened.content, old_, part_.size()) == part_);
  }

  size_t size() const { return opened.recipe.size() + delta_size(opened.content, old_content(opened.recipe)); }

  // Whatever the recipe says, a client gets an Error or a bounded result.
  void damage_recipe() const {
    for (size_t at = 0; at < std::min<size_t>(opened.recipe.size(), 60); ++at) {
      for (const char byte : {'\0', '\x7f', '\xff'}) {
        Bytes recipe = opened.recipe;
        recipe[at] = byte;
        try {
          EXPECT_LE(transform_->close(recipe, opened.content, old_, part_.size()).size(), part_.size());
          EXPECT_LE(old_content(recipe).size(), kRoom);
        } catch (const Error& error) {
          EXPECT_EQ(error.fault(), Fault::corrupt);
        }
      }
    }
  }

  Opened opened;

 private:
  static constexpr size_t kRoom = 2'000'000;

  Bytes old_content(ByteView recipe) const {
    return old_.empty() ? Bytes() : transform_->open_old(recipe, old_, kRoom);
  }

  const Transform* transform_ = nullptr;
  Bytes part_;
  Bytes old_;
};

}  // namespace sprout::test
