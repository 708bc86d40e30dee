#include "server_tools/publish/publish.hpp"
#include "server_tools/publish/transform_choice.hpp"

#include "core/clock.hpp"
#include "core/crypto/sha256.hpp"
#include "core/format/bounds.hpp"
#include "core/parallel.hpp"
#include "core/path.hpp"
#include "server_tools/publish/branding.hpp"
#include "server_tools/publish/bulk_files.hpp"
#include "server_tools/publish/cut_files.hpp"
#include "server_tools/publish/dictionary.hpp"
#include "server_tools/publish/pack_order.hpp"
#include "server_tools/publish/programs.hpp"
#include "server_tools/publish/scan.hpp"
#include "server_tools/publish/staging.hpp"
#include "server_tools/publish/stand_in_levels.hpp"
#include "server_tools/publish/ties.hpp"
#include "server_tools/publish/torrents.hpp"
#include "server_tools/repo/offers.hpp"
#include "server_tools/tables/rule_table.hpp"

namespace sprout::ops {
namespace {

constexpr uint64_t kChannelSize = 1'200;   // at most, as it is signed later and again at each promotion
constexpr uint64_t kLayoutSize = 2'000;    // kept for it before it exists
constexpr uint64_t kPatchRefSize = 3'000;  // and for each patch in it

Release describe_release(const Build& build, const Config& config, const std::string& version, const TreeRoot& root) {
  Release release{config.name, version, config.lookup, root, config.launch};
  release.optional_tags = config.optional_tags;
  uint64_t chunks = 0;
  for (const EntryDraft& entry : build.entries) {
    if (entry.kind != os::FileKind::file) continue;
    chunks += entry.levels[0].chunks.size();
    if (chunks > kMaxChunks) fail(Fault::invalid, "the build passes the limit of {} chunks; split it", kMaxChunks);
    const uint64_t size = entry.levels[0].size();
    ++release.files;
    release.bytes += size;
    release.on_disk_files += entry.on_disk ? 1 : 0;
    for (const std::string& tag : entry.tags) release.tags[tag] += size;
  }
  return release;
}

// One config may describe every platform's build.
Config config_for(const PublishOptions& options, Notices& notices) {
  Config config = with_tables(load_config(options.build, options.config_file),
                              {std::bind_front(&Notices::note, &notices), std::bind_front(&Notices::warn, &notices)});
  if (options.platform.empty()) return config;
  if (options.platform == "windows" && std::ranges::count(config.platforms, "windows") == 0)
    config.lookup = Lookup::windows;
  config.platforms = {options.platform};
  std::erase_if(config.launch, [&](const auto& launch) { return launch.first != options.platform; });
  return config;
}

class Publisher {
 public:
  Publisher(Repo& repo, const PublishOptions& options, const SigningKey& key, Notices& notices)
      : repo_(repo),
        options_(options),
        key_(key),
        notices_(notices),
        config_(config_for(options, notices)),
        branding_(branding_of(config_)),
        traces_(load_traces(options.traces)),
        build_(scan_build(options.build, config_,
                          {options.config_file, options.key_file, repo.folder(), options.follow_links, options.traces},
                          notices)),
        history_(repo, options.version, config_.delta_releases * (options.platform.empty() ? 1 : kPlatforms.size()),
                 notices),
        table_(build_, repo, options.effort),
        packs_(repo) {
    if (config_.peers) torrents_.emplace(repo, packs_);
  }

  Published run() {
    read_build();
    // Each of the two keeps one core busy.
    auto drafting = std::async(std::launch::async, [&] {
      return TreeDraft([&](TreeWriter& out) { write_manifest(out, build_.entries, build_.lookup); });
    });
    history_.reuse_chunks(table_);
    if (!is_first_) list_dictionary(table_, train_next_dictionary(table_));
    const TreeDraft manifest = drafting.get();
    result_.stored.release = describe_release(build_, config_, options_.version, manifest.root());
    keep_published_name();
    release_text_ = encode(result_.stored.release);
    result_.repacked = repo_has_release();
    lay_out(manifest);
    add_patches();
    check_build_unchanged();
    if (torrents_) result_.stored.layout.peers = torrents_->offer(result_.stored, *config_.peers, history_.releases());
    state_sizes();
    write_documents();
    return std::move(result_);
  }

 private:
  void read_build() {
    mark_launch_commands(build_, config_, notices_);
    tie_files(build_, config_, notices_);
    if (options_.traces.empty() && !history_.releases().empty() && history_.releases().front().layout.traced) {
      notices_.warn(
          fmt::format("version {} was published with traces and this one has none, so its boot set is a "
                      "guess; pass the same --trace files, which stay useful on later builds",
                      history_.releases().front().ref.version));
    }
    stop_if_strict();
    if (options_.effort == Effort::fast && options_.traces.empty()) bulk_ = find_bulk(build_, config_, boot_room());
    // A strict publish may yet be refused.
    const bool packs_early = is_first_ && !options_.strict && !bulk_.empty();
    if (packs_early) establish_repo_id(repo_);
    is_first_ ? cut_and_compress(build_, table_, key_, packs_early ? bulk_ : Bulk(), packs_)
              : cut_files(build_, table_, key_);
    choose_on_disk(build_, config_);
    result_.stand_ins_made = add_stand_ins(build_, config_, history_, table_, notices_);
  }

  // The name defaults to the build folder's, and the same build may be published again from another folder.
  void keep_published_name() {
    const auto same = std::ranges::find(history_.releases(), options_.version,
                                        [](const StoredRelease& each) { return each.ref.version; });
    if (same == history_.releases().end() || config_.name != name_of(build_.root)) return;
    result_.stored.release.name = same->release.name;
  }

  // Fails if it has the version with other content.
  bool repo_has_release() const {
    const std::optional<Bytes> existing = repo_.read(release_object(options_.version));
    if (existing && *existing != release_text_) {
      fail(Fault::invalid,
           "{} holds a version {} with other files or settings, and a release never changes; "
           "publish under a new version",
           repo_.address(), options_.version);
    }
    return existing.has_value();
  }

  uint64_t room_for_installer() const {
    return programs_allowance(std::ranges::count(config_.platforms, "windows") != 0) + room_for_branding(branding_);
  }
  uint64_t boot_room() const { return config_.boot_budget - std::min(config_.boot_budget, room_for_installer()); }

  void lay_out(const TreeDraft& manifest) {
    std::optional<TracedUse> traced;
    if (!options_.traces.empty()) {
      traced =
          match_traces(traces_, build_, config_, Manifest(manifest.root(), build_.lookup, manifest.loader()), notices_);
    }
    stop_if_strict();

    const uint64_t documents = kChannelSize + release_text_.size() + kLayoutSize + kPatchRefSize * patch_bases().size();
    const bool mounted = std::ranges::any_of(config_.launch, [](const auto& launch) { return launch.second.mount; });
    const BootChoice choice{build_, manifest, boot_room(), documents, traced.has_value(), mounted};
    std::vector<Piece> candidates = boot_candidates(build_, config_, traced);
    std::erase_if(candidates, [&](const Piece& piece) {
      return bulk_.is_large(piece.entry) && piece.level == 0 && !is_needed(piece.reason);
    });
    std::vector<BootPiece> boot = choose_boot_set(choice, std::exchange(candidates, {}), table_);
    establish_repo_id(repo_);
    manifest.store(packs_);
    write_packs(build_, boot, traced, history_, table_, packs_);
    const Staging staging = stage_release(choice, boot, traced, table_);
    packs_.flush();
    staging.index.store(packs_);
    result_.stored.layout = describe_layout(staging);
    result_.boot = {.kept = room_for_installer(), .budget = choice.budget, .groups = group_by_reason(build_, boot)};
  }

  void check_build_unchanged() const {
    parallel_over_files(build_.entries.size(), [&](size_t i) {
      if (build_.entries[i].kind == os::FileKind::file) build_.check_unchanged(i);
    });
  }

  // Its sizes still lack the documents.
  Layout describe_layout(const Staging& staging) const {
    Layout layout{.release = sha256(release_text_),
                  .created = unix_time_in<std::chrono::milliseconds>(),
                  .index = staging.index.root(),
                  .traced = !options_.traces.empty(),
                  .trees_in_boot_set = staging.trees_whole,
                  .boot_size = staging.page_size + staging.chunk_size,
                  .full_size = result_.stored.release.manifest.wire_size + staging.index.root().wire_size,
                  .boot_budget = config_.boot_budget,
                  .branding = branding_.empty() ? std::nullopt : std::optional(sha256(branding_))};
    for (const StoredRelease& each : history_.releases()) {
      layout.created = std::max(layout.created, each.layout.created + 1);  // this machine's clock may be behind
    }
    for (const Chunk* each : table_.dictionaries()) layout.dictionaries.push_back({each->ref, each->location.value()});
    for (const Chunk& chunk : table_.all()) layout.full_size += chunk.wire_size;
    return layout;
  }

  // The newest releases, and those that players are on however old they are.
  std::vector<StoredRelease> patch_bases() const {
    std::vector<StoredRelease> bases;
    if (!options_.make_patches || config_.delta_releases == 0) return bases;
    std::set<std::string> live;
    for (const Channel& channel : read_channels(repo_)) {
      for (const ReleaseRef& named : named_releases(channel)) live.insert(named.version);
    }
    int others = 0;
    for (const StoredRelease& each : history_.releases()) {
      if (!could_update(each.ref.version, options_.version)) continue;
      const bool repacked = each.ref.version == options_.version;  // its players need the new index
      if (repacked || others++ < config_.delta_releases || live.contains(each.ref.version)) bases.push_back(each);
    }
    return bases;
  }

  void add_patches() {
    const std::vector<StoredRelease> bases = patch_bases();
    if (bases.empty()) return;
    StoredRelease& stored = result_.stored;
    packs_.flush();
    stored.layout.patches = options_.make_patches(
        {repo_, stored.release, stored.layout, table_, bases, options_.effort, packs_, transforms_});
  }

  void state_sizes() {
    Layout& layout = result_.stored.layout;
    // The layout counts itself, and grows with the digits of the count.
    for (uint64_t counted = 0, size = 0; (size = kChannelSize + release_text_.size() + encode(layout).size()) > counted;
         counted = size) {
      layout.boot_size += size - counted;
      layout.full_size += size - counted;
    }
    result_.boot.overhead = layout.boot_size;
    for (const BootGroup& group : result_.boot.groups) result_.boot.overhead -= group.wire_size;
    if (layout.boot_size > result_.boot.budget)
      notices_.warn(describe_excess(result_.boot, layout, config_.boot_budget));
  }

  void write_documents() {
    stop_if_strict();
    packs_.flush();
    if (!repo_.write_once(release_object(options_.version), release_text_)) repo_has_release();
    StoredRelease& stored = result_.stored;
    if (stored.layout.branding) repo_.write_once(branding_object(*stored.layout.branding), branding_);
    const Bytes layout_text = encode(stored.layout);
    stored.ref = {options_.version, stored.layout.release, sha256(layout_text)};
    repo_.write_once(layout_object(stored.ref), layout_text);
    result_.bytes_written = packs_.bytes_written();
  }

  void stop_if_strict() const {
    if (options_.strict && !notices_.warnings().empty()) {
      fail(Fault::invalid, "nothing was published, as --strict makes warnings errors; mend what they name");
    }
  }

  Repo& repo_;
  const PublishOptions& options_;
  const SigningKey& key_;
  Notices& notices_;
  Config config_;
  std::vector<const Transform*> transforms_ = choose_transforms(config_);
  Bytes branding_;
  std::vector<Trace> traces_;
  Build build_;
  History history_;
  bool is_first_ = history_.releases().empty();
  ChunkTable table_;
  PackWriter packs_;
  std::optional<TorrentWriter> torrents_;
  Bulk bulk_;  // empty but for a quick publish with no traces
  Bytes release_text_;
  Published result_;
};

// A version's builds move together, so the channel waits for the last of them.
std::optional<Channel> put_on_channel(ChannelWriter& writer, const Repo& repo, const ReleaseRef& built, Update update,
                                      Notices& notices) {
  Offer offer = load_offer(repo, split_build_name(built.version).version);
  std::ranges::replace_if(
      offer.builds, [&](const ReleaseRef& each) { return each.version == built.version; }, built);
  const Channel current = writer.read();
  // A build for every platform expects no others, and a platform's own would take its place unseen.
  if (built.version == offer.version && offer.builds.size() > 1 && offer.builds != current.release.builds) {
    fail(Fault::untrusted,
         "{0} is stored but not live, as the repo also holds {1}, which this did not make; if that is yours, run "
         "'sprout-ops promote {0}'",
         offer.version, offer.builds.back().version);
  }
  const std::vector<std::string> missing = platforms_left_out(current.release, offer);
  if (!missing.empty() || offer.is_sealed()) {
    notices.note(fmt::format("version {} is not live yet, as {}", offer.version,
                             missing.empty() ? "another of its builds is sealed"
                                             : fmt::format("the channel waits for its build for {}", missing.front())));
    return std::nullopt;
  }
  return writer.change("publish " + offer.version, [&](Channel& channel) { go_live(channel, offer, update); });
}

}  // namespace

Published publish(Repo& repo, const PublishOptions& options, Notices& notices) {
  check_object_name("version", options.version);
  if (const std::string whole = split_build_name(options.version).version; whole != options.version) {
    fail(Fault::invalid, "a version cannot end in '{}'; use --platform or --sealed",
         options.version.substr(whole.size()));
  }
  PublishOptions build = options;
  build.version = join_build_name({options.version, options.platform});
  check_object_name("version", build.version);
  const std::string notes = options.notes_file.empty() ? "" : read_notes_file(options.notes_file);
  const SigningKey key = SigningKey::load(options.key_file);
  if (const auto folder = repo.folder(); folder && is_within(os::absolute(options.key_file), *folder)) {
    fail(Fault::invalid, "the signing key {} lies in the repo, where anyone could download it; move it out",
         options.key_file);
  }
  std::optional<ChannelWriter> channel;
  if (options.channel) channel.emplace(repo, *options.channel, key);
  Published published = Publisher(repo, build, key, notices).run();
  if (!options.notes_file.empty()) store_notes(repo, options.version, notes);
  if (channel) published.channel = put_on_channel(*channel, repo, published.stored.ref, options.update, notices);
  return published;
}

}  // namespace sprout::ops
