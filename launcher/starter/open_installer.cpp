#include "core/files.hpp"
#include "core/format/bundle.hpp"
#include "core/format/installer_file.hpp"
#include "launcher/setup/scratch.hpp"
#include "launcher/starter/run.hpp"

namespace sprout::starter {

int open_installer(const std::string& file, const Words& arguments) {
  const Bytes bundle = InstallerFile(file).read(kProgramsPart);
  const launcher::setup::Scratch scratch;
  // Not synced, as they are of no use after a power cut and the window waits for them.
  for (const auto& [name, bytes] : decode_bundle(bundle)) {
    os::File(join(scratch.folder(), name), os::Open::create, 0755).write_at(0, bytes);
  }
  if (arguments.empty()) {
    if (const auto ending = run_window(scratch.folder(), {"--installer", file})) return ending->code;
  }
  Words words = {"setup", file};
  words.insert(words.end(), arguments.begin(), arguments.end());
  return run_on_terminal(scratch.folder(), words);
}

}  // namespace sprout::starter
