#pragma once

#include "core/format/bundle.hpp"
#include "core/format/programs_ref.hpp"
#include "server_tools/publish/effort.hpp"
#include "server_tools/repo/repo.hpp"

namespace sprout::ops {

// The folder in which Sprout's build gathers one platform's programs for players (cmake/GatherPrograms.cmake).
class PlayerPrograms {
 public:
  // With no folder, the one that was built with this sprout-ops.
  PlayerPrograms(std::string platform, const std::string& folder);

  Bytes starter() const;
  // Of all its files but the starter.
  Bytes bundle(Effort effort) const;

 private:
  std::string file_name(std::string_view program) const;
  Bytes read_program(std::string_view program) const;

  std::string platform_;
  std::string folder_;
};

ProgramsRef store_programs(Repo& repo, ByteView bundle);
// Checked against its hash.
Bytes load_programs(const Repo& repo, const ProgramsRef& ref);

}  // namespace sprout::ops
