#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <memory>

#include "core/detached.hpp"
#include "core/os/errno_posix.hpp"
#include "core/os/file.hpp"
#include "core/os/process.hpp"

namespace sprout::os {
namespace {

enum class Lifetime { tied, detached };

std::vector<char*> pointers(std::vector<std::string>& strings) {
  std::vector<char*> result;
  result.reserve(strings.size() + 1);
  for (std::string& string : strings) result.push_back(string.data());
  result.push_back(nullptr);
  return result;
}

std::vector<std::string> environment_with(const std::map<std::string, std::string>& added) {
  std::vector<std::string> result;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    if (!added.contains(std::string(*entry, std::strcspn(*entry, "=")))) result.emplace_back(*entry);
  }
  for (const auto& [name, value] : added) result.push_back(fmt::format("{}={}", name, value));
  return result;
}

// Runs between fork and exec, so it makes only system calls.
void prepare_child(Lifetime lifetime, int report) {
  sigset_t none;
  sigemptyset(&none);
  ::sigprocmask(SIG_SETMASK, &none, nullptr);
  ::signal(SIGPIPE, SIG_DFL);
  if (lifetime == Lifetime::tied) {
    ::prctl(PR_SET_PDEATHSIG, SIGKILL);
    return;
  }
  ::setsid();
  if (const int negated = -::fork(); negated < 0) ::_exit(::write(report, &negated, sizeof negated) < 0 ? 126 : 0);
  const int null = ::open("/dev/null", O_RDWR);
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) ::dup2(null, stream);
  ::close_range(STDERR_FILENO + 1, ~0U, CLOSE_RANGE_CLOEXEC);
}

// The reading end of a pipe that holds the command's input, or -1 if it has none.
int pipe_input(const Command& command) {
  if (command.input.empty()) return -1;
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) fail_errno("start", command.arguments.at(0));
  retry_interrupted([&] { return ::write(ends[1], command.input.data(), std::min(command.input.size(), kMaxInput)); });
  ::close(ends[1]);
  return ends[0];
}

pid_t spawn(const Command& command, Lifetime lifetime, int output = -1, int errors = -1) {
  std::vector<std::string> arguments = command.arguments;
  std::vector<std::string> variables = environment_with(command.environment);
  const std::vector<char*> argv = pointers(arguments);
  const std::vector<char*> envp = pointers(variables);
  const int input = pipe_input(command);
  std::array<int, 2> report{};  // carries the errno of a failed exec, and a detached process's id, negated
  if (::pipe2(report.data(), O_CLOEXEC) != 0) fail_errno("start", arguments.at(0));
  const pid_t child = ::fork();
  if (child == 0) {
    prepare_child(lifetime, report[1]);
    if (input >= 0) ::dup2(input, STDIN_FILENO);
    if (output >= 0) ::dup2(output, STDOUT_FILENO);
    if (errors >= 0) ::dup2(errors, STDERR_FILENO);
    if (command.folder.empty() || ::chdir(command.folder.c_str()) == 0) ::execve(argv[0], argv.data(), envp.data());
    const int code = errno;
    ::_exit(::write(report[1], &code, sizeof code) < 0 ? 126 : 127);
  }
  int code = child < 0 ? errno : 0;
  if (input >= 0) ::close(input);
  ::close(report[1]);
  pid_t started = child;
  for (int word = 0; retry_interrupted([&] { return ::read(report[0], &word, sizeof word); }) > 0;) {
    (word < 0 ? started : code) = std::abs(word);
  }
  ::close(report[0]);
  if (child > 0 && (code != 0 || lifetime == Lifetime::detached)) ::waitpid(child, nullptr, 0);
  errno = code;
  if (code != 0) fail_errno("start", arguments.at(0));
  return started;
}

}  // namespace

std::string_view platform() { return "linux"; }
std::string program_name(std::string_view stem) { return std::string(stem); }
std::string own_path() { return read_link("/proc/self/exe"); }

std::optional<std::string> environment(const std::string& name) {
  const char* value = std::getenv(name.c_str());
  return value != nullptr ? std::optional<std::string>(value) : std::nullopt;
}

std::vector<std::string> start_program(int argc, char** argv) {
  ::signal(SIGPIPE, SIG_IGN);
  return {argv + 1, argv + argc};
}

bool stderr_is_terminal() { return ::isatty(STDERR_FILENO) != 0; }
bool stdin_is_terminal() { return ::isatty(STDIN_FILENO) != 0; }

void on_interrupt(std::function<void()> handler) {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) sigaddset(&signals, number);
  ::pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  run_detached([signals, handler = std::move(handler)] {
    int number = 0;
    while (::sigwait(&signals, &number) == 0) handler();
  });
}

Process::Process(const Command& command, Output output) {
  std::array<int, 2> ends{-1, -1};
  if (output == Output::piped && ::pipe2(ends.data(), O_CLOEXEC) != 0) fail_errno("start", command.arguments.at(0));
  if (output == Output::hidden) ends[1] = ::open("/dev/null", O_WRONLY | O_CLOEXEC);
  try {
    id_ = spawn(command, Lifetime::tied, ends[1], output == Output::hidden ? ends[1] : -1);
  } catch (const Error&) {
    for (const int end : ends) ::close(end);
    throw;
  }
  ::close(ends[1]);
  output_ = ends[0];
  handle_ = ::syscall(SYS_pidfd_open, id_, 0);
}

Process::~Process() {
  if (!ended_) {
    ::kill(static_cast<pid_t>(id_), SIGKILL);
    ::waitpid(static_cast<pid_t>(id_), nullptr, 0);
  }
  ::close(static_cast<int>(handle_));
  ::close(static_cast<int>(output_));
}

size_t Process::read_output(std::span<char> out) const {
  // The child comes first, so that what it wrote before ending is always seen.
  std::array<pollfd, 2> watched{{{static_cast<int>(handle_), POLLIN, 0}, {static_cast<int>(output_), POLLIN, 0}}};
  size_t count = 0;
  while (count < out.size()) {
    retry_interrupted([&] { return ::poll(watched.data(), watched.size(), -1); });
    const ssize_t got = watched[1].revents == 0 ? 0 : ::read(watched[1].fd, &out[count], out.size() - count);
    if (got <= 0) break;
    count += static_cast<size_t>(got);
  }
  return count;
}

Ending Process::wait() {
  int status = 0;
  if (retry_interrupted([&] { return ::waitpid(static_cast<pid_t>(id_), &status, 0); }) < 0) {
    fail_errno("wait for", "the child process");
  }
  ended_ = true;
  const int code = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
  // A wrapper script passes its program's crash on as such a code.
  const bool wrapped_crash = std::ranges::count(std::array{SIGSEGV, SIGABRT, SIGBUS, SIGFPE, SIGILL}, code - 128) > 0;
  return {.code = code,
          .crash = WIFEXITED(status) && !wrapped_crash ? "" : ::strsignal(code - 128),
          .interrupted = code == 128 + SIGINT};
}

// By pidfd, since the number may belong to another process once wait() has returned.
void Process::terminate() const { ::syscall(SYS_pidfd_send_signal, handle_, SIGTERM, nullptr, 0); }
void Process::kill() const { ::syscall(SYS_pidfd_send_signal, handle_, SIGKILL, nullptr, 0); }

IsRunning start_detached(const Command& command) {
  const auto handle = static_cast<int>(::syscall(SYS_pidfd_open, spawn(command, Lifetime::detached), 0));
  return [handle, closer = std::shared_ptr<void>(nullptr, [handle](void*) { ::close(handle); })] {
    pollfd ended{handle, POLLIN, 0};
    return handle >= 0 && ::poll(&ended, 1, 0) == 0;
  };
}

}  // namespace sprout::os
