#pragma once

#include <map>

#include "core/codec/transform.hpp"

// Finds what can be opened in a file, and its counterpart in the old file.
namespace sprout {

struct FoundPart : Part {
  const Transform* transform = nullptr;
};

// Ascending and disjoint. The stored members of a zip archive are searched as files of their own.
std::vector<FoundPart> find_parts(const FileView& file, Transforms transforms);

// Finds the likeliest forerunner of a path among old ones: the same path, then the same file name in another folder,
// then the one with the same extension that sorts nearest.
class Forerunners {
 public:
  void add(const std::string& path, size_t number);
  std::optional<size_t> of(const std::string& path) const;

 private:
  std::map<std::string, size_t> by_extension_;  // and then by path
  std::map<std::string, size_t> by_name_;       // likewise
};

class Counterparts {
 public:
  explicit Counterparts(std::vector<FoundPart> old);
  // One for each, or null.
  std::vector<const FoundPart*> of(std::span<const FoundPart> parts) const;

 private:
  std::vector<std::vector<FoundPart>> namesakes_;
  std::map<const Transform*, Forerunners> names_;
};

}  // namespace sprout
