#include "server_tools/publish/programs.hpp"

#include <algorithm>
#include <set>

#include "core/links.hpp"
#include "core/path.hpp"

namespace sprout::ops {
namespace {

bool is_named_like_program(std::string_view path) {
  const std::string name = fold(name_of(path));
  const size_t so = name.rfind(".so");
  const bool shared_object = so != std::string::npos && (name.ends_with(".so") || name[so + 3] == '.') &&
                             name.find_first_not_of(".0123456789", so + 3) == std::string::npos;
  return shared_object || name.ends_with(".exe") || name.ends_with(".dll");
}

// A program may be loaded by a link's name, as in lib64 -> lib.
void add_links_to_on_disk(Build& build) {
  std::set<std::string, std::less<>> placed;
  for (const EntryDraft& entry : build.entries) {
    if (!entry.on_disk) continue;
    for (std::string_view path = entry.path; !path.empty(); path = parent_of(path)) placed.emplace(path);
  }
  const LinkReader read_link = [&](const std::string& step) -> std::optional<std::string> {
    const auto entry = build.find(step);
    if (!entry || build.entries[*entry].kind != os::FileKind::link) return std::nullopt;
    return build.entries[*entry].link_target;
  };
  for (size_t i = 0; i < build.entries.size(); ++i) {
    EntryDraft& entry = build.entries[i];
    if (entry.kind != os::FileKind::link || build.sources[i].on_disk) continue;
    entry.on_disk = entry.on_disk || placed.contains(follow_within(entry.path, read_link).value_or(""));
  }
}

std::optional<size_t> follow_command(Build& build, std::string_view command) {
  const auto path = follow_within(std::string(command), [&](const std::string& step) -> std::optional<std::string> {
    const auto entry = build.find(step);
    if (!entry || build.entries[*entry].kind != os::FileKind::link) return std::nullopt;
    build.sources[*entry].launched = true;
    return build.entries[*entry].link_target;
  });
  return path ? build.find(*path) : std::nullopt;
}

// Empty for an interpreter that the player's system has.
std::optional<size_t> mark_program(Build& build, const std::vector<std::string>& command, std::string_view role,
                                   std::string_view platform) {
  if (command.at(0).starts_with('/')) return std::nullopt;
  const auto entry = follow_command(build, command[0]);
  if (!entry || build.entries[*entry].kind != os::FileKind::file) {
    fail(Fault::invalid, "the {} command for {}, '{}', is not a file that the build ships; correct it in {}", role,
         platform, command[0], kConfigName);
  }
  build.sources[*entry].launched = true;
  return entry;
}

// Zip files and Windows disks keep no such bits.
void make_executable(EntryDraft& entry, Notices& notices) {
  if ((entry.mode & 0100) != 0) return;
  entry.mode |= 0100 | (entry.mode & 0044) >> 2;
  notices.note(fmt::format("{} ships as executable, since Linux must run it; in the build it is not", entry.path));
}

}  // namespace

bool starts_like_program(ByteView head) {
  constexpr size_t kPeOffsetField = 0x3c;
  if (head.starts_with("\177ELF")) return true;
  if (!head.starts_with("MZ") || head.size() < kPeOffsetField + sizeof(uint32_t)) return false;
  const auto offset = BinaryReader(head.substr(kPeOffsetField), "a program").fixed<uint32_t>();
  return offset < head.size() && head.substr(offset).starts_with(ByteView("PE\0\0", 4));
}

void mark_launch_commands(Build& build, const Config& config, Notices& notices) {
  for (const auto& each : config.launch) {
    const std::string& platform = each.first;
    const Launch& launch = each.second;
    const auto mark = [&](const std::vector<std::string>& command, std::string_view role) {
      const auto entry = mark_program(build, command, role, platform);
      if (!entry) return;
      // What runs before the game need not be in a trace of it, so it joins the boot set by its priority.
      if (&command != &launch.command) build.entries[*entry].priority = Priority::boot;
      if (platform == "linux" && std::ranges::count(config.platforms, platform) > 0) {
        make_executable(build.entries[*entry], notices);
      }
    };
    mark(launch.command, "launch");
    if (!launch.login.empty()) mark(launch.login, "login");
    for (const Prerequisite& prerequisite : launch.prerequisites) mark(prerequisite.command, "prerequisite");
  }
}

bool may_be_on_disk(const Build& build, const Config& config, size_t entry) {
  const EntryDraft& draft = build.entries[entry];
  const Source& source = build.sources[entry];
  const bool like_program = !config.launch.empty() && ((draft.mode & 0100) != 0 || is_named_like_program(draft.path));
  return source.launched || source.on_disk.value_or(like_program);
}

void choose_on_disk(Build& build, const Config& config) {
  const bool loads_from_disk = std::ranges::any_of(config.platforms, [&](const std::string& platform) {
    return config.launch.contains(platform) && !config.launch.at(platform).mount;
  });
  for (size_t i = 0; i < build.entries.size(); ++i) {
    EntryDraft& entry = build.entries[i];
    Source& source = build.sources[i];
    source.program =
        source.program || source.launched || (entry.kind != os::FileKind::folder && is_named_like_program(entry.path));
    entry.on_disk = source.on_disk.value_or(source.program && loads_from_disk);
    if (entry.on_disk) source.stand_in = nullptr;  // it is always there in full
  }
  add_links_to_on_disk(build);
}

}  // namespace sprout::ops
