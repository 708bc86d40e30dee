#include "server_tools/init/programs.hpp"

#include <algorithm>
#include <array>

#include "core/os/mapping.hpp"
#include "core/path.hpp"

namespace sprout::ops {
namespace {

bool holds(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

bool is_tool(std::string_view name) {
  constexpr std::array kWords = {"unins", "install", "setup", "redist", "crash", "server", "editor", "updater"};
  return std::ranges::any_of(kWords, [&](std::string_view word) { return holds(name, word); });
}

bool may_be_program(std::string_view name, const os::FileInfo& info) {
  if (name.ends_with(".so") || holds(name, ".so.")) return false;
  return (info.mode & 0111) != 0 || !holds(name, ".") || name.ends_with(".exe") || name.ends_with(".x86_64") ||
         name.ends_with(".sh");
}

std::optional<std::string> platform_of(std::string_view path, const os::File& file) {
  std::array<char, 4> bytes{};
  const ByteView head(bytes.data(), file.read_at(0, bytes));
  // A script deep among the data is some tool's.
  if (head == "\177ELF" || (head.starts_with("#!") && std::ranges::count(path, '/') <= 1)) return "linux";
  if (head.starts_with("MZ") && path.ends_with(".exe")) return "windows";
  return std::nullopt;
}

}  // namespace

void ProgramSearch::consider(const std::string& build, const std::string& path, const os::FileInfo& info) {
  const std::string name = fold(name_of(path));
  if (name.starts_with("libsprout.so")) ships_libsprout_.insert("linux");
  if (name == "sprout.dll") ships_libsprout_.insert("windows");
  if (!may_be_program(name, info)) return;
  const os::File file(join(build, path), os::Open::read);
  const auto platform = platform_of(fold(path), file);
  if (!platform) return;
  const bool links = holds(os::Mapping(file.native(), info.size, os::Access::read).view(), "sprout_attach");
  const Candidate candidate{{path, links}, {!is_tool(name), links, -std::ranges::count(path, '/'), info.size}};
  Candidate& best = best_.try_emplace(*platform, candidate).first->second;
  if (candidate.rank > best.rank) best = candidate;
}

std::map<std::string, GameProgram> ProgramSearch::result() const {
  std::map<std::string, GameProgram> programs;
  for (const auto& [platform, candidate] : best_) {
    programs[platform] = candidate.program;
    programs[platform].links_libsprout |= ships_libsprout_.contains(platform);
  }
  return programs;
}

}  // namespace sprout::ops
