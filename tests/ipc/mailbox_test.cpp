#include "ipc/mailbox.hpp"

#include <random>
#include <semaphore>
#include <thread>

#include "ipc/messages.hpp"
#include "tests/support/support.hpp"

namespace sprout::ipc {
namespace {

TEST(Mailbox, CarriesMessagesOfAnySizeInOrderWithNoLostWakeUp) {
  const auto shared = std::make_unique<Shared>();
  std::counting_semaphore<> client_bell(0);
  std::counting_semaphore<> server_bell(0);
  Mailbox client(shared->requests, shared->replies, [&] { server_bell.release(); });
  Mailbox server(shared->replies, shared->requests, [&] { client_bell.release(); });
  std::mt19937 random(1);
  std::vector<Bytes> sent(2000);
  for (Bytes& message : sent) message = test::noise(random() % 50 == 0 ? random() % 200'000 : random() % 100, random());

  const std::jthread echo([&] {
    for (size_t count = 0; count < sent.size() || server.backlog() > 0;) {
      server_bell.acquire();
      for (const Bytes& message : server.receive()) {
        server.send(message);
        ++count;
      }
    }
  });
  for (const Bytes& message : sent) client.send(message);
  std::vector<Bytes> echoed;
  while (echoed.size() < sent.size()) {
    client_bell.acquire();
    for (Bytes& message : client.receive()) echoed.push_back(std::move(message));
  }
  EXPECT_TRUE(echoed == sent);
}

TEST(Mailbox, RefusesScribbledPositionsAndSizes) {
  const auto shared = std::make_unique<Shared>();
  Mailbox server(shared->replies, shared->requests, [] {});
  shared->replies.consumed = 1;
  EXPECT_THAT([&] { server.send("x"); }, test::fails(Fault::corrupt));
  shared->replies.consumed = 0;
  shared->requests.written = Ring::kCapacity + 1;
  EXPECT_THAT([&] { server.receive(); }, test::fails(Fault::corrupt));
  shared->requests.written = 0;
  shared->requests.write("\xff\xff\xff\xff");
  EXPECT_THAT([&] { server.receive(); }, test::fails(Fault::corrupt));
}

TEST(Messages, RoundTripAndRefuseEveryCut) {
  const Request request{.id = 7,
                        .kind = Request::Kind::page,
                        .level = 2,
                        .range = {5, 1ULL << 40},
                        .page = {{{}, 9}, {{}, 3, 4}},
                        .text = "a/b"};
  const Bytes bytes = encode(request);
  EXPECT_EQ(decode_request(bytes), request);
  for (size_t size = 0; size < bytes.size(); ++size) {
    EXPECT_THAT([&] { decode_request(bytes.substr(0, size)); }, test::fails(Fault::corrupt));
  }
  const Reply reply = Reply::failure(3, Error(Fault::network, "gone"));
  EXPECT_EQ(decode_reply(encode(reply)), reply);
  EXPECT_THAT([&] { decode_request("\x63" + bytes.substr(1)); }, test::fails(Fault::version));
}

}  // namespace
}  // namespace sprout::ipc
