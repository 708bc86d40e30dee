#pragma once

#include "core/format/json.hpp"
#include "ipc/messages.hpp"

namespace sprout::ipc {

// A note that is for the launcher, not the player: a login may help.
inline constexpr const char* kRefusedNote = "refused";

// The jobs and their arguments are listed in downloader/jobs/jobs.hpp.
inline Request job_request(const Json& job) { return {.kind = Request::Kind::job, .text = to_text(job)}; }

}  // namespace sprout::ipc
