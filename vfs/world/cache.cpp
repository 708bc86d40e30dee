#include <sprout/cache.h>

#include <array>
#include <list>
#include <memory>
#include <unordered_map>
#include <vector>

#include "vfs/world/pending_load.hpp"

using namespace sprout;
using namespace sprout::vfs;
using namespace sprout::world;

namespace {

// Keys with no object yet count against no limit, so they are dropped when nobody has asked for this many seconds.
constexpr double kForgetEmpty = 10;

class Shelf;

struct Item {
  Item(Shelf& on, std::string_view name, sprout_loader* loader) : shelf(on), key(name), load(loader) {}
  void on_loaded(sprout_loaded& loaded);

  Shelf& shelf;
  std::string key;
  PendingLoad load;
  void* object = nullptr;
  uint64_t bytes = 0;
  uint32_t pins = 0;
  bool real = false;  // not a stand-in
  double retry_at = 0;
  double used_at = 0;
  uint64_t use = 0;  // orders the uses within a frame, across types
  std::list<Item>* list = nullptr;
};

struct Moment {
  double now = 0;
  uint64_t uses = 0;
};

// The objects of one type.
class Shelf {
 public:
  Shelf(uint32_t type, const sprout_cache_policy& policy, sprout_loader* loader, Moment& moment)
      : type_(type), policy_(policy), loader_(loader), moment_(moment) {}
  Shelf(const Shelf&) = delete;
  ~Shelf() {
    while (!index_.empty()) remove(index_.begin()->second);
    destroy_replaced();
  }

  void* get(std::string_view key) {
    if (!can_load() && !index_.contains(key)) return ++counters_.misses, nullptr;
    Item& item = touch(key);
    ++(item.object != nullptr ? counters_.hits : counters_.misses);
    load(item);
    return item.object;
  }

  void put(std::string_view key, void* object, uint64_t bytes) {
    Item& item = touch(key);
    item.load.cancel();
    fill(item, object, bytes, true);
  }

  void pin(std::string_view key) {
    Item& item = touch(key);
    ++item.pins;
    load(touch(key));
  }

  void unpin(std::string_view key) {
    const auto found = index_.find(key);
    if (found == index_.end() || found->second->pins == 0) return;
    --found->second->pins;
    touch(key);
  }

  void take(Item& item, sprout_loaded& loaded) {
    uint64_t bytes = loaded.view.size;
    const bool real = loaded.level == 0;
    void* object =
        loaded.error.status == SPROUT_OK ? policy_.make(policy_.user, item.key.c_str(), &loaded, &bytes) : nullptr;
    if (object != nullptr) return fill(item, object, bytes, real);
    ++counters_.failures;
    item.retry_at = moment_.now + kRetryPause;
  }

  void enforce() {
    destroy_replaced();
    while (!empty_.empty() && moment_.now - empty_.front().used_at > kForgetEmpty) remove(empty_.begin());
    const auto over = [](double value, double limit) { return limit > 0 && value > limit; };
    while (oldest() != nullptr &&
           (over(counters_.bytes, policy_.max_bytes) || over(counters_.count, policy_.max_count) ||
            over((moment_.now - oldest()->used_at) * 1000, policy_.idle_ms))) {
      evict_oldest();
    }
  }

  const Item* oldest() const { return evictable_.empty() ? nullptr : &evictable_.front(); }
  void evict_oldest() {
    ++counters_.evictions;
    remove(evictable_.begin());
  }
  const sprout_cache_counters& counters() const { return counters_; }

 private:
  using Place = std::list<Item>::iterator;

  bool can_load() const { return policy_.make != nullptr; }

  // Finds or adds the key, and moves it to the young end of the list that it now belongs in.
  Item& touch(std::string_view key) {
    auto found = index_.find(key);
    if (found == index_.end()) {
      const auto added = empty_.emplace(empty_.end(), *this, key, loader_);
      added->list = &empty_;
      found = index_.emplace(added->key, added).first;
    }
    Item& item = *found->second;
    std::list<Item>& unpinned = item.object == nullptr ? empty_ : policy_.pinned != 0 ? pinned_ : evictable_;
    std::list<Item>& list = item.pins > 0 ? pinned_ : unpinned;
    list.splice(list.end(), *std::exchange(item.list, &list), found->second);
    item.used_at = moment_.now;
    item.use = ++moment_.uses;
    return item;
  }

  void load(Item& item) const {
    if (!can_load() || item.real || item.load.is_open() || moment_.now < item.retry_at) return;
    const sprout_load_mode mode = item.object == nullptr ? SPROUT_LOAD_LADDER : SPROUT_LOAD_EXACT;
    item.load.start({.path = item.key.c_str(), .type = type_, .mode = mode}, item);
  }

  void fill(Item& item, void* object, uint64_t bytes, bool real) {
    if (item.object == nullptr) ++counters_.count;
    if (item.object != nullptr) {
      replaced_.push_back(item.object);
      std::erase(replaced_, object);  // it may be one that is put back
    }
    counters_.bytes += bytes - std::exchange(item.bytes, bytes);
    item.object = object;
    item.real = real;
    touch(item.key);
  }

  void remove(Place item) {
    if (item->object != nullptr) {
      destroy(item->object);
      counters_.bytes -= item->bytes;
      --counters_.count;
    }
    index_.erase(item->key);
    item->list->erase(item);
  }

  void destroy(void* object) const {
    if (policy_.destroy != nullptr) policy_.destroy(policy_.user, object);
  }

  void destroy_replaced() {
    for (void* object : std::exchange(replaced_, {})) destroy(object);
  }

  uint32_t type_;
  sprout_cache_policy policy_;
  sprout_loader* loader_;
  Moment& moment_;
  // Each with the least recently used first.
  std::list<Item> evictable_;
  std::list<Item> pinned_;
  std::list<Item> empty_;
  std::unordered_map<std::string_view, Place> index_;
  std::vector<void*> replaced_;  // the game may still hold these until the next tick
  sprout_cache_counters counters_{};
};

void Item::on_loaded(sprout_loaded& loaded) { shelf.take(*this, loaded); }

}  // namespace

struct sprout_cache {
  Shelf& shelf(uint32_t type) {
    if (!shelves[checked_type(type)]) fail(Fault::invalid, "type {} has no policy; call sprout_cache_set_policy", type);
    return *shelves[type];
  }

  sprout_cache_counters counters(uint32_t type) const {
    sprout_cache_counters sum{};
    for (uint32_t i = 0; i < shelves.size(); ++i) {
      if (!shelves[i] || (type != i && type != SPROUT_ALL_TYPES)) continue;
      const sprout_cache_counters& own = shelves[i]->counters();
      sum = {sum.bytes + own.bytes,   sum.count + own.count,         sum.hits + own.hits,
             sum.misses + own.misses, sum.evictions + own.evictions, sum.failures + own.failures};
    }
    return sum;
  }

  void enforce() {
    for (const auto& each : shelves) {
      if (each) each->enforce();
    }
    while (max_bytes != 0 && counters(SPROUT_ALL_TYPES).bytes > max_bytes) {
      Shelf* oldest = nullptr;
      for (const auto& each : shelves) {
        if (!each || each->oldest() == nullptr) continue;
        if (oldest == nullptr || each->oldest()->use < oldest->oldest()->use) oldest = each.get();
      }
      if (oldest == nullptr) return;
      oldest->evict_oldest();
    }
  }

  sprout_loader* loader;
  uint64_t max_bytes;
  Moment moment;
  std::array<std::unique_ptr<Shelf>, SPROUT_MAX_TYPES> shelves;
};

namespace {

template <class Body>
sprout_status on_shelf(sprout_cache* cache, uint32_t type, const char* key, sprout_error* error, const Body& body) {
  return guarded(error, [&] {
    require_given(cache, key);
    body(cache->shelf(type));
  });
}

}  // namespace

sprout_status sprout_cache_create(sprout_loader* loader, uint64_t max_bytes, sprout_cache** cache,
                                  sprout_error* error) {
  return guarded(error, [&] {
    require_given(cache);
    *cache = new sprout_cache{loader, max_bytes};
  });
}

void sprout_cache_destroy(sprout_cache* cache) { delete cache; }

sprout_status sprout_cache_set_policy(sprout_cache* cache, uint32_t type, const sprout_cache_policy* policy,
                                      sprout_error* error) {
  return guarded(error, [&] {
    require_given(cache, policy);
    if (cache->shelves[checked_type(type)]) fail(Fault::invalid, "type {} has a policy already", type);
    if (policy->make != nullptr && cache->loader == nullptr)
      fail(Fault::invalid, "a cache needs a loader to use 'make'");
    if (policy->preload != nullptr && policy->make == nullptr) fail(Fault::invalid, "'preload' needs 'make'");
    cache->shelves[type] = std::make_unique<Shelf>(type, *policy, cache->loader, cache->moment);
    for (const auto* path = policy->preload; path != nullptr && *path != nullptr; ++path) cache->shelf(type).pin(*path);
  });
}

void* sprout_cache_get(sprout_cache* cache, uint32_t type, const char* key) {
  void* object = nullptr;
  on_shelf(cache, type, key, nullptr, [&](Shelf& shelf) { object = shelf.get(key); });
  return object;
}

sprout_status sprout_cache_put(sprout_cache* cache, uint32_t type, const char* key, void* object, uint64_t bytes,
                               sprout_error* error) {
  return on_shelf(cache, type, key, error, [&](Shelf& shelf) {
    require_given(object);
    shelf.put(key, object, bytes);
  });
}

void sprout_cache_pin(sprout_cache* cache, uint32_t type, const char* key) {
  on_shelf(cache, type, key, nullptr, [&](Shelf& shelf) { shelf.pin(key); });
}

void sprout_cache_unpin(sprout_cache* cache, uint32_t type, const char* key) {
  on_shelf(cache, type, key, nullptr, [&](Shelf& shelf) { shelf.unpin(key); });
}

void sprout_cache_tick(sprout_cache* cache, double seconds) {
  if (cache == nullptr) return;
  if (seconds > 0) cache->moment.now += seconds;
  cache->enforce();
}

void sprout_cache_get_counters(const sprout_cache* cache, uint32_t type, sprout_cache_counters* counters) {
  if (counters != nullptr) *counters = cache != nullptr ? cache->counters(type) : sprout_cache_counters{};
}
