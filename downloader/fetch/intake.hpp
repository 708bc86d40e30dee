#pragma once

#include <deque>

#include "downloader/fetch/fetcher.hpp"

namespace sprout::downloader {

// Turns some of an order's downloads into checked chunks, and then keeps those. For one thread. The checks take no lock
// and touch neither the store nor the shelf, so they may run gently().
class Intake {
 public:
  struct Downloaded {
    LocatedChunk located;
    ByteView wire;  // must stay until keep()
  };

  Intake(Store& store, const Order& order) : store_(store), order_(order) {}

  // Returns where the damaged ones came from. With `wire_form`, all that can be read as downloaded is stored so.
  std::vector<Location> check_chunks(std::span<const Downloaded> downloads, bool wire_form);
  // Returns whether they are all of the delta's targets.
  bool check_results(const Delta& delta, std::vector<Bytes> results);
  Bytes read_bases(const Delta& delta) const;
  // Gives what was checked, at a cost of `downloaded` bytes, to the order's shelf or the store. Returns the decoded
  // size of what is new to the store.
  uint64_t keep(uint64_t downloaded) const;

 private:
  std::vector<ByteView> decode(std::span<const Downloaded> downloads);

  Store& store_;
  const Order& order_;
  std::vector<std::unique_ptr<char[]>> decoded_;
  std::deque<Bytes> rebuilt_;
  std::vector<CheckedChunk> checked_;
};

}  // namespace sprout::downloader
