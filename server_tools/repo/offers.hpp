#pragma once

#include "core/format/channel.hpp"
#include "server_tools/repo/repo.hpp"

// A version as a whole: its build for each platform, and its notes.
namespace sprout::ops {

// The empty name, of a build that serves all, and then each platform's.
std::vector<std::string> build_platforms();
bool has_build(const Repo& repo, const std::string& name);
// Whether some install could hold the build `from`, and be offered the build `to`.
bool could_update(const std::string& from, const std::string& to);

// Each build in its newest layout, and a sealed one where there is no open one. Fails if the repo has none.
Offer load_offer(const Repo& repo, const std::string& version);
// Refuses an offer whose build is not the release that a channel signed under that name.
void require_as_signed(const Offer& offer, const std::vector<ReleaseRef>& signed_builds);
// Those that `before` has a build for, and `after` has not.
std::vector<std::string> platforms_left_out(const Offer& before, const Offer& after);

// A file of notes as it is stored: UTF-8 with line feeds.
std::string read_notes_file(const std::string& path);
// Makes them the version's, for the offers that are loaded from now on.
void store_notes(Repo& repo, const std::string& version, const std::string& text);

}  // namespace sprout::ops
