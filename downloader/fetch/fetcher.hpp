#pragma once

#include <list>

#include "downloader/fetch/downloads.hpp"
#include "downloader/plan/choose_sources.hpp"
#include "downloader/plan/shelf.hpp"
#include "downloader/store/store.hpp"

namespace sprout::downloader {

class Hosts;
class Rebuilder;

using Dictionaries = std::vector<DecodingDictionary>;

// Chunks to get, and what may help in getting them.
struct Order {
  std::vector<LocatedChunk> chunks;  // those that are here already cost nothing
  Rank rank;
  std::shared_ptr<const Dictionaries> dictionaries;
  std::shared_ptr<const DeltaCatalog> deltas;
  Shelf* shelf = nullptr;     // where they go instead of the store
  bool keep_decoded = false;  // pages and tables
  bool all_deltas = false;    // also take every usable delta that rebuilds something missing
};

// Gets chunks by the cheapest source, verifies each, and stores it. A delta that fails gives way to its chunks, and a
// damaged chunk is fetched again past caches, from another host if there is one. Thread-safe.
class Fetcher {
 public:
  using Done = std::function<void(const Error*)>;
  class Task;

  Fetcher(Store& store, Downloads& downloads, Hosts& hosts);

  // `done` is called once, perhaps before this returns, with null when every chunk is here. Dropping the result
  // cancels: after that no call to `done` begins and the shelf is not touched.
  std::shared_ptr<void> start(Order order, Done done);
  // Waits, calling `progress` now and then with the wire bytes received so far.
  void fetch(Order order, const std::stop_token& stop, const std::function<void(uint64_t)>& progress = {});
  // Takes bytes that came some other way as if they had been downloaded for `order`. What fails to verify is dropped.
  void accept(const Order& order, const LocatedChunk& located, ByteView wire);
  void accept(const Order& order, const Delta& delta, ByteView wire);
  // Every chunk, here or not, of the orders that are open.
  void each_ordered(const std::function<void(const Hash&)>& visit) const;
  // What fetching would download now.
  Sources sources(const Order& order) const;
  // The decoded bytes of all that was stored.
  uint64_t stored_bytes() const { return stored_bytes_; }
  // While sharing, a chunk that can be read as downloaded is stored so, as that is the form that peers ask for.
  void prefer_wire_form(bool prefer) { wire_form_ = prefer; }

 private:
  Sources sources(const Order& order, const std::set<Location>& failed_deltas) const;

  Store& store_;
  Downloads& downloads_;
  Hosts& hosts_;
  std::atomic<uint64_t> stored_bytes_ = 0;
  std::atomic<bool> wire_form_ = false;
  std::shared_ptr<Rebuilder> rebuilder_;
  mutable std::mutex open_mutex_;
  std::list<const Order*> open_;
};

}  // namespace sprout::downloader
