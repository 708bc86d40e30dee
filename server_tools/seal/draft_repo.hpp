#pragma once

#include <map>
#include <mutex>

#include "core/os/file.hpp"
#include "server_tools/repo/repo.hpp"

namespace sprout::ops {

// A repo as it would be after some writes. They go to a file with no name, so nothing of them outlives this.
class DraftRepo final : public Repo {
 public:
  explicit DraftRepo(Repo& real) : real_(real), file_(os::File::temporary(real.scratch_folder())) {}

  std::optional<Bytes> read(const std::string& object) const override;
  Bytes read_range(const std::string& object, Range range) const override;
  std::vector<std::string> list(const std::string& folder) const override;
  std::vector<StoredObject> inventory(const std::string& folder) const override;
  std::optional<uint64_t> size_of(const std::string& object) const override;
  bool write_once(const std::string& object, ByteView bytes) override;
  bool swap(const std::string& object, const std::optional<Bytes>& expected, ByteView bytes) override;
  void claim(const ObjectNames& objects) override;
  void remove(const std::string& object) override;
  ChunkCache* cache() const override { return real_.cache(); }
  const std::string& address() const override { return real_.address(); }
  std::optional<std::string> folder() const override { return real_.folder(); }
  std::string scratch_folder() override { return real_.scratch_folder(); }

  bool is_drafted(const std::string& object) const { return place_of(object).has_value(); }
  // What was written since the last call.
  ObjectNames take_written();

 private:
  std::optional<Range> place_of(const std::string& object) const;
  std::vector<StoredObject> drafted_below(const std::string& folder) const;
  void put(const std::string& object, ByteView bytes);

  Repo& real_;
  os::File file_;
  mutable std::mutex mutex_;
  uint64_t end_ = 0;
  std::map<std::string, Range> places_;
  ObjectNames written_;
};

}  // namespace sprout::ops
