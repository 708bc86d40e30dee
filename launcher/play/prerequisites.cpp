#include "launcher/play/prerequisites.hpp"

#include <algorithm>

#include "core/clock.hpp"
#include "core/crypto/sha256.hpp"
#include "core/format/chain_files.hpp"
#include "core/log/log.hpp"
#include "core/printable.hpp"
#include "launcher/game/game.hpp"

namespace sprout::launcher {
namespace {

// Block by block, as an installer may be large.
Bytes block_hashes(const std::string& path) {
  const os::File file(path, os::Open::read);
  Bytes block(1 << 20, '\0');
  Bytes hashes;
  for (uint64_t offset = 0; const size_t count = file.read_at(offset, block); offset += count) {
    hashes += sha256({block.data(), count}).view();
  }
  return hashes;
}

// Of the first file of the game's in the command: the program, or the script of one of the system's interpreters.
Hash fingerprint(const os::Command& command) {
  for (const std::string& word : command.arguments) {
    const std::string path = word.starts_with(command.folder) ? word : join(command.folder, word);
    const std::optional<os::FileInfo> found = os::info_of_target(path);
    if (found && found->kind == os::FileKind::file) return sha256(block_hashes(path));
  }
  return {};
}

void run(const Prerequisite& prerequisite, os::Command command, Audience& audience) {
  const std::string name = printable(prerequisite.command.front());
  audience.note(fmt::format("Running {}, which the game needs once.", name));
  audience.reached(PlayStep::prerequisites);
  const std::stop_token stop = audience.stop();
  command.may_elevate = true;
  os::Process program(command);
  const std::stop_callback on_stop(stop, [&] { program.terminate(); });
  const os::Ending ending = program.wait();
  // One that was asked to end may exit cleanly with its work undone.
  if (stop.stop_requested() || ending.interrupted) fail(Fault::cancelled, "the prerequisite {} was cancelled", name);
  if (!ending.crash.empty() || std::ranges::count(prerequisite.ok_codes, ending.code) == 0) {
    fail(Fault::io, "the prerequisite {} {}; 'sprout play' tries it again", name,
         ending.crash.empty() ? fmt::format("failed with code {}", ending.code)
                              : fmt::format("crashed ({})", ending.crash));
  }
  log_info("the prerequisite {} ended with code {}", name, ending.code);
}

}  // namespace

void run_prerequisites(const InstallPaths& paths, const Hash& release, const std::vector<Prerequisite>& prerequisites,
                       const os::Command& game, Audience& audience) {
  if (prerequisites.empty()) return;
  const os::File lock(paths.own("prerequisites.lock"), os::Open::edit_or_create);
  if (!lock.try_lock(os::Lock::exclusive)) {
    audience.note("Waiting for another Sprout that is running the game's prerequisites.");
    while (!lock.try_lock(os::Lock::exclusive)) {
      if (!sleep_unless_stopped(std::chrono::milliseconds(100), audience.stop()))
        fail(Fault::cancelled, "the start was cancelled");
    }
  }
  std::vector<PrerequisiteRun> runs = load_prerequisite_runs(paths);
  for (const Prerequisite& prerequisite : prerequisites) {
    const auto known = [&](const PrerequisiteRun& past) {
      return past.command == prerequisite.command && past.release == release;
    };
    if (std::ranges::any_of(runs, known)) continue;
    const os::Command command = command_beside(game, prerequisite.command);
    const PrerequisiteRun now{prerequisite.command, fingerprint(command), release};
    const auto same = [&](const PrerequisiteRun& past) {
      return past.command == now.command && past.program == now.program;
    };
    if (std::erase_if(runs, same) == 0) run(prerequisite, command, audience);
    runs.push_back(now);
    save_prerequisite_runs(paths, runs);
  }
}

}  // namespace sprout::launcher
