#pragma once

#include <map>

#include "core/format/trace.hpp"
#include "server_tools/publish/publish.hpp"
#include "server_tools/repo/folder_repo.hpp"
#include "tests/support/support.hpp"

namespace sprout::test {

// A build, a key and a repo, in a folder of their own.
class Studio {
 public:
  Studio();

  std::string write(const std::string& path, ByteView bytes) const { return folder.write("build/" + path, bytes); }
  void link(const std::string& path, const std::string& target) const;
  // `budget` is what the game itself gets of boot_budget.
  void configure(const std::string& toml, uint64_t budget = 24'000'000) const;
  void trace(const std::vector<TraceEvent>& events);
  ops::Published publish(const std::string& version = "1") { return publish(version, repo); }
  ops::Published publish(const std::string& version, ops::Repo& to);

  // Each path with a file's bytes, "-> target" for a link, or "/" for a folder; read back through the formats.
  std::map<std::string, Bytes> contents(const ops::StoredRelease& stored) const;
  ops::ReleaseReader open(const ops::Published& published) const;
  Channel live() const;

  TempFolder folder;
  SigningKey key = SigningKey::generate();
  ops::FolderRepo repo{folder / "repo"};
  ops::PublishOptions options{.build = folder / "build", .key_file = folder / "key", .effort = ops::Effort::fast};
  ops::Notices notices;  // of the last publish
};

// Text that compresses, and that has much in common with that of other seeds.
Bytes prose(size_t size, uint64_t seed);

}  // namespace sprout::test
