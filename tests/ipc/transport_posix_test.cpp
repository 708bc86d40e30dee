#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "ipc/transport.hpp"
#include "tests/support/support.hpp"

namespace sprout::ipc {
namespace {

using namespace std::chrono_literals;

// Leaves the process no free descriptor, or just one.
class Scarcity {
 public:
  explicit Scarcity(rlim_t spare) {
    ::getrlimit(RLIMIT_NOFILE, &before_);
    const int lowest_free = ::dup(STDERR_FILENO);
    ::close(lowest_free);
    const rlimit limit{static_cast<rlim_t>(lowest_free) + spare, before_.rlim_max};
    ::setrlimit(RLIMIT_NOFILE, &limit);
  }
  Scarcity(const Scarcity&) = delete;
  Scarcity& operator=(const Scarcity&) = delete;
  ~Scarcity() { ::setrlimit(RLIMIT_NOFILE, &before_); }

 private:
  rlimit before_{};
};

// Unlike Connection::dial, it does not wait to be accepted.
int queue_at(const std::string& folder) {
  sockaddr_un address{AF_UNIX, {}};
  (folder + "/socket").copy(address.sun_path, sizeof address.sun_path - 1);
  const int client = ::socket(AF_UNIX, SOCK_STREAM, 0);
  EXPECT_EQ(::connect(client, reinterpret_cast<const sockaddr*>(&address), sizeof address), 0);
  return client;
}

class WithSpareDescriptors : public testing::TestWithParam<rlim_t> {};

TEST_P(WithSpareDescriptors, TooFewAListenerRestsAndLaterAdmitsTheClient) {
  const test::TempFolder temp;
  const std::unique_ptr<Listener> listener = Listener::open(temp.path());
  // A sanitizer needs descriptors of its own when it first meets a type, so it meets those of a failure and a wait now.
  EXPECT_THROW(Listener::open(temp / "missing"), Error);
  listener->wait(Clock::now());
  const int client = queue_at(temp.path());
  int wakings = 0;
  std::vector<PeerEvent> events;
  {
    const Scarcity scarcity(GetParam());
    for (const auto end = Clock::now() + 150ms; Clock::now() < end; ++wakings) events = listener->wait(end);
  }
  EXPECT_LT(wakings, 10);
  for (const auto end = Clock::now() + 20s; events.empty() && Clock::now() < end;) events = listener->wait(end);
  ::close(client);
  ASSERT_EQ(events.size(), 1U);
  EXPECT_EQ(events[0].kind, PeerEvent::Kind::arrived);
}

INSTANTIATE_TEST_SUITE_P(Transport, WithSpareDescriptors, testing::Values(0, 1));

}  // namespace
}  // namespace sprout::ipc
