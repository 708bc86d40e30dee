#include "tests/faults/seam/seam.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <climits>
#include <csignal>
#include <cstdlib>
#include <map>
#include <mutex>
#include <thread>

// Its own calls are made by number, or are ones that calls.cpp does not wrap.
namespace seam {
namespace {

constexpr size_t kPage = 4096;

struct Mapped {
  Record file;
  std::string seen;
};

struct State {
  std::string root;
  long log = -1;
  Plan* plan = nullptr;
  std::mutex mutex;
  std::map<const char*, Mapped> mappings;
};

State* attach() {
  auto* made = new State;  // never freed, as calls come until the very end
  const char* root = std::getenv("SEAM_ROOT");
  const char* log = std::getenv("SEAM_LOG");
  if (root == nullptr || log == nullptr) std::abort();
  made->root = root;
  made->log = ::syscall(SYS_openat, AT_FDCWD, log, O_RDWR | O_APPEND | O_CLOEXEC);
  const long address = ::syscall(SYS_mmap, 0L, sizeof(Plan), PROT_READ | PROT_WRITE, MAP_SHARED, made->log, 0L);
  if (address == -1) std::abort();
  made->plan = reinterpret_cast<Plan*>(address);
  if (made->plan->command == 0) made->plan->command = ::getpid();
  return made;
}

State& state() {
  static State* const only = attach();
  return *only;
}

void append(Record head, std::string_view text, std::string_view data) {
  head.text_size = static_cast<uint32_t>(text.size());
  head.data_size = static_cast<uint32_t>(data.size());
  const auto part = [](const void* bytes, size_t size) { return iovec{const_cast<void*>(bytes), size}; };
  const std::array parts = {part(&head, sizeof head), part(text.data(), text.size()), part(data.data(), data.size())};
  if (::syscall(SYS_writev, state().log, parts.data(), parts.size()) < 0) std::abort();
  ++state().plan->records;
}

Record describe(Op op, int fd, const char* path) {
  const int code = errno;
  struct statx status {};
  ::statx(fd, path, AT_EMPTY_PATH | AT_SYMLINK_NOFOLLOW, STATX_BASIC_STATS, &status);
  errno = code;
  return {.op = op,
          .mode = status.stx_mode,
          .id = status.stx_ino,
          .modified = status.stx_mtime.tv_sec * 1'000'000'000 + status.stx_mtime.tv_nsec};
}

void record_stores() {
  for (auto& [pages, mapped] : state().mappings) {
    for (size_t at = 0; at < mapped.seen.size(); at += kPage) {
      const std::string_view page(pages + at, std::min(kPage, mapped.seen.size() - at));
      if (mapped.seen.compare(at, page.size(), page) == 0) continue;
      mapped.seen.replace(at, page.size(), page);
      Record head = mapped.file;
      head.number += at;
      append(head, {}, std::string_view(mapped.seen).substr(at, page.size()));
    }
  }
}

void lock() {
  state().mutex.lock();
  while (::syscall(SYS_flock, state().log, LOCK_EX) != 0) {
  }
  record_stores();
}

void kill_command() {
  if (const int64_t command = state().plan->command; command > 0) ::kill(static_cast<pid_t>(command), SIGKILL);
}

void kill_later() {
  std::thread([] {
    ::usleep(state().plan->kill_delay_us);
    lock();  // so that the log misses nothing
    if (state().plan->lasting != 0) kill_command();
    ::raise(SIGKILL);
  }).detach();
}

}  // namespace

std::string watched(const char* path) {
  const std::string_view name = path;
  const std::string& root = state().root;
  return std::string(name.starts_with(root) && (name.size() == root.size() || name[root.size()] == '/') ? name : "");
}

std::string watched(int fd) {
  const int code = errno;
  std::array<char, PATH_MAX> path{};
  ::syscall(SYS_readlinkat, AT_FDCWD, ("/proc/self/fd/" + std::to_string(fd)).c_str(), path.data(), path.size() - 1);
  errno = code;
  return watched(path.data());
}

void uncache(int fd, const std::string& path) {
  struct stat status {};
  ::syscall(SYS_fstat, fd, &status);
  const std::string kept = std::string(std::getenv("SEAM_UNCACHED")) + '/' + std::to_string(status.st_ino);
  const long from = ::syscall(SYS_openat, AT_FDCWD, kept.c_str(), O_RDONLY);
  if (from < 0) return;
  const long to = ::syscall(SYS_openat, AT_FDCWD, path.c_str(), O_WRONLY);
  ::syscall(SYS_sendfile, to, from, nullptr, status.st_size);
  ::syscall(SYS_close, to);
  ::syscall(SYS_close, from);
  ::syscall(SYS_unlinkat, AT_FDCWD, kept.c_str(), 0);
}

Call::Call(const char* name, uint32_t traits, const std::string& path) {
  lock();
  Plan& plan = *state().plan;
  const bool counts = (traits & plan.traits) != 0;
  plan.counted += counts ? 1 : 0;
  const bool first = counts && plan.counted == plan.at;
  if (first || (counts && plan.lasting != 0 && plan.counted > plan.at)) harm_ = plan.harm;
  if (first || (counts && plan.at == 0)) append({.op = first ? Op::harmed : Op::call, .mode = traits}, path, name);
  // A disk that has taken half of a write is full.
  if (harm_ == Harm::short_write && !first) harm_ = Harm::error;
  if (harm_ == Harm::kill_command) kill_command();
  if (harm_ == Harm::kill_caller && first) kill_later();
}

Call::~Call() {
  ::syscall(SYS_flock, state().log, LOCK_UN);
  state().mutex.unlock();
}

bool Call::fails() const {
  if (harm_ == Harm::error) errno = state().plan->error;
  return harm_ == Harm::error;
}

void record(Op op, int fd, uint64_t number, std::string_view data) {
  Record head = describe(op, fd, "");
  head.number = number;
  append(head, {}, data);
}

void record(Op op, const std::string& path, std::string_view data) {
  append(describe(op, AT_FDCWD, path.c_str()), path, data);
}

void watch_mapping(int fd, const char* pages, size_t size, uint64_t offset) {
  Record file = describe(Op::write, fd, "");
  file.number = offset;
  state().mappings[pages] = {file, std::string(pages, size)};
}

void forget_mapping(const void* pages) { state().mappings.erase(static_cast<const char*>(pages)); }

bool is_watched_mapping(const void* pages) {
  const std::lock_guard guard(state().mutex);
  return state().mappings.contains(static_cast<const char*>(pages));
}

uint64_t begin_sync() {
  uint64_t records = 0;
  {
    const Call call("", 0, "");
    records = state().plan->records;
  }
  if (state().plan->sync_time_us != 0) ::usleep(state().plan->sync_time_us);
  return records;
}

}  // namespace seam
