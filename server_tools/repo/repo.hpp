#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/bytes.hpp"

namespace sprout::ops {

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
  // Returns false, and changes nothing, if the object exists.
  virtual bool write_once(const std::string& object, ByteView bytes) = 0;
  // Replaces the object only if it still holds `expected`, and returns whether it did.
  virtual bool swap(const std::string& object, const std::optional<Bytes>& expected, ByteView bytes) = 0;

  // As the user gave it, for messages.
  virtual const std::string& address() const = 0;
  // The absolute path of a repo that is a folder.
  virtual std::optional<std::string> folder() const = 0;
  // A local folder with room for temporary files.
  virtual std::string scratch_folder() = 0;
};

// Writes nothing: a new repo appears with its first object.
std::unique_ptr<Repo> open_repo(const std::string& address);

}  // namespace sprout::ops
