#include <algorithm>
#include <array>

#include "core/error.hpp"
#include "core/os/command_windows.hpp"
#include "core/os/path_syntax.hpp"
#include "core/os/process.hpp"
#include "core/os/system_windows.hpp"
#include "core/path.hpp"

// After windows.h, which it needs.
#include <shellapi.h>

namespace sprout::os {
namespace {

constexpr DWORD kTerminated = 0xC000013A;  // as by Ctrl-C
constexpr DWORD kElevationRequired = 740;  // MinGW's headers lack it

constexpr std::array<std::pair<DWORD, std::string_view>, 17> kCrashes{{
    {0x40000015, "fatal exit"},
    {0x80000003, "breakpoint"},
    {0xC0000005, "access violation"},
    {0xC0000006, "a mapped file could not be read"},
    {0xC0000017, "out of memory"},
    {0xC000001D, "illegal instruction"},
    {0xC000007B, "a DLL is damaged, or 32-bit and 64-bit files are mixed"},
    {0xC0000094, "division by zero"},
    {0xC00000FD, "stack overflow"},
    {0xC0000135, "a DLL that it needs is missing"},
    {0xC0000139, "a DLL lacks a function that it needs"},
    {kTerminated, "interrupted"},
    {0xC0000142, "a DLL failed to start"},
    {0xC0000374, "heap corruption"},
    {0xC0000409, "aborted, or a stack buffer overrun"},
    {0xE0434352, "unhandled .NET exception"},
    {0xE06D7363, "unhandled C++ exception"},
}};

std::string crash_of(DWORD code) {
  const auto* known = std::ranges::find(kCrashes, code, [](const auto& crash) { return crash.first; });
  if (known != kCrashes.end()) return fmt::format("{}, 0x{:08X}", known->second, code);
  return code >> 28 == 0xC ? fmt::format("exception 0x{:08X}", code) : "";
}

// NOLINTNEXTLINE(performance-no-int-to-ptr): a handle is a number
HANDLE to_handle(intptr_t number) { return reinterpret_cast<HANDLE>(number); }

// Many programs stumble over "\\?\", and a current folder cannot be long, so the short form is used where one exists.
std::wstring path_for_child(const std::string& path) {
  const std::wstring native = native_path(path);
  std::wstring plain = without_prefix(native);
  if (plain.size() < MAX_PATH - 2) return plain;
  plain = without_prefix(
      fetch_text([&](wchar_t* out, DWORD size) { return ::GetShortPathNameW(native.c_str(), out, size); }));
  return !plain.empty() && plain.size() < MAX_PATH - 2 ? plain : native;
}

// Hands a child the standard streams, and no other handle that happens to be inheritable.
class Startup {
 public:
  void share_streams(HANDLE input, HANDLE output) {
    info_.StartupInfo.dwFlags = STARTF_USESTDHANDLES;
    info_.StartupInfo.hStdInput = share(input);
    info_.StartupInfo.hStdOutput = share(output);
    info_.StartupInfo.hStdError = share(::GetStdHandle(STD_ERROR_HANDLE));
    if (shared_.empty()) return;
    SIZE_T size = 0;
    ::InitializeProcThreadAttributeList(nullptr, 1, 0, &size);
    attributes_.resize(size);
    info_.lpAttributeList = reinterpret_cast<LPPROC_THREAD_ATTRIBUTE_LIST>(attributes_.data());
    static_assert(sizeof(Handle) == sizeof(HANDLE));
    if (!::InitializeProcThreadAttributeList(info_.lpAttributeList, 1, 0, &size) ||
        !::UpdateProcThreadAttribute(info_.lpAttributeList, 0, PROC_THREAD_ATTRIBUTE_HANDLE_LIST, shared_.data(),
                                     shared_.size() * sizeof(HANDLE), nullptr, nullptr)) {
      fail_system("share", "the standard streams");
    }
  }

  bool inherits() const { return !shared_.empty(); }
  STARTUPINFOW* get() { return &info_.StartupInfo; }

 private:
  HANDLE share(HANDLE stream) {
    HANDLE self = ::GetCurrentProcess();
    HANDLE copy = nullptr;
    if (stream == INVALID_HANDLE_VALUE) return nullptr;
    if (::DuplicateHandle(self, stream, self, &copy, 0, TRUE, DUPLICATE_SAME_ACCESS)) shared_.emplace_back(copy);
    return copy;
  }

  STARTUPINFOEXW info_{.StartupInfo = {.cb = sizeof(STARTUPINFOEXW)}};
  std::vector<Handle> shared_;
  std::vector<char> attributes_;
};

struct Child {
  Handle process;
  Handle thread;
};

// Empty on failure.
Child spawn(const Command& command, Startup& startup, DWORD flags) {
  std::vector<std::string> arguments = command.arguments;
  std::string& name = arguments.at(0);
  const std::wstring program = path_for_child(root_size(name) > 0 ? name : join(command.folder, name));
  name = narrow(program);
  std::wstring line = command_line(arguments);
  std::wstring variables = environment_block(command.environment);
  const std::wstring folder = path_for_child(command.folder.empty() ? "." : command.folder);
  flags |= CREATE_UNICODE_ENVIRONMENT | CREATE_DEFAULT_ERROR_MODE | EXTENDED_STARTUPINFO_PRESENT;
  PROCESS_INFORMATION child{};
  ::CreateProcessW(program.c_str(), line.data(), nullptr, nullptr, startup.inherits(), flags, variables.data(),
                   folder.c_str(), startup.get(), &child);
  return {Handle(child.hProcess), Handle(child.hThread)};
}

// Shows the system's consent prompt. Empty on failure.
Handle spawn_elevated(const Command& command) {
  const std::wstring program = path_for_child(command.arguments[0]);
  const std::wstring line = command_line({command.arguments.begin() + 1, command.arguments.end()});
  const std::wstring folder = path_for_child(command.folder);
  SHELLEXECUTEINFOW request{.cbSize = sizeof request,
                            .fMask = SEE_MASK_NOCLOSEPROCESS | SEE_MASK_NOASYNC | SEE_MASK_FLAG_NO_UI,
                            .lpVerb = L"runas",
                            .lpFile = program.c_str(),
                            .lpParameters = line.c_str(),
                            .lpDirectory = folder.c_str(),
                            .nShow = SW_SHOWNORMAL};
  return Handle(::ShellExecuteExW(&request) ? request.hProcess : nullptr);
}

struct Pipe {
  Handle reading;
  Handle writing;
};

Pipe make_pipe() {
  HANDLE reading = nullptr;
  HANDLE writing = nullptr;
  if (!::CreatePipe(&reading, &writing, owner_only(), 1 << 16)) fail_system("create", "a pipe");
  return {Handle(reading), Handle(writing)};
}

// The reading end of a pipe that holds the command's input, if it has any.
Handle pipe_input(const Command& command) {
  if (command.input.empty()) return {};
  Pipe pipe = make_pipe();
  DWORD size = static_cast<DWORD>(std::min(command.input.size(), kMaxInput));
  if (!::WriteFile(pipe.writing.get(), command.input.data(), size, &size, nullptr)) fail_system("fill", "a pipe");
  return std::move(pipe.reading);
}

// Its members end when this process does, since that closes its handle. Their own children are left out of it: a
// browser that a game opened is not the launcher's to end.
HANDLE tying_job() {
  static const Handle job = [] {
    Handle made(::CreateJobObjectW(nullptr, nullptr));
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits{};
    limits.BasicLimitInformation.LimitFlags =
        JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | JOB_OBJECT_LIMIT_SILENT_BREAKAWAY_OK | JOB_OBJECT_LIMIT_BREAKAWAY_OK;
    if (!made || !::SetInformationJobObject(made.get(), JobObjectExtendedLimitInformation, &limits, sizeof limits)) {
      fail_system("create", "a job object");
    }
    return made;
  }();
  return job.get();
}

struct Closing {
  DWORD process;
  bool asked = false;
};

BOOL CALLBACK ask_to_close(HWND window, LPARAM context) {
  auto& closing = *reinterpret_cast<Closing*>(context);  // NOLINT(performance-no-int-to-ptr)
  DWORD owner = 0;
  ::GetWindowThreadProcessId(window, &owner);
  if (owner == closing.process && ::IsWindowVisible(window) && ::PostMessageW(window, WM_CLOSE, 0, 0)) {
    closing.asked = true;
  }
  return TRUE;
}

}  // namespace

Process::Process(const Command& command, Output output) {
  HANDLE job = tying_job();
  Startup startup;
  Pipe pipe = output == Output::piped ? make_pipe() : Pipe();
  const Handle input = pipe_input(command);
  if (output != Output::hidden) {
    startup.share_streams(input ? input.get() : ::GetStdHandle(STD_INPUT_HANDLE),
                          pipe.writing ? pipe.writing.get() : ::GetStdHandle(STD_OUTPUT_HANDLE));
  }
  Child child = spawn(command, startup, CREATE_SUSPENDED | (output == Output::hidden ? CREATE_NO_WINDOW : 0));
  if (!child.process && command.may_elevate && ::GetLastError() == kElevationRequired) {
    child.process = spawn_elevated(command);
  }
  if (!child.process) fail_system("start", command.arguments[0]);
  // A sandbox's own job may forbid this one; the child then runs untied.
  ::AssignProcessToJobObject(job, child.process.get());
  if (child.thread) ::ResumeThread(child.thread.get());
  id_ = ::GetProcessId(child.process.get());
  handle_ = reinterpret_cast<intptr_t>(child.process.release());
  output_ = reinterpret_cast<intptr_t>(pipe.reading.release());
}

Process::~Process() {
  const Handle output(to_handle(output_));
  const Handle process(to_handle(handle_));
  if (!ended_ && ::TerminateProcess(process.get(), kTerminated)) ::WaitForSingleObject(process.get(), INFINITE);
}

// An anonymous pipe cannot be waited for, so it is looked at while waiting for the child.
size_t Process::read_output(std::span<char> out) const {
  size_t count = 0;
  for (bool ended = false; count < out.size();) {
    DWORD size = 0;
    if (!::PeekNamedPipe(to_handle(output_), nullptr, 0, nullptr, &size, nullptr) || (size == 0 && ended)) break;
    if (size == 0) {
      ended = ::WaitForSingleObject(to_handle(handle_), 100) != WAIT_TIMEOUT;
    } else if (!::ReadFile(to_handle(output_), &out[count], static_cast<DWORD>(out.size() - count), &size, nullptr)) {
      break;
    }
    count += size;
  }
  return count;
}

Ending Process::wait() {
  DWORD code = 0;
  if (::WaitForSingleObject(to_handle(handle_), INFINITE) != WAIT_OBJECT_0 ||
      !::GetExitCodeProcess(to_handle(handle_), &code)) {
    fail_system("wait for", "the child process");
  }
  ended_ = true;
  return {.code = static_cast<int>(code), .crash = crash_of(code), .interrupted = code == kTerminated};
}

// Only a program with a window can be asked.
void Process::terminate() const {
  Closing closing{.process = static_cast<DWORD>(id_)};
  ::EnumWindows(&ask_to_close, reinterpret_cast<LPARAM>(&closing));
  if (!closing.asked) ::TerminateProcess(to_handle(handle_), kTerminated);
}

void Process::kill() const { ::TerminateProcess(to_handle(handle_), kTerminated); }

IsRunning start_detached(const Command& command) {
  constexpr DWORD kDetached = DETACHED_PROCESS | CREATE_NEW_PROCESS_GROUP;
  Startup startup;
  // The job that this process is in may not let it leave.
  std::shared_ptr<void> process = spawn(command, startup, kDetached | CREATE_BREAKAWAY_FROM_JOB).process;
  if (!process) process = spawn(command, startup, kDetached).process;
  if (!process) fail_system("start", command.arguments[0]);
  return [process] { return ::WaitForSingleObject(process.get(), 0) == WAIT_TIMEOUT; };
}

}  // namespace sprout::os
