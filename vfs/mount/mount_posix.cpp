#include "vfs/mount/mount.hpp"

#include <pthread.h>
#include <unistd.h>

#include <atomic>

#include "core/path.hpp"
#include "vfs/mount/mountpoint_posix.hpp"
#include "vfs/mount/operations_posix.hpp"
#include "vfs/mount/problem.hpp"
#include "vfs/mount/workers_posix.hpp"

namespace sprout::vfs {
namespace {

constexpr std::string_view kPlainRemedy = "install this game with 'sprout install --plain', or its installer's --plain";

// A forked child that waits for the mount in exec must not hold the device: were the launcher then killed, the child
// would keep the mount alive, and wait for it for ever.
std::atomic<int> device_to_close = -1;

void close_in_children(int device) {
  [[maybe_unused]] static const int registered =
      ::pthread_atfork(nullptr, nullptr, [] { ::close(device_to_close.exchange(-1)); });
  device_to_close = device;
}

void end_session(fuse_session* session) {
  int device = fuse_session_fd(session);
  device_to_close.compare_exchange_strong(device, -1);
  fuse_session_unmount(session);
  fuse_session_destroy(session);
}

using Connection = std::unique_ptr<fuse_session, decltype(&end_session)>;

Connection connect(Served& served, const std::string& mountpoint) {
  if (const std::string problem = mount_problem(); !problem.empty())
    fail(Fault::io, "{}, or {}", problem, kPlainRemedy);
  fuse_args arguments{};
  fuse_opt_add_arg(&arguments, "sprout");
  fuse_opt_add_arg(&arguments, "-ofsname=sprout,subtype=sprout,default_permissions,noatime");
  Connection session(fuse_session_new(&arguments, &operations(), sizeof(fuse_lowlevel_ops), &served), &end_session);
  fuse_opt_free_args(&arguments);
  if (!session || fuse_session_mount(session.get(), mountpoint.c_str()) != 0) {
    fail(Fault::io, "FUSE refused to mount {}; check that the fuse3 package is installed, or {}", mountpoint,
         kPlainRemedy);
  }
  close_in_children(fuse_session_fd(session.get()));
  served.session = session.get();
  return session;
}

// The mount would wait for itself.
const MountOptions& checked(const MountOptions& options, const std::string& mountpoint) {
  for (const std::string& path : {options.player_folder, options.state_file}) {
    if (!path.empty() && is_within(os::absolute(path), mountpoint)) {
      fail(Fault::invalid, "mounting on {} would cover {}; choose an empty folder", mountpoint, path);
    }
  }
  return options;
}

}  // namespace

class Mount::Session {
 public:
  Session(const Content& content, const MountOptions& options)
      : mountpoint_(options.mountpoint),
        served_(content, checked(options, mountpoint_.path())),
        connection_(connect(served_, mountpoint_.path())),
        workers_(connection_.get()) {
    if (served_.eager && !options.steps_file.empty()) served_.warm_up.start(content, served_.steps, folder());
  }
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session() { served_.warm_up.stop(); }

  const std::string& folder() const { return mountpoint_.path(); }
  void wait() { workers_.wait(served_.cancel.get_token()); }
  void cancel() { served_.cancel.request_stop(); }

 private:
  Mountpoint mountpoint_;
  Served served_;
  Connection connection_;
  Workers workers_;
};

Mount::Mount(const Content& content, const MountOptions& options)
    : session_(std::make_unique<Session>(content, options)) {}

Mount::~Mount() { cancel(); }
std::string Mount::folder() const { return session_->folder(); }
void Mount::wait() { session_->wait(); }
void Mount::cancel() { session_->cancel(); }

}  // namespace sprout::vfs
