#include "core/os/file.hpp"
#include "core/units.hpp"
#include "launcher/commands/commands.hpp"
#include "launcher/commands/resumable.hpp"
#include "launcher/session.hpp"

namespace sprout::launcher {
namespace {

struct Arguments {
  std::string folder;
  std::string out;
};

cli::Result export_release(const Arguments& arguments) {
  const std::string out = os::absolute(arguments.out);
  if (!is_utf8(out)) fail(Fault::invalid, "the name of {} is not UTF-8; choose another folder", out);
  const Json done = resumable([&] {
    return Session(find_install(arguments.folder), terminal()).run({{"job", "export"}, {"out", out}});
  });
  return {done, fmt::format("Exported {} {} to {} ({}).", done.at("name").get<std::string>(),
                            done.at("version").get<std::string>(), out, format_size(done.at("size").get<uint64_t>()))};
}

}  // namespace

void add_export(cli::Program& program) {
  program.add<Arguments>(
      "export", "Write the whole release as plain files, downloading what is missing",
      [](cli::Command& command, Arguments& arguments) {
        declare_folder(command, arguments.folder)
            .text("OUT", arguments.out, "A new or empty folder, or an interrupted export", cli::Need::required)
            .example("sprout export ~/Games/kart kart-files");
      },
      &export_release);
}

}  // namespace sprout::launcher
