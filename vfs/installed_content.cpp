#include "core/format/json.hpp"
#include "core/format/ties.hpp"
#include "core/install/play_mark.hpp"
#include "ipc/daemon.hpp"
#include "ipc/job_request.hpp"
#include "vfs/forecast.hpp"
#include "vfs/installed.hpp"

namespace sprout::vfs {
namespace {

// Gives a job's result, or else its error.
ipc::Client::Handler on_result(std::function<void(const Json&, const Error*)> take) {
  return [take = std::move(take)](const ipc::Reply& reply) {
    to_handler([&](const Error* error) { take(error != nullptr ? Json() : Json::parse(reply.text), error); })(reply);
  };
}

Count to_count(const Json& result) {
  const auto goal = [&](const char* name) {
    return Count::Goal{result.at(name).at("own").get<uint64_t>(), result.at(name).at("ahead").get<uint64_t>()};
  };
  return {goal("playable"), goal("complete"), result.at("rate").get<uint64_t>(), result.at("offline").get<bool>()};
}

class InstalledContent final : public Content {
 public:
  InstalledContent(InstallPaths paths, const InstallState& state, const OpenOptions& options)
      : paths_(std::move(paths)),
        installed_(choose(state, options.layout)),
        store_(paths_.store(), options.streaming ? SegmentMaps::kForStreaming : SegmentMaps::kForPlay),
        release_(paths_, installed_.ref.layout, store_),
        play_mark_(options.for_play ? mark_playing(paths_, installed_.ref.layout) : std::nullopt),
        client_(ipc::client_for(paths_)) {
    release_.in_play = !options.streaming;
    if (state.current != installed_) return;
    for (const auto* older : {&state.previous, &state.fallback}) {
      if (*older) older_.push_back(std::make_unique<ReadableRelease>(paths_, (*older)->ref.layout, store_));
    }
  }

  std::optional<Stat> lookup(std::string_view path, const Wait& wait) const override {
    return to_optional_stat(misses(wait).with_pages([&] { return release_.manifest.find(path); }));
  }

  std::optional<Stat> stat(std::string_view path, const Wait& wait) const override {
    return to_optional_stat(resolve(path, wait));
  }

  std::vector<Listed> list(std::string_view folder, const Wait& wait) const override {
    const std::string path = expect(os::FileKind::folder, folder, wait).path();
    const auto names_in_folder = [&] {
      std::vector<Listed> names;
      release_.manifest.list(path, [&](const Entry& entry) {
        names.push_back({std::string(entry.name()), to_stat(entry, previous(entry), installed_.activated)});
      });
      return names;
    };
    try {
      return names_in_folder();
    } catch (const PageMissing&) {
      Misses fetching = misses(wait);
      if (wait.allowed()) fetching.fetch_together(release_.manifest.tree(), listing_prefix(path, lookup_style()));
      return fetching.with_pages(names_in_folder);
    }
  }

  std::unique_ptr<File> open(std::string_view path, const Wait& wait) const override {
    const Entry entry = expect(os::FileKind::file, path, wait);
    if (UseLog::covers(entry)) uses_.note(entry);
    return file_of(entry);
  }

  std::unique_ptr<File> peek(std::string_view path, const Wait& wait) const override {
    return file_of(expect(os::FileKind::file, path, wait));
  }

  void prefetch(std::string_view path, std::string_view tag, Priority priority, Arrival arrival) const override {
    const Json job = files_job("prefetch", path, tag, priority);
    try {
      const std::optional<Entry> entry = tag.empty() ? release_.manifest.resolve(path) : std::nullopt;
      if (!entry || entry->kind != os::FileKind::file) return post_job(job, std::move(arrival));
      open(path, Wait::never())->prefetch(0, kWholeFile, priority, std::move(arrival));
    } catch (const PageMissing&) {
      prefetch_unseen({.urgency = ipc::Urgency::wanted, .priority = priority, .text = std::string(path)},
                      std::move(arrival));
    }
  }

  void prefetch_coarsest(std::string_view path, Arrival arrival) const override {
    prefetch_unseen({.urgency = ipc::Urgency::stand_in, .level = ipc::kCoarsestLevel, .text = std::string(path)},
                    std::move(arrival));
  }

  bool prefetch_name(std::string_view path, const Arrival& arrival) const override try {
    release_.manifest.resolve(path);
    return false;
  } catch (const PageMissing& missing) {
    client_->post({.kind = ipc::Request::Kind::page, .layout = installed_.ref.layout, .page = missing.page()},
                  to_handler(arrival));
    return true;
  }

  void fetch_path(std::string_view path, std::string_view tag, Priority priority, PathArrival arrival) const override {
    client_->post(ipc::job_request(files_job("fetch_path", path, tag, priority)),
                  on_result([arrival = std::move(arrival)](const Json& result, const Error* error) {
                    arrival(error != nullptr ? "" : result.at("path").get<std::string>(), error);
                  }));
  }

  void count(const std::vector<Need>& needs, Priority priority, Counted counted) const override {
    if (needs.empty()) return counted({});
    Json job = {{"job", "forecast"}, {"layout", installed_.ref.layout}, {"priority", priority}};
    for (const auto& [path, tag, level, range] : needs)
      job["needs"].push_back(
          {{"path", path}, {"tag", tag}, {"level", level}, {"begin", range.begin}, {"end", range.end}});
    client_->post(ipc::job_request(job),
                  on_result([counted = std::move(counted)](const Json& result, const Error* error) {
                    counted(error != nullptr ? Count{.error = *error} : to_count(result));
                  }));
  }

  std::vector<StagedItem> traced_looks(size_t most) const override try {
    const Layout& layout = release_.pinned.layout();
    std::vector<StagedItem> looks;
    if (!layout.traced) return looks;
    PackIndex(layout.index, store_.page_loader()).each_staged(Stage::boot, [&](const StagedItem& item) {
      if (item.use != Use::read && looks.size() < most) looks.push_back(item);
    });
    return looks;
  } catch (const PageMissing&) {
    return {};
  }

  Transfers transfers() const override {
    if (!installed_.complete) std::call_once(counted_, [&] { post_job({{"job", "status"}}, {}); });
    const uint64_t known = installed_.complete ? release_.pinned.release().bytes : 0;
    Transfers result{known, known};
    client_->with_gauges([&](const ipc::Gauges& gauges) {
      if (gauges.install_size == 0) return;
      result = {gauges.install_size, gauges.install_present, gauges.queued, gauges.downloaded,
                gauges.rate,         gauges.offline != 0};
    });
    return result;
  }

  void report_ping(uint32_t milliseconds) const override { client_->report_ping(milliseconds); }
  void set_idle(bool idle) const override { client_->set_idle(idle); }

  ReleaseInfo release() const override { return describe_release(paths_, release_.pinned, installed_); }
  Lookup lookup_style() const override { return release_.manifest.lookup(); }

 private:
  std::unique_ptr<File> file_of(const Entry& entry) const {
    return std::make_unique<InstalledFile>(*client_, store_, uses_, release_, entry, previous(entry),
                                           installed_.activated);
  }

  // Most paths that cannot be looked up yet are files, which need no job and no thread in sproutd.
  void prefetch_unseen(ipc::Request request, Arrival arrival) const {
    request.layout = installed_.ref.layout;
    request.with_ties = true;
    ipc::Client& client = *client_;
    client.post(request, [&client, job = ipc::job_request(files_job("prefetch", request.text, "", request.priority)),
                          handler = to_handler(std::move(arrival))](const ipc::Reply& reply) {
      const bool no_file = reply.kind == ipc::Reply::Kind::failed && reply.fault == Fault::not_found;
      no_file ? void(client.post(job, handler)) : handler(reply);
    });
  }

  InstalledRelease choose(const InstallState& state, const std::optional<Hash>& layout) const {
    for (const auto* held : {&state.current, &state.previous, &state.fallback}) {
      if (*held && (*held)->ref.layout == layout) return **held;
    }
    // The launcher's pin keeps a release readable after updates have dropped it from the state.
    if (layout) return {PinnedRelease(paths_, *layout).ref()};
    return current_release(paths_, state);
  }

  Misses misses(const Wait& wait) const { return {*client_, store_, installed_.ref.layout, wait}; }

  std::optional<Entry> resolve(std::string_view path, const Wait& wait) const {
    return misses(wait).with_pages([&] { return release_.manifest.resolve(path); });
  }

  Entry expect(os::FileKind kind, std::string_view path, const Wait& wait) const {
    const std::optional<Entry> entry = resolve(path, wait);
    if (!entry) fail(Fault::not_found, "release {} has no {}", installed_.ref.version, path);
    if (entry->kind != kind) fail(Fault::invalid, "{} is {}a folder", path, kind == os::FileKind::file ? "" : "not ");
    return *entry;
  }

  std::optional<Stat> to_optional_stat(const std::optional<Entry>& entry) const {
    return entry ? std::optional(to_stat(*entry, previous(*entry), installed_.activated)) : std::nullopt;
  }

  // The same path in an older release, where a rule lets that stand in and all of it is here. For a group that must
  // hold for every member, in one release.
  InstalledFile::Previous previous(const Entry& entry) const {
    if (!entry.previous_stands_in || entry.level_count != 1) return std::nullopt;
    for (const auto& older : older_) {
      const auto is_whole = [&](const Entry& member) {
        const std::optional<Entry> found = older->manifest.find(member.path());
        return found && found->kind == os::FileKind::file &&
               resident_bytes(store_, {older.get(), &*found, 0}) == found->size();
      };
      try {
        if (all_in_group(release_.manifest, entry, is_whole))
          return std::pair(older.get(), older->manifest.find(entry.path()).value());
      } catch (const PageMissing&) {  // the player never had that file
      }
    }
    return std::nullopt;
  }

  Json files_job(const char* name, std::string_view path, std::string_view tag, Priority priority) const {
    return {{"job", name}, {"layout", installed_.ref.layout}, {"path", path}, {"tag", tag}, {"priority", priority}};
  }

  void post_job(const Json& job, Arrival arrival) const {
    client_->post(ipc::job_request(job), to_handler(std::move(arrival)));
  }

  InstallPaths paths_;
  InstalledRelease installed_;
  StoreReader store_;
  ReadableRelease release_;
  std::vector<std::unique_ptr<ReadableRelease>> older_;
  mutable UseLog uses_{paths_};
  mutable std::once_flag counted_;
  std::optional<os::File> play_mark_;
  std::unique_ptr<ipc::Client> client_;
};

// A plain install's files are simply there, but it still has a release.
class PlainContent final : public Content {
 public:
  PlainContent(InstallPaths paths, const OpenOptions& options)
      : paths_(std::move(paths)),
        play_lock_(paths_.play_lock(), os::Open::edit_or_create),
        installed_(hold_release()),
        pinned_(paths_, installed_.ref.layout),
        play_mark_(options.for_play ? mark_playing(paths_, installed_.ref.layout) : std::nullopt),
        files_(open_build(paths_.root(), pinned_.release().lookup)) {}

  std::optional<Stat> lookup(std::string_view path, const Wait& wait) const override {
    return files_->lookup(path, wait);
  }
  std::optional<Stat> stat(std::string_view path, const Wait& wait) const override { return files_->stat(path, wait); }
  std::vector<Listed> list(std::string_view folder, const Wait& wait) const override {
    return files_->list(folder, wait);
  }
  std::unique_ptr<File> open(std::string_view path, const Wait& wait) const override {
    return files_->open(path, wait);
  }
  void prefetch(std::string_view path, std::string_view tag, Priority priority, Arrival arrival) const override {
    files_->prefetch(path, tag, priority, std::move(arrival));
  }
  void fetch_path(std::string_view path, std::string_view tag, Priority priority, PathArrival arrival) const override {
    files_->fetch_path(path, tag, priority, std::move(arrival));
  }
  void count(const std::vector<Need>& needs, Priority priority, Counted counted) const override {
    files_->count(needs, priority, std::move(counted));
  }
  Transfers transfers() const override { return {pinned_.release().bytes, pinned_.release().bytes}; }
  ReleaseInfo release() const override { return describe_release(paths_, pinned_, installed_); }
  Lookup lookup_style() const override { return pinned_.release().lookup; }

 private:
  InstalledRelease hold_release() const {
    play_lock_.lock(os::Lock::shared);
    const InstallState state = load_state(paths_);
    if (state.switching)
      fail(Fault::busy, "{} is in the middle of an update; run 'sprout update' to finish it", paths_.root());
    return current_release(paths_, state);
  }

  InstallPaths paths_;
  os::File play_lock_;
  InstalledRelease installed_;
  PinnedRelease pinned_;
  std::optional<os::File> play_mark_;
  std::unique_ptr<Content> files_;
};

}  // namespace

ReleaseInfo describe_release(const InstallPaths& paths, const PinnedRelease& pinned, InstalledRelease installed) {
  const InstallState state = load_state(paths);
  for (const auto* held : {&state.fallback, &state.previous, &state.current}) {
    if (*held && (*held)->ref.release == installed.ref.release) installed = **held;
  }
  ReleaseInfo info{pinned.release().name, split_build_name(pinned.release().version).version};
  if (!state.update_available(installed)) return info;
  info.update = state.update_required(installed) ? UpdateState::required : UpdateState::available;
  info.update_version = state.live->version;
  return info;
}

std::unique_ptr<Content> open_content(const std::string& folder, const OpenOptions& options) {
  InstallPaths paths(os::absolute(folder));
  if (!os::info(paths.own())) return open_build(paths.root(), options.build_lookup);
  const InstallState state = load_state(paths);
  if (state.mode == InstallMode::plain) return std::make_unique<PlainContent>(std::move(paths), options);
  return std::make_unique<InstalledContent>(std::move(paths), state, options);
}

}  // namespace sprout::vfs
