#include "core/files.hpp"
#include "core/os/file.hpp"
#include "launcher/commands/commands.hpp"
#include "launcher/commands/terminal.hpp"
#include "launcher/support/report.hpp"

namespace sprout::launcher {
namespace {

constexpr const char* kMark = "sprout_support_file";  // the key of its format's number

struct Arguments {
  std::string folder;
  std::string out = "sprout-support.json";
};

// Replaces an earlier support file, and nothing else.
void check_replaceable(const std::string& path) {
  const std::optional<os::FileInfo> old = os::info(path);
  if (!old) return;
  const bool readable = old->kind == os::FileKind::file && old->size <= kMaxDocumentSize;
  if (readable && (old->size == 0 || Json::parse(read_file(path), nullptr, false).contains(kMark))) return;
  fail(Fault::invalid, "{} exists and is not a support file; choose another name with --out", path);
}

cli::Result diagnose(const Arguments& arguments) {
  const InstallPaths paths(os::absolute(arguments.folder));
  if (!os::info(paths.own())) {
    fail(Fault::not_found, "{} is not a Sprout install; give the folder that the game is installed in",
         arguments.folder);
  }
  check_replaceable(arguments.out);
  Json report = support_report(paths, terminal());
  report[kMark] = 1;
  const std::string out = os::absolute(arguments.out);
  replace_file(out, to_text(report, 2) + '\n');
  return {{{"file", out}}, fmt::format("Wrote {}. Nothing was uploaded; send it to the game's support.", out)};
}

}  // namespace

void add_diagnose(cli::Program& program) {
  program.add<Arguments>(
      "diagnose", "Write one file for the game's support, with no secrets in it",
      [](cli::Command& command, Arguments& arguments) {
        declare_folder(command, arguments.folder)
            .text("--out", arguments.out, "The file to write")
            .example("sprout diagnose ~/Games/kart --out support.json");
      },
      &diagnose);
}

}  // namespace sprout::launcher
