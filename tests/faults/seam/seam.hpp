#pragma once

#include <cstdint>
#include <string>
#include <string_view>

// A library for LD_PRELOAD that counts, fails and records the file calls of every process below $SEAM_ROOT. They share
// the file $SEAM_LOG: a Plan, and then the records. tests/faults/seam.py is the other side.
namespace seam {

// What a call does, as bits. A plan counts the calls that have one of its bits.
enum Trait : uint32_t { reads = 1, changes = 2, allocates = 4, writes = 8, syncs = 16, receives = 32 };

enum class Harm : uint32_t { none, error, short_write, kill_caller, kill_command, garble };

struct Plan {
  uint64_t at;      // the first counted call to harm, from 1; with 0, each is logged instead
  uint32_t traits;  // of the calls to count
  Harm harm;
  int32_t error;     // the errno of a failed call
  uint32_t lasting;  // whether all later ones fail too, or a kill takes the command too
  uint32_t kill_delay_us;
  uint32_t sync_time_us;
  // The processes write the rest.
  uint64_t counted;
  uint64_t records;
  int64_t command;  // the first process, or -1 once it has ended
};

enum class Op : uint32_t {
  call,
  harmed,
  create,
  rename,
  remove,
  write,
  resize,
  mode,
  sync,
  sync_all,
  failed_sync,
  map,
  evict,
  receive
};

struct Record {
  Op op;
  uint32_t mode = 0;
  uint64_t id = 0;
  uint64_t number = 0;  // an offset or a size; for a sync, how many records there were when it began
  int64_t modified = 0;
  uint32_t text_size = 0;  // a path
  uint32_t data_size = 0;  // bytes, a second path, or a call's name
};

// The path of an open file. Both are empty unless it lies below the root.
std::string watched(int fd);
std::string watched(const char* path);

// One call of the program's. No other process or thread makes one while this lives.
class Call {
 public:
  Call(const char* name, uint32_t traits, const std::string& path);
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;
  ~Call();

  // Whether it must fail; if so, errno is set.
  bool fails() const;
  Harm harm() const { return harm_; }

 private:
  Harm harm_ = Harm::none;
};

// Only while a Call lives. The first two add the file's identity, mode and time.
void record(Op op, int fd, uint64_t number = 0, std::string_view data = {});
void record(Op op, const std::string& path, std::string_view data = {});
// Stores into a mapped file make no call, so its pages are compared at each one.
void watch_mapping(int fd, const char* pages, size_t size, uint64_t offset);
void forget_mapping(const void* pages);
bool is_watched_mapping(const void* pages);

// Takes out of a file the bytes that an earlier run failed to sync, as dropping it from the cache would.
void uncache(int fd, const std::string& path);

// Takes as long as the plan's disk does. Returns the count of records at its start.
uint64_t begin_sync();

}  // namespace seam
