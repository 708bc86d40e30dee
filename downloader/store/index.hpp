#pragma once

#include <functional>
#include <map>
#include <memory>
#include <span>

#include "core/format/segment.hpp"

struct sqlite3;

namespace sprout::downloader {

// The SQLite record of which chunks are durable, and where. All of it can be rebuilt from the segments.
// Damage throws Fault::corrupt. For one thread at a time.
class Index {
 public:
  struct Row {
    Place place;
    uint64_t head;  // Hash::head
  };
  // One transaction, applied in the order of the fields.
  struct Change {
    std::vector<uint32_t> dropped_segments;
    std::vector<Row> added;
    std::vector<Place> erased;
    std::map<uint32_t, uint64_t> lengths;  // how much of each segment is synced and indexed

    bool empty() const { return dropped_segments.empty() && added.empty() && erased.empty() && lengths.empty(); }
  };

  explicit Index(const std::string& store);
  static void remove(const std::string& store);

  void apply(const Change& change);
  std::map<uint32_t, uint64_t> lengths() const;
  uint64_t count() const;
  // In order of place.
  void each(const std::function<void(const Row&)>& visit, std::optional<uint32_t> segment = {}) const;
  // Rises with each change. A chunk table with this seal is up to date.
  uint64_t generation() const;
  // The highest segment number ever used, since a reader may still map a removed one.
  uint32_t last_segment() const;

 private:
  std::shared_ptr<sqlite3> database_;
};

}  // namespace sprout::downloader
