#include "server_tools/installer/installer.hpp"

#include "core/crypto/sha256.hpp"
#include "core/draft_name.hpp"
#include "core/files.hpp"
#include "core/format/installer_file.hpp"
#include "core/format/notes.hpp"
#include "core/path.hpp"
#include "core/units.hpp"
#include "server_tools/installer/boot_ranges.hpp"
#include "server_tools/installer/player_programs.hpp"
#include "server_tools/installer/windows_icon.hpp"
#include "server_tools/publish/boot_set.hpp"
#include "server_tools/publish/branding.hpp"
#include "server_tools/repo/channels.hpp"
#include "server_tools/repo/release_reader.hpp"

namespace sprout::ops {
namespace {

Bytes read_whole(const Repo& repo, const std::string& object, const std::optional<Hash>& hash = {}) {
  std::optional<Bytes> bytes = repo.read(object);
  if (!bytes || (hash && sha256(*bytes) != *hash)) {
    fail(Fault::corrupt, "the repo's {} is missing or damaged; restore it from a backup", object);
  }
  return std::move(*bytes);
}

class InstallerMaker {
 public:
  InstallerMaker(const Repo& repo, const InstallerOptions& options) : repo_(repo), options_(options) {
    read_release();
    describe_plan();
    read_login();
    read_branding();
    read_programs();
  }

  MadeInstaller write() {
    const std::string out = os::absolute(options_.out);
    const std::string draft = out + draft_name();
    try {
      write_to(os::File(draft, os::Open::create, 0755));
      check_budget();
      os::rename(draft, out);
    } catch (const Error&) {
      os::remove(draft);
      throw;
    }
    os::sync_folder(std::string(parent_of(out)));
    return made_;
  }

 private:
  void read_release() {
    read_channel(repo_, options_.channel);  // which names the channels that exist, if this is none
    envelope_ = read_whole(repo_, channel_object(options_.channel));
    signed_ = open_signed(envelope_, options_.channel, repo_.address());
    if (options_.key && *options_.key != signed_.root && *options_.key != signed_.first_root) {
      fail(Fault::untrusted, "the channel '{}' does not descend from the key that --trust names", options_.channel);
    }
    const Channel& channel = signed_.channel;
    const bool due = channel.upcoming && channel.upcoming->is_due(unix_time()) && channel.upcoming->share == kEveryone;
    const Offer& live = due ? channel.upcoming->release : channel.release;
    const ReleaseRef* build = live.build_for(options_.platform);
    if (build == nullptr) {
      fail(Fault::not_found, "version {} has no build for {}; publish one", live.version, options_.platform);
    }
    if (live.notes) notes_ = notes_object(live.version, *live.notes);
    stored_ = load_release(repo_, *build);
  }

  void describe_plan() {
    const Launches& launches = stored_.release.launch;
    const auto launch = launches.find(options_.platform);
    if (!launches.empty() && launch == launches.end()) {
      fail(Fault::invalid,
           "version {} has no game to start on {}; add it to 'platforms' in sprout.toml and publish again",
           stored_.ref.version, options_.platform);
    }
    const bool mount = launch != launches.end() && launch->second.mount;
    const bool plain = options_.plain || (mount && options_.platform == "windows");
    if (!plain) boot_ = boot_ranges(repo_, stored_);
    made_.budget = options_.budget.value_or(stored_.layout.boot_budget);
    made_.plan = {.url = options_.url,
                  .ca = options_.ca,
                  .channel = options_.channel,
                  .repo = signed_.channel.repo,
                  .key = signed_.root,
                  .release = stored_.ref,
                  .stub = options_.stub || plain,
                  .plain = plain,
                  .mount = mount,
                  .boot_download = stored_.layout.boot_size,
                  .full_download = stored_.layout.full_size,
                  .boot_disk = boot_.disk,
                  .full_disk = stored_.release.bytes};
  }

  void read_login() {
    if (options_.login.empty()) return;
    const auto launch = stored_.release.launch.find(options_.platform);
    if (launch == stored_.release.launch.end() || launch->second.login.empty()) {
      fail(Fault::invalid, "version {} has no [login] for {}, which would take over from --login; publish it with one",
           stored_.ref.version, options_.platform);
    }
    login_ = read_file(options_.login);
    made_.login_size = login_.size();
    made_.plan.login = launch->second.login;
  }

  void read_branding() {
    if (const std::optional<Hash>& hash = stored_.layout.branding) {
      const Bytes stored = read_whole(repo_, branding_object(*hash), hash);
      branding_ = decode_branding(stored);
      branding_room_ = room_for_branding(stored);
    }
    branding_.game = made_.name = options_.name.empty() ? stored_.release.name : options_.name;
    apply_look(options_.look, branding_);
  }

  // Any others than the channel's would be replaced at the first update.
  void read_programs() {
    const PlayerPrograms programs(options_.platform, options_.programs);
    starter_ = programs.starter();
    const auto published = signed_.channel.programs.find(options_.platform);
    made_.published_programs = published != signed_.channel.programs.end();
    if (!made_.published_programs) options_.before_packing();
    bundle_ = made_.published_programs ? load_programs(repo_, published->second) : programs.bundle(options_.effort);
    made_.programs_size = starter_.size() + bundle_.size();
    made_.branding_size = encode(branding_).size();
    if (options_.platform == "windows" && !branding_.icon.empty()) {
      starter_ = with_icon(starter_, branding_.icon);
      made_.branding_size += branding_.icon.size();
    }
    uint64_t unpacked = starter_.size();
    for (const auto& file : decode_bundle(bundle_)) unpacked += file.second.size();
    made_.plan.boot_disk += unpacked;
    made_.plan.full_disk += unpacked;
  }

  void write_to(const os::File& file) {
    InstallerWriter out(file, starter_);
    out.add(kProgramsPart, bundle_);
    out.add(kBrandingPart, encode(branding_));
    out.add(kPlanPart, encode(made_.plan));
    if (!made_.plan.login.empty()) out.add(kLoginPart, login_);
    if (!made_.plan.stub) {
      const ReleaseRef& ref = stored_.ref;
      out.add(channel_object(options_.channel), envelope_);
      out.add(release_object(ref.version), read_whole(repo_, release_object(ref.version), ref.release));
      out.add(layout_object(ref), read_whole(repo_, layout_object(ref), ref.layout));
      if (!notes_.empty()) out.add(notes_, read_whole(repo_, notes_));
      for (const Location& range : boot_.ranges) out.add_range(range, read_wire(repo_, range));
    }
    made_.size = out.finish();
    file.sync();
  }

  // For whichever part most passes the room that the publish kept for it.
  std::string remedy() const {
    if (made_.plan.stub) return "it holds no boot set, so pass a larger --budget";
    const Layout& layout = stored_.layout;
    const bool windows = options_.platform == "windows";
    const uint64_t allowance = programs_allowance(windows);
    const auto over = [](uint64_t size, uint64_t room) { return size - std::min(size, room); };
    const std::pair<uint64_t, std::string> excesses[] = {
        {over(made_.programs_size, allowance),
         fmt::format("publish keeps only {} for the programs, so {} a release build of them at --effort normal",
                     format_size(allowance),
                     made_.published_programs ? "run 'sprout-ops programs' again with" : "use")},
        {over(layout.boot_size + allowance + branding_room_, layout.boot_budget),
         fmt::format("the boot set is too large, so publish again with {}a larger boot_budget or a shorter first trace",
                     windows && stored_.release.launch.empty() ? "windows among its 'platforms', " : "")},
        {over(layout.boot_budget, made_.budget),
         "the boot set was chosen for a larger budget, so publish again with this one"},
        {over(made_.branding_size, branding_room_),
         "publish again with the images under [launcher], so that the boot set leaves room for them"},
        {over(made_.size, made_.programs_size + made_.branding_size + layout.boot_size),
         "publish keeps no room for long notes, lists of servers, --ca or --login, so shorten those"}};
    return std::ranges::max_element(excesses)->second + "; or pass --stub, or a larger --budget";
  }

  void check_budget() const {
    if (made_.size <= made_.budget) return;
    fail(Fault::invalid,
         "the installer would take {}, which is {} more than the boot_budget of {} (programs {}, branding {}, boot set "
         "{}); {}",
         format_size(made_.size), format_size(made_.size - made_.budget), format_size(made_.budget),
         format_size(made_.programs_size), format_size(made_.branding_size), format_size(made_.boot_set_size()),
         remedy());
  }

  const Repo& repo_;
  const InstallerOptions& options_;
  Bytes envelope_;
  std::string notes_;  // the object, if there is one
  SignedChannel signed_;
  StoredRelease stored_;
  BootRanges boot_;
  Branding branding_;
  uint64_t branding_room_ = 0;  // that the publish kept
  Bytes login_;
  Bytes starter_;
  Bytes bundle_;
  MadeInstaller made_;
};

}  // namespace

MadeInstaller make_installer(const Repo& repo, const InstallerOptions& options) {
  return InstallerMaker(repo, options).write();
}

}  // namespace sprout::ops
