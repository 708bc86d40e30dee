#include "ipc/transport.hpp"

#include <future>
#include <map>
#include <set>

#include "ipc/client.hpp"
#include "ipc/mailbox.hpp"
#include "tests/support/support.hpp"

namespace sprout::ipc {
namespace {

using namespace std::chrono_literals;

Deadline soon() { return Clock::now() + 20s; }

struct Transport : testing::Test {
  // Handles events until `done` holds, and returns false if that never happens.
  bool serve_until(const std::function<bool()>& done) {
    for (const Deadline limit = soon(); !done() && Clock::now() < limit;) {
      for (PeerEvent& event : listener->wait(Clock::now() + 2ms)) {
        if (event.kind == PeerEvent::Kind::arrived) peers[event.id] = std::move(event.peer);
        if (event.kind == PeerEvent::Kind::woke) woke.insert(event.id);
        if (event.kind == PeerEvent::Kind::left) peers.erase(event.id);
      }
    }
    return done();
  }

  std::unique_ptr<Connection> connect() {
    auto dialled = std::async(std::launch::async, [&] { return Connection::dial(temp.path(), soon()); });
    serve_until([&] { return dialled.wait_for(0s) == std::future_status::ready; });
    return dialled.get();
  }

  test::TempFolder temp;
  std::unique_ptr<Listener> listener = Listener::open(temp.path());
  std::map<uint64_t, std::unique_ptr<Peer>> peers;
  std::set<uint64_t> woke;
};

TEST_F(Transport, ServesMoreClientsThanOneWindowsWaitHolds) {
  std::vector<std::unique_ptr<Connection>> clients;
  for (char i = 0; i < 100; ++i) {
    clients.push_back(connect());
    ASSERT_TRUE(clients.back());
    clients.back()->memory()[kSharedSize - 1] = i;
    clients.back()->wake_peer();
  }
  ASSERT_TRUE(serve_until([&] { return woke.size() == clients.size(); }));
  char expected = 0;
  for (const auto& [id, peer] : peers) EXPECT_EQ(peer->memory()[kSharedSize - 1], expected++);
  clients.clear();
  EXPECT_TRUE(serve_until([&] { return peers.empty(); }));
}

TEST_F(Transport, AFloodOfWakeUpsLocksNobodyOut) {
  const auto noisy = connect();
  for (int i = 0; i < 20'000; ++i) noisy->wake_peer();
  EXPECT_TRUE(connect());
}

TEST_F(Transport, ADroppedClientIsTold) {
  const auto client = connect();
  peers.begin()->second->wake();
  EXPECT_TRUE(client->wait(soon()));
  peers.clear();
  EXPECT_FALSE(client->wait(soon()));
}

TEST_F(Transport, ACallWhoseHandlerThrowsIsCancelled) {
  Client client(temp.path(), [] { return [] { return true; }; });
  auto call = std::async(std::launch::async, [&] {
    client.call({.kind = Request::Kind::job}, soon(), {}, [](const Reply&) { fail(Fault::io, "no use"); });
  });
  ASSERT_TRUE(serve_until([&] { return !peers.empty(); }));
  Peer& peer = *peers.begin()->second;
  Shared& shared = Shared::at(peer.memory());
  Mailbox mailbox(shared.replies, shared.requests, [&] { peer.wake(); });
  bool cancelled = false;
  EXPECT_TRUE(serve_until([&] {
    for (const Bytes& message : mailbox.receive()) {
      const Request request = decode_request(message);
      cancelled = request.kind == Request::Kind::cancel;
      if (!cancelled) mailbox.send(encode(Reply{.id = request.id, .kind = Reply::Kind::note}));
    }
    return cancelled;
  }));
  EXPECT_THROW(call.get(), Error);
  peers.clear();
}

TEST_F(Transport, NobodyAnswersOnceTheListenerIsClosed) {
  listener.reset();
  EXPECT_FALSE(Connection::dial(temp.path(), soon()));
}

}  // namespace
}  // namespace sprout::ipc
