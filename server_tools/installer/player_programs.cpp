#include "server_tools/installer/player_programs.hpp"

#include "core/crypto/sha256.hpp"
#include "core/files.hpp"
#include "core/format/release.hpp"
#include "core/os/file.hpp"
#include "core/os/process.hpp"
#include "core/path.hpp"
#include "core/units.hpp"

namespace sprout::ops {
namespace {

constexpr const char* kStarter = "sprout-starter";

// Where they are installed; or, in a build tree, beside this platform's sprout-ops or the other's.
std::string built_folder(const std::string& platform) {
  const std::string own(parent_of(os::own_path()));
  const std::string name = "programs-" + platform;
  for (const char* way : {".", "../lib/sprout", "../windows/bin", "../../bin"}) {
    std::string folder = os::absolute(join(join(own, way), name));
    if (os::info_of_target(folder)) return folder;
  }
  fail(Fault::not_found,
       "there is no folder {} in {} or ../lib/sprout; make it with './run {}' before installing Sprout, or name it "
       "with --programs",
       name, own, platform == "windows" ? "windows" : "build");
}

}  // namespace

PlayerPrograms::PlayerPrograms(std::string platform, const std::string& folder)
    : platform_(std::move(platform)), folder_(folder.empty() ? built_folder(platform_) : folder) {}

std::string PlayerPrograms::file_name(std::string_view program) const {
  return std::string(program) + (platform_ == "windows" ? ".exe" : "");
}

Bytes PlayerPrograms::read_program(std::string_view program) const {
  std::optional<Bytes> bytes = read_file_if_exists(join(folder_, file_name(program)), kMaxBundleSize);
  if (!bytes) {
    fail(Fault::not_found, "{} has no {}; name the programs-{} folder of Sprout's build", folder_, file_name(program),
         platform_);
  }
  return std::move(*bytes);
}

Bytes PlayerPrograms::starter() const { return read_program(kStarter); }

Bytes PlayerPrograms::bundle(Effort effort) const {
  Bundle files;
  for (const char* program : {"sprout", "sproutd"}) files[file_name(program)] = read_program(program);
  for (const std::string& name : os::list(folder_)) {
    if (name == file_name(kStarter) || name.starts_with('.') || files.contains(name)) continue;
    files[name] = read_file(join(folder_, name), kMaxBundleSize);
  }
  constexpr std::array kLevels = {1, 19, 22};
  return encode_bundle(files, kLevels.at(static_cast<size_t>(effort)));
}

ProgramsRef store_programs(Repo& repo, ByteView bundle) {
  if (bundle.size() > kMaxPackSize) {
    fail(Fault::invalid, "the programs take {}, over the limit of {}; strip them", format_size(bundle.size()),
         format_size(kMaxPackSize));
  }
  const ProgramsRef ref{sha256(bundle), pack_id(bundle), static_cast<uint32_t>(bundle.size())};
  repo.write_once(pack_object(ref.pack), bundle);
  return ref;
}

Bytes load_programs(const Repo& repo, const ProgramsRef& ref) {
  Bytes bundle = repo.read_range(pack_object(ref.pack), {0, ref.size});
  if (sha256(bundle) != ref.hash) {
    fail(Fault::corrupt, "the repo's {} is damaged; delete it, and run 'sprout-ops programs' again",
         pack_object(ref.pack));
  }
  return bundle;
}

}  // namespace sprout::ops
