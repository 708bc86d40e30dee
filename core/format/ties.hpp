#pragma once

#include <set>

#include "core/format/manifest.hpp"

// What a manifest's ties mean: which files come with another, and at which of their levels.
namespace sprout {

inline constexpr size_t kMaxGroupSize = 1'000;  // each choice of a level looks at every member

// How coarse a request is, in terms that hold for ladders of any length. A file meets it with level_at().
enum class Detail : uint8_t { real = 0, coarsest = kMaxLevels - 1 };

inline Detail detail_of(size_t level, size_t level_count) {
  return level > 0 && level + 1 == level_count ? Detail::coarsest : static_cast<Detail>(level);
}
inline size_t level_at(Detail detail, size_t level_count) {
  return std::min(static_cast<size_t>(detail), level_count - 1);
}

// Whether `test` holds for each member of the entry's group; or for the entry itself, if it is in none.
bool all_in_group(const Manifest& manifest, const Entry& entry, const std::function<bool(const Entry&)>& test);

// Follows needs and groups as far as they lead. It visits no file twice, so cycles end.
class TieWalk {
 public:
  // With `lacking`, pages that are not here are noted there and the walk goes on without them.
  explicit TieWalk(const Manifest& manifest, std::vector<LocatedChunk>* lacking = nullptr)
      : manifest_(manifest), lacking_(lacking) {}

  // Visits the entry, and then what is tied to it, nearest first. Returns false as soon as `visit` does.
  bool from(const Entry& entry, const std::function<bool(const Entry&)>& visit);

 private:
  template <class Step>
  void noting_pages(const Step& step);

  const Manifest& manifest_;
  std::vector<LocatedChunk>* lacking_;
  std::set<ByteView> files_;
  std::set<ByteView> lists_;
};

}  // namespace sprout
