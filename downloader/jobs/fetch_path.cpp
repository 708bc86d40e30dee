#include "core/files.hpp"
#include "core/os/process.hpp"
#include "downloader/apply/engine_files.hpp"
#include "downloader/apply/switching.hpp"
#include "downloader/jobs/file_list.hpp"
#include "downloader/jobs/jobs.hpp"
#include "downloader/jobs/named_files.hpp"
#include "downloader/jobs/placement.hpp"

namespace sprout::downloader {
namespace {

constexpr uint32_t kFolderMode = 0755;

struct Request {
  std::string top;
  std::vector<NamedFiles::Name> names;  // the game's, and those of what its links lead to
  std::set<std::string> paths;
  PlacedFiles list;
};

// Links become copies, as what they lead to may not be asked for.
Request list_request(NamedFiles& files, const NamedFiles::Name& name) {
  Request request{.names = {name}};
  std::map<std::string, std::string> targets;
  const auto add = [&](const Entry& entry) {
    const std::string path = entry.path();
    if (path.empty() || !request.paths.insert(path).second || entry.kind != os::FileKind::link) return;
    const std::optional<Entry> target = files.manifest().resolve(path);
    if (!target || is_within(path, target->path())) return;
    request.names.push_back({target->path()});
    std::string& direct = targets[path];
    for (auto depth = std::ranges::count(path, '/'); depth > 0; --depth) direct += "../";
    direct += target->path();
  };
  request.top = files.each(name, add);
  for (size_t i = 1; i < request.names.size(); ++i) files.each(NamedFiles::Name(request.names[i]), add);
  const PlacedFiles linked = list_paths(files.steps(), files.manifest(), request.paths, [&](PlacedEntry& entry) {
    if (entry.kind == os::FileKind::folder) entry.mode = kFolderMode;
    if (const auto direct = targets.find(std::string(entry.path)); direct != targets.end())
      entry.link_target = direct->second;
  });
  request.list = copy_links(linked, files.steps().scratch_folder(), [](const std::string&) {});
  return request;
}

// Returns the paths that are not yet right.
std::set<std::string> look(Job& job, const Site& site, const PlacedFiles& list) {
  const InstallPaths& paths = job.install().paths();
  const os::File lock = lock_engine_files(paths);
  make_folders(site.root);
  make_folders(site.own);
  check_list(list, site, os::platform());
  inherit_engine_files(paths, site, list);
  RecordCheck check(site, Scrutiny::stamps, job.stop());
  Placement placement(job, check, list);
  const std::vector<std::string> changes = placement.changes();
  if (changes.empty()) save_record(site, placement.journal());
  return {changes.begin(), changes.end()};
}

// No journal is saved: each file comes whole by a rename, and a second run adopts those that the first one placed.
void place(Job& job, NamedFiles& files, const Site& site, const Request& request) {
  const os::File lock = lock_engine_files(job.install().paths());
  RecordCheck check(site, Scrutiny::stamps, job.stop());
  Placement placement(job, check, request.list);
  Journal& journal = placement.journal();
  for (size_t i = 0; i < journal.size(); ++i) {
    if (journal.step(i) == Step::patch) journal.set_step(i, Step::replace);
  }
  const auto pick = [&](const Entry& entry) {
    return request.paths.contains(entry.path()) ? std::optional<size_t>(0) : std::nullopt;
  };
  placement.stage(files.steps(), pick, "");
  const bool sound = carry_out(site, journal, placement.take_leaving(), teller(job));
  tidy(site);
  if (!sound) fail(Fault::busy, "another program is changing {}; ask again", site.root);
}

}  // namespace

Json fetch_path_job(Job& job) {
  NamedFiles files(job);
  const NamedFiles::Name name = NamedFiles::Name::of(job.arguments());
  const Request request = list_request(files, name);
  const Site site =
      engine_site(job.install().paths(), files.steps().release().ref().layout, request.top + '\n' + name.tag);
  if (const std::set<std::string> changes = look(job, site, request.list); !changes.empty()) {
    // Through the store, where background fill, forecasts and the next patch find the chunks.
    for (const NamedFiles::Name& part : request.names)
      files.fetch(part, [&](const Entry& entry) { return changes.contains(entry.path()); });
    place(job, files, site, request);
  }
  return {{"path", request.top.empty() ? site.root : site.at(request.top)}};
}

}  // namespace sprout::downloader
