#pragma once

#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "core/bytes.hpp"

namespace sprout::ops {

class ChunkCache;

// How many requests are worth having under way together, as each mostly waits.
inline constexpr size_t kRequestsAtOnce = 8;

using ObjectNames = std::set<std::string>;

struct StoredObject {
  std::string name;  // from the repo's root
  uint64_t size = 0;
};

// A large object that is written a part at a time, and named once it is whole. Unfinished, it leaves nothing behind.
class Upload {
 public:
  Upload() = default;
  Upload(const Upload&) = delete;
  Upload& operator=(const Upload&) = delete;
  virtual ~Upload() = default;

  virtual void append(ByteView bytes) = 0;
  // All that was appended.
  virtual Bytes read() const = 0;
  // As Repo::write_once.
  virtual bool finish(const std::string& object) = 0;
};

// Where a repo's objects are kept. Each write is atomic, and durable when it returns. Thread-safe.
class Repo {
 public:
  Repo() = default;
  Repo(const Repo&) = delete;
  Repo& operator=(const Repo&) = delete;
  virtual ~Repo() = default;

  // A whole document; empty if there is none.
  virtual std::optional<Bytes> read(const std::string& object) const = 0;
  // Exactly these bytes, or an error.
  virtual Bytes read_range(const std::string& object, Range range) const = 0;
  // The names directly below a folder, sorted.
  virtual std::vector<std::string> list(const std::string& folder) const = 0;
  // Every object at any depth below a folder, in no order.
  virtual std::vector<StoredObject> inventory(const std::string& folder) const = 0;
  // Empty if there is no such object.
  virtual std::optional<uint64_t> size_of(const std::string& object) const = 0;
  // Returns false, and changes nothing, if the object exists.
  virtual bool write_once(const std::string& object, ByteView bytes) = 0;
  // For an object directly below `folder`. Unless a repo has a better way, it gathers in memory for write_once.
  virtual std::unique_ptr<Upload> start_upload(const std::string& folder, size_t expected_size);
  // Replaces the object only if it still holds `expected`, and returns whether it did.
  virtual bool swap(const std::string& object, const std::optional<Bytes>& expected, ByteView bytes) = 0;
  // Keeps gc from removing these objects, and what these layouts need, while this is open. Look whether they exist only
  // afterwards. A repo that wraps another passes it on.
  virtual void claim(const ObjectNames& /*objects*/) {}
  // A missing object is no error.
  virtual void remove(const std::string& object) = 0;
  // What killed writers left half written. Listings show none of it.
  virtual std::vector<StoredObject> leftovers() const { return {}; }

  // Where chunks are kept once read, if reading is dear.
  virtual ChunkCache* cache() const { return nullptr; }
  // As the user gave it, for messages.
  virtual const std::string& address() const = 0;
  // The absolute path of a repo that is a folder.
  virtual std::optional<std::string> folder() const = 0;
  // A local folder with room for temporary files.
  virtual std::string scratch_folder() = 0;
};

// A folder, or s3://bucket/prefix. Writes nothing: a new repo appears with its first object.
std::unique_ptr<Repo> open_repo(const std::string& address);

}  // namespace sprout::ops
