#include "launcher/session.hpp"

#include "core/os/file.hpp"
#include "ipc/daemon.hpp"
#include "ipc/job_request.hpp"
#include "launcher/login/token_keeper.hpp"

namespace sprout::launcher {

InstallPaths find_install(const std::string& folder) {
  InstallPaths paths(os::absolute(folder));
  if (!os::info(paths.state()))
    fail(Fault::not_found, "{} is not a Sprout install; make one with 'sprout install'", folder);
  return paths;
}

Session::Session(InstallPaths paths, Audience& audience)
    : paths_(std::move(paths)),
      audience_(audience),
      client_(ipc::client_for(paths_)),
      tokens_(std::make_unique<TokenKeeper>(paths_, audience)) {}

Session::~Session() = default;

Json Session::run(const Json& job, const std::stop_token& cancel) {
  const auto name = job.at("job").get<std::string>();
  const bool needs_server = name == "install" || name == "update";
  const bool downloads =
      needs_server || name == "prepare" || name == "rollback" || name == "repair" || name == "export";
  const auto log_in = [&] { needs_server ? tokens_->log_in_first() : tokens_->try_to_log_in_first(); };
  bool refused = false;
  if (!downloads) return call(job, cancel, refused);
  log_in();
  // An install that has never logged in learns from a refusal that its game may be private.
  const auto gets_tokens = [&] {
    if (!refused || !tokens_->suspect_privacy()) return false;
    log_in();
    return tokens_->has_tokens();
  };
  Json first = job;
  first["may_log_in"] = true;
  Json outcome;
  try {
    outcome = call(first, cancel, refused);
  } catch (const Error&) {
    if (!gets_tokens()) throw;
    return call(job, cancel, refused);
  }
  return gets_tokens() ? call(job, cancel, refused) : outcome;
}

Json Session::call(const Json& job, const std::stop_token& cancel, bool& refused) try {
  const std::shared_ptr<void> at_end(nullptr, [&](void*) { audience_.end_progress(); });
  return Json::parse(client_->call(ipc::job_request(job), {}, cancel, [&](const ipc::Reply& reply) {
    if (reply.kind != ipc::Reply::Kind::note) return audience_.progress(reply.text, reply.done, reply.total);
    if (reply.text != ipc::kRefusedNote) return audience_.note(reply.text);
    refused = true;
  }));
} catch (const Error& error) {
  // A disk that is quite full stops a job before it knows what it needs.
  if (error.fault() != Fault::no_space || std::string_view(error.what()).find("free ") != std::string_view::npos) throw;
  fail(Fault::no_space, "{}; free at least 1 MB and run it again", error.what());
}

void Session::start(const Json& job, std::function<void()> stopped) {
  client_->post(ipc::job_request(job), [this, stopped = std::move(stopped)](const ipc::Reply& reply) {
    const bool failed = reply.kind == ipc::Reply::Kind::failed;
    if (failed && reply.fault == Fault::cancelled) return stopped ? stopped() : void();
    if (failed || reply.kind == ipc::Reply::Kind::note) audience_.note(reply.text);
  });
}

}  // namespace sprout::launcher
