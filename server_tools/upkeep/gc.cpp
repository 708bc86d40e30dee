#include "server_tools/upkeep/gc.hpp"

#include <algorithm>
#include <map>

#include "core/parallel.hpp"
#include "core/path.hpp"
#include "core/progress.hpp"
#include "server_tools/repo/channel_history.hpp"
#include "server_tools/repo/claims.hpp"
#include "server_tools/repo/require_repo.hpp"
#include "server_tools/upkeep/layout_contents.hpp"

namespace sprout::ops {
namespace {

bool is_pack(std::string_view object) {
  const std::string_view name = name_of(object);
  return parent_of(object) == "packs" && name.size() == 2 * sizeof(PackId) + 4 && name.ends_with(".bin") &&
         name.find_first_not_of("0123456789abcdef") == 2 * sizeof(PackId);
}

// Layouts, and packs of programs. A channel that was deleted or put back from a backup goes on from its history, so all
// of that counts. Fails if a channel cannot be read.
ObjectNames named_since(const Repo& repo, int64_t since) {
  ObjectNames objects;
  const auto add = [&](const Channel& channel) {
    for (const ReleaseRef& ref : named_releases(channel)) objects.insert(layout_object(ref));
    for (const auto& [platform, programs] : channel.programs) objects.insert(pack_object(programs.pack));
  };
  std::map<std::string, std::optional<Place>> served;
  for (const std::string& name : repo.list("channels")) {
    const std::vector<Channel> states = read_history(repo, name, since);
    std::ranges::for_each(states, add);
    served[name] = place_of(states.front());
  }
  for (const std::string& name : repo.list("history")) {
    each_in_history(repo, name, served[name], [&](const SignedChannel& later) {
      add(later.channel);
      return later.channel.issued >= since;
    });
  }
  return objects;
}

struct Plan {
  std::vector<StoredObject> layouts;
  std::vector<StoredObject> packs;
  std::set<std::string> kept_versions;
  uint64_t kept_bytes = 0;
};

// Remembers what it has read, as none of that changes, so a second plan costs little more than the listings.
class Planner {
 public:
  Planner(const Repo& repo, int64_t since) : repo_(repo), since_(since) {}

  // Once there is a sweep, only what it has condemned may go.
  Plan plan(const ObjectNames& claimed, const ObjectNames* condemned, const std::function<void()>& on_step) {
    const auto may_go = [&](const std::string& name) { return condemned == nullptr || condemned->contains(name); };
    const std::vector<ListedLayout> layouts = list_layouts(repo_);
    ObjectNames needed = wanted_objects(layouts, on_step);
    needed.insert(claimed.begin(), claimed.end());

    Plan plan;
    Progress progress("Reading releases", layouts.size(), Progress::Unit::items);
    for (const ListedLayout& layout : layouts) {
      if (!needed.contains(layout.object.name) && may_go(layout.object.name)) {
        plan.layouts.push_back(layout.object);
      } else {
        for (const PackId& pack : packs_for(layout)) needed.insert(pack_object(pack));
        plan.kept_versions.insert(layout.version);
        plan.kept_bytes += layout.object.size;
      }
      progress.advance(1);
      on_step();
    }
    for (const StoredObject& pack : repo_.inventory("packs")) {
      const bool goes = is_pack(pack.name) && !needed.contains(pack.name) && may_go(pack.name);
      if (goes) plan.packs.push_back(pack);
      plan.kept_bytes += goes ? 0 : pack.size;
    }
    return plan;
  }

 private:
  // What channels name or named, and the newest layout of each version that is named, new, or the newest of all.
  ObjectNames wanted_objects(const std::vector<ListedLayout>& layouts, const std::function<void()>& on_step) {
    ObjectNames wanted = named_since(repo_, since_);
    require_live_layouts();
    std::set<std::string> named_versions;
    for (const std::string& object : wanted) {
      if (!is_pack(object)) named_versions.emplace(name_of(parent_of(object)));
    }
    std::map<std::string, std::pair<int64_t, std::string>> newest;
    for (const ListedLayout& layout : layouts) {
      if (const std::optional<StoredRelease>& stored = load(layout)) {
        newest[layout.version] = std::max(newest[layout.version], {stored->layout.created, layout.object.name});
      }
      on_step();
    }
    std::pair<int64_t, std::string> last;
    for (const auto& [version, layout] : newest) last = std::max(last, {layout.first, version});
    for (const auto& [version, layout] : newest) {
      const bool is_last = split_build_name(version).version == split_build_name(last.second).version;
      if (is_last || layout.first / 1000 >= since_ || named_versions.contains(version)) wanted.insert(layout.second);
    }
    return wanted;
  }

  // Its packs would otherwise look unused.
  void require_live_layouts() const {
    for (const Channel& channel : read_channels(repo_)) {
      for (const ReleaseRef& ref : named_releases(channel)) load_release(repo_, ref);
    }
  }

  const std::optional<StoredRelease>& load(const ListedLayout& layout) {
    const auto known = releases_.find(layout.object.name);
    if (known != releases_.end() && known->second) return known->second;
    return releases_[layout.object.name] = load_listed(repo_, layout);
  }

  const std::set<PackId>& packs_for(const ListedLayout& layout) {
    std::set<PackId>& packs = packs_[layout.object.name];
    if (const std::optional<StoredRelease>& stored = load(layout); stored && packs.empty()) {
      packs = packs_of(repo_, *stored);
    }
    return packs;
  }

  const Repo& repo_;
  int64_t since_;
  std::map<std::string, std::optional<StoredRelease>> releases_;
  std::map<std::string, std::set<PackId>> packs_;
};

Plan plan_or_refuse(const std::function<Plan()>& plan) {
  try {
    return plan();
  } catch (const Error& error) {
    fail(error.fault(), "gc removed nothing, as it cannot tell what is needed: {}", error.what());
  }
}

void remove_all(Repo& repo, const std::vector<StoredObject>& objects, Sweep& sweep) {
  Progress progress("Removing", objects.size(), Progress::Unit::items);
  const auto remove = [&](size_t i) {
    sweep.renew();
    repo.remove(objects[i].name);
    progress.advance(1);
  };
  parallel_for(objects.size(), remove, kRequestsAtOnce);
}

// The first plan may be stale by the time that it is condemned, so it is made again.
Plan carry_out(Repo& repo, Planner& planner, const Plan& first) {
  ObjectNames condemned;
  for (const auto* objects : {&first.layouts, &first.packs}) {
    for (const StoredObject& object : *objects) condemned.insert(object.name);
  }
  Sweep sweep(repo, condemned);
  Plan plan = plan_or_refuse([&] { return planner.plan(sweep.claimed(), &condemned, [&] { sweep.renew(); }); });
  remove_all(repo, plan.layouts, sweep);  // first, so that every layout that exists is whole
  remove_all(repo, plan.packs, sweep);
  return plan;
}

}  // namespace

Collected collect_garbage(Repo& repo, const GcOptions& options) {
  require_repo(repo);
  Planner planner(repo, unix_time() - std::chrono::ceil<std::chrono::seconds>(options.keep).count());
  Plan plan = plan_or_refuse([&] { return planner.plan(claimed_objects(repo), nullptr, [] {}); });
  Collected collected{repo.leftovers()};
  if (!options.dry_run) {
    if (!plan.layouts.empty() || !plan.packs.empty()) plan = carry_out(repo, planner, plan);
    for (const StoredObject& leftover : collected.removed) repo.remove(leftover.name);
  }

  std::set<std::string> gone;
  for (const StoredObject& layout : plan.layouts) {
    const std::string version(name_of(parent_of(layout.name)));
    if (!plan.kept_versions.contains(version)) gone.insert(version);
  }
  collected.removed.insert(collected.removed.end(), plan.layouts.begin(), plan.layouts.end());
  collected.removed.insert(collected.removed.end(), plan.packs.begin(), plan.packs.end());
  collected.removed_versions = {gone.begin(), gone.end()};
  collected.kept_versions = {plan.kept_versions.begin(), plan.kept_versions.end()};
  collected.kept_bytes = plan.kept_bytes;
  return collected;
}

}  // namespace sprout::ops
