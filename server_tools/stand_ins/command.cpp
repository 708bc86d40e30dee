#include "server_tools/stand_ins/command.hpp"

#include <algorithm>
#include <future>
#include <random>

#include "core/config/fields.hpp"
#include "core/crypto/sha256.hpp"
#include "core/files.hpp"
#include "core/os/process.hpp"
#include "core/os/temporary_folder.hpp"
#include "core/path.hpp"
#include "core/printable.hpp"
#include "core/units.hpp"
#include "server_tools/stand_ins/stand_in.hpp"

namespace sprout::ops {
namespace {

constexpr size_t kShownOutput = 300;

bool is_file(const std::string& path) {
  const auto found = os::info_of_target(path);
  return found && found->kind == os::FileKind::file;
}

// A name with a slash is seen from the config's folder, and any other is looked for there and then on the PATH.
std::string find_program(const std::string& name, const std::string& folder) {
  std::vector<std::string> folders = {folder};
  const char separator = os::platform() == "windows" ? ';' : ':';
  const std::string listed = name.find('/') == std::string::npos ? os::environment("PATH").value_or("") : "";
  for (size_t begin = 0, end = 0; begin < listed.size(); begin = end + 1) {
    end = std::min(listed.find(separator, begin), listed.size());
    if (end > begin) folders.push_back(listed.substr(begin, end - begin));
  }
  for (const std::string& each : folders) {
    for (const std::string& spelling : {os::program_name(name), name}) {
      if (const std::string path = seen_from(each, spelling); is_file(path))
        return join(os::absolute(std::string(parent_of(path))), name_of(path));
    }
  }
  fail(Fault::invalid, "the stand-in command {} is neither beside the config nor on the PATH", name);
}

// A private folder for one run's output.
class Scratch {
 public:
  Scratch() {
    do {
      path_ = join(os::temporary_folder(), fmt::format("sprout-{:08x}", std::random_device()()));
    } while (!os::make_folder(path_, 0700));
  }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() {
    try {
      remove_tree(path_);
    } catch (const Error&) {  // a child of the command may still be writing there
    }
  }

  const std::string& path() const { return path_; }

 private:
  std::string path_;
};

// Standard output is not passed on, as it would spoil that of --json. Returns its end.
std::string drain(const os::Process& process) {
  std::string tail;
  std::array<char, 4096> block{};
  while (const size_t count = process.read_output(block)) {
    tail.append(block.data(), count);
    tail.erase(0, tail.size() - std::min(tail.size(), kShownOutput));
  }
  tail.erase(tail.find_last_not_of(" \r\n") + 1);
  std::ranges::replace(tail, '\n', ' ');
  return tail;
}

void run(const os::Command& command, const StandInRule& rule) {
  os::Process process(command, os::Output::piped);
  std::promise<void> ended;
  auto timed_out = std::async(std::launch::async, [&, end = ended.get_future()] {
    const bool late = end.wait_for(rule.time_limit) == std::future_status::timeout;
    if (late) process.kill();
    return late;
  });
  const std::string output = drain(process);
  const os::Ending ending = process.wait();
  ended.set_value();
  const std::string& name = rule.command[0];
  if (timed_out.get()) {
    fail(Fault::invalid, "{} was stopped after {}; raise the stand-in's time_limit if it needs longer", name,
         format_duration(rule.time_limit));
  }
  if (ending.code == 0) return;
  fail(Fault::invalid, "{} {}{}{}", name,
       ending.crash.empty() ? fmt::format("failed with exit code {}", ending.code)
                            : fmt::format("crashed ({})", ending.crash),
       output.empty() ? "" : ": ", printable(output));
}

}  // namespace

Bytes command_stand_in(const StandInRule& rule, const std::string& folder, std::string_view path,
                       const std::string& source) {
  const Scratch scratch;
  // Tools choose the format by the extension.
  const std::string out = join(scratch.path(), name_of(path));
  os::Command command{.arguments = {find_program(rule.command[0], folder)}, .folder = folder};
  for (const std::string& word : std::span(rule.command).subspan(1)) {
    command.arguments.push_back(fill_in(word, path, {{"{in}", source}, {"{out}", out}}));
  }
  run(command, rule);
  Bytes made = is_file(out) ? read_file(out, kMaxStandInInput) : Bytes();
  if (made.empty()) fail(Fault::invalid, "{} wrote nothing to {{out}}", rule.command[0]);
  return made;
}

Bytes command_identity(const StandInRule& rule, const std::string& folder) {
  BinaryWriter identity;
  for (size_t i = 0; i < rule.command.size(); ++i) {
    const std::string& word = rule.command[i];
    identity.counted(word);
    const bool may_be_name = word.size() < 250 && word.find_first_of("*?<>|\"\n") == std::string::npos;
    const std::string file = i == 0 ? find_program(word, folder) : seen_from(folder, word);
    if (i == 0 || (may_be_name && is_file(file))) identity.fixed(sha256(read_file(file, kMaxStandInInput)));
  }
  return identity.take();
}

}  // namespace sprout::ops
