#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace sprout::os {

// "linux" or "windows", as sprout.toml spells them.
std::string_view platform();
// The file name of a program on this platform.
std::string program_name(std::string_view stem);
std::string own_path();
std::optional<std::string> environment(const std::string& name);
// The command line in UTF-8, without the program's name. Also makes the standard streams carry UTF-8 and raw bytes.
std::vector<std::string> start_program(int argc, char** argv);
bool stderr_is_terminal();
bool stdin_is_terminal();

// Calls `handler` on a thread of its own at each Ctrl-C or request to end. Call it before any other thread starts.
void on_interrupt(std::function<void()> handler);

inline constexpr size_t kMaxInput = 4096;  // what any pipe holds

struct Command {
  std::vector<std::string> arguments;              // the first is the program's path
  std::map<std::string, std::string> environment;  // added to this process's own
  std::string folder;                              // where it starts; empty for the current one
  bool may_elevate = false;  // if Windows says that it needs an administrator, ask; it then gets no added environment
  std::string_view input;    // if not empty, all of its standard input; at most kMaxInput bytes
};

struct Ending {
  int code = 0;              // what a shell would report
  std::string crash;         // how it died, or the program that it wraps
  bool interrupted = false;  // by Ctrl-C
};

enum class Output { shared, piped, hidden };  // hidden: errors too, and on Windows there is no console

// A child that shares the standard streams, and is ended if the thread that started it dies.
class Process {
 public:
  explicit Process(const Command& command, Output output = Output::shared);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  // Reads piped standard output until `out` is full or the child ends, even if its own children still hold the pipe.
  // Returns the count. No other copy is made.
  size_t read_output(std::span<char> out) const;
  Ending wait();
  // Asks it to end. Thread-safe.
  void terminate() const;
  // Ends it at once. Thread-safe.
  void kill() const;

 private:
  intptr_t id_ = 0;
  intptr_t handle_ = -1;
  intptr_t output_ = -1;
  bool ended_ = false;
};

using IsRunning = std::function<bool()>;
// Starts a program that outlives this one and inherits no handle, stream or terminal from it.
IsRunning start_detached(const Command& command);

}  // namespace sprout::os
