#include "server_tools/repo/claims.hpp"

#include <algorithm>
#include <random>
#include <thread>

#include "core/crypto/signing.hpp"
#include "core/format/json.hpp"

namespace sprout::ops {
namespace {

using namespace std::chrono_literals;

constexpr const char* kLedgerObject = ".claims";
constexpr int kFormat = 1;
// Whoever is dropped from the ledger finds out and stops, so a wrong clock costs a rerun and never an object.
constexpr int64_t kLapseSeconds = int64_t{24} * 3600;
constexpr auto kRenewEvery = 2s;
constexpr auto kSweepSilence = 90s;  // after which a gc is taken for dead; longer than a removal can be under way
constexpr auto kLookAgain = 200ms;

struct Holder {
  int64_t renewed = 0;  // seconds since 1970
  ObjectNames objects;

  bool has_lapsed() const { return unix_time() - renewed > kLapseSeconds; }
};

using Holders = std::map<std::string, Holder>;

struct Ledger {
  Holders claims;
  Holders sweeps;  // at most one
};

SPROUT_JSON(Holder, renewed, objects)
SPROUT_JSON(Ledger, claims, sweeps)

// A damaged ledger has dropped everyone.
Ledger decode_ledger(const std::optional<Bytes>& text) {
  try {
    return text ? decode_document<Ledger>(*text, kFormat, kLedgerObject) : Ledger();
  } catch (const Error& error) {
    if (error.fault() != Fault::corrupt) throw;
    return {};
  }
}

ObjectNames claimed_in(const Ledger& ledger) {
  ObjectNames objects;
  for (const auto& [id, claim] : ledger.claims) {
    if (!claim.has_lapsed()) objects.insert(claim.objects.begin(), claim.objects.end());
  }
  return objects;
}

// `edit` may run many times, and returns false to wait for the ledger to change.
void change_ledger(Repo& repo, const std::function<bool(Ledger&)>& edit) {
  std::minstd_rand random(std::random_device{}());
  for (uint32_t lost = 0;;) {
    const std::optional<Bytes> before = repo.read(kLedgerObject);
    Ledger ledger = decode_ledger(before);
    if (!edit(ledger)) {
      std::this_thread::sleep_for(kLookAgain);
      continue;
    }
    const Bytes after = encode_document(ledger, kFormat);
    try {
      if (after == before || repo.swap(kLedgerObject, before, after)) return;
    } catch (const Error& error) {
      if (error.fault() != Fault::busy || lost > 100) throw;  // every edit can be repeated
    }
    std::this_thread::sleep_for(1ms * (random() % (5 * std::min(++lost, 100U))));
  }
}

// A failure is not worth reporting, as what is left lapses.
void leave(Repo& repo, const std::string& id) noexcept {
  try {
    change_ledger(repo, [&](Ledger& ledger) {
      ledger.claims.erase(id);
      ledger.sweeps.erase(id);
      return true;
    });
  } catch (const std::exception&) {
  }
}

// Times a sweep's silence by this machine's own clock.
class SweepWatch {
 public:
  // Returns whether no sweep is left, having dropped one that is dead.
  bool outlast(Ledger& ledger) {
    if (ledger.sweeps.empty()) return true;
    const Holder& sweep = ledger.sweeps.begin()->second;
    if (std::exchange(renewed_, sweep.renewed) != sweep.renewed) since_ = Clock::now();
    if (!sweep.has_lapsed() && Clock::now() - since_ < kSweepSilence) return false;
    ledger.sweeps.clear();
    return true;
  }

 private:
  int64_t renewed_ = 0;
  Clock::time_point since_ = Clock::now();
};

bool condemns_any(const Ledger& ledger, const ObjectNames& objects) {
  return !ledger.sweeps.empty() && std::ranges::any_of(objects, [&](const std::string& object) {
    return ledger.sweeps.begin()->second.objects.contains(object);
  });
}

}  // namespace

Claim::Claim(Repo& repo) : repo_(repo), id_(to_hex(random_bytes(8))) {}

Claim::~Claim() {
  if (entered_) leave(repo_, id_);
}

void Claim::add(const ObjectNames& objects) {
  const std::lock_guard lock(mutex_);
  if (objects.empty() && !entered_) return;
  SweepWatch watch;
  change_ledger(repo_, [&](Ledger& ledger) {
    if (entered_ && !ledger.claims.contains(id_)) {
      fail(Fault::busy, "this stood still for over a day, so gc may have removed what it needs from {}; run it again",
           repo_.address());
    }
    if (condemns_any(ledger, objects) && !watch.outlast(ledger)) return false;
    Holder& mine = ledger.claims[id_];
    mine.renewed = unix_time();
    mine.objects.insert(objects.begin(), objects.end());
    return true;
  });
  entered_ = true;
}

Sweep::Sweep(Repo& repo, const ObjectNames& condemned) : repo_(repo), id_(to_hex(random_bytes(8))) {
  SweepWatch watch;
  change_ledger(repo_, [&](Ledger& ledger) {
    ledger.sweeps.erase(id_);
    if (!watch.outlast(ledger)) return false;
    claimed_ = claimed_in(ledger);  // first, so that it holds every claim that stays
    std::erase_if(ledger.claims, [](const auto& each) { return each.second.has_lapsed(); });
    ledger.sweeps[id_] = {unix_time(), condemned};
    renewed_ = Clock::now();
    return true;
  });
}

Sweep::~Sweep() { leave(repo_, id_); }

void Sweep::renew() {
  const std::lock_guard lock(mutex_);
  if (Clock::now() - renewed_ < kRenewEvery) return;
  Clock::time_point began;
  change_ledger(repo_, [&](Ledger& ledger) {
    if (!ledger.sweeps.contains(id_)) {
      fail(Fault::busy, "gc stood still so long that another command took it for dead; run it again");
    }
    ledger.sweeps[id_].renewed = unix_time();
    began = Clock::now();
    return true;
  });
  renewed_ = began;
}

ObjectNames claimed_objects(const Repo& repo) { return claimed_in(decode_ledger(repo.read(kLedgerObject))); }

}  // namespace sprout::ops
