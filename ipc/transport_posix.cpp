#include <fcntl.h>
#include <poll.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "core/os/errno_posix.hpp"
#include "core/os/mapping.hpp"
#include "ipc/transport.hpp"

// A Unix socket hands over the memory, which has no name, and then serves as the doorbell. Unlike a futex it also
// reports the other side's death, so one wait covers both.
namespace sprout::ipc {
namespace {

class Descriptor {
 public:
  Descriptor(int fd, const char* action) : fd_(fd) {
    if (fd < 0) os::fail_errno(action, "the link to sproutd");
  }
  Descriptor(Descriptor&& other) noexcept : fd_(std::exchange(other.fd_, -1)) {}
  Descriptor& operator=(Descriptor&&) = delete;
  ~Descriptor() {
    if (fd_ >= 0) ::close(fd_);
  }
  int get() const { return fd_; }

 private:
  int fd_;
};

Descriptor new_socket() { return {::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0), "create"}; }
Descriptor new_event() { return {::eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK), "create"}; }

// The socket's address, by way of the open folder, as a socket's own path may have only 107 bytes.
class Address {
 public:
  explicit Address(const std::string& folder) : folder_(::open(folder.c_str(), O_PATH | O_CLOEXEC), "find") {
    fmt::format_to(address_.sun_path, "/proc/self/fd/{}/socket", folder_.get());
  }
  const char* path() const { return address_.sun_path; }
  const sockaddr* get() const { return reinterpret_cast<const sockaddr*>(&address_); }

 private:
  Descriptor folder_;
  sockaddr_un address_{AF_UNIX, {}};
};

// One byte that carries a descriptor.
struct Handover {
  char byte = 0;
  iovec data{&byte, 1};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> control{};
  msghdr message{.msg_iov = &data, .msg_iovlen = 1, .msg_control = control.data(), .msg_controllen = control.size()};
};

bool same_user(int socket) {
  ucred peer{};
  socklen_t size = sizeof peer;
  return ::getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 && peer.uid == ::geteuid();
}

// A full buffer means that the bell is ringing already.
void ring(int socket) { ::send(socket, "!", 1, MSG_NOSIGNAL); }

// Returns false if the other side is gone.
bool silence(int socket) {
  std::array<char, 256> rings{};
  const ssize_t count = ::recv(socket, rings.data(), rings.size(), 0);
  return count > 0 || (count < 0 && (errno == EAGAIN || errno == EINTR));
}

void clear_event(int event) {
  eventfd_t count = 0;
  ::eventfd_read(event, &count);
}

int milliseconds_until(Deadline deadline) {
  if (!deadline) return -1;
  const auto left = std::chrono::ceil<std::chrono::milliseconds>(*deadline - Clock::now());
  return static_cast<int>(std::clamp<int64_t>(left.count(), 0, INT32_MAX));
}

class SocketConnection final : public Connection {
 public:
  SocketConnection(Descriptor socket, const Descriptor& memory)
      : socket_(std::move(socket)), memory_(memory.get(), kSharedSize, os::Access::write) {}

  char* memory() override { return memory_.data(); }
  void wake_peer() override { ring(socket_.get()); }
  void interrupt() override { ::eventfd_write(interrupt_.get(), 1); }
  bool wait(Deadline deadline) override {
    std::array<pollfd, 2> watched = {{{socket_.get(), POLLIN, 0}, {interrupt_.get(), POLLIN, 0}}};
    ::poll(watched.data(), watched.size(), milliseconds_until(deadline));
    if (watched[1].revents != 0) clear_event(interrupt_.get());
    return watched[0].revents == 0 || silence(socket_.get());
  }

 private:
  Descriptor socket_;
  Descriptor interrupt_ = new_event();
  os::Mapping memory_;
};

class SocketPeer final : public Peer {
 public:
  SocketPeer(Descriptor socket, const Descriptor& memory)
      : socket_(std::move(socket)), memory_(memory.get(), kSharedSize, os::Access::write) {}

  char* memory() override { return memory_.data(); }
  void wake() override { ring(socket_.get()); }

 private:
  Descriptor socket_;
  os::Mapping memory_;
};

// Sealed, so that a client cannot shrink the memory under sproutd.
Descriptor new_memory() {
  Descriptor memory(::memfd_create("sprout-rings", MFD_CLOEXEC | MFD_ALLOW_SEALING), "create");
  if (::fchmod(memory.get(), 0600) != 0 || ::ftruncate(memory.get(), kSharedSize) != 0 ||
      ::fcntl(memory.get(), F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) != 0) {
    os::fail_errno("create", "shared memory");
  }
  return memory;
}

// Returns false if the other side is gone.
bool hand_over(int socket, int memory) {
  Handover handover;
  cmsghdr* header = CMSG_FIRSTHDR(&handover.message);
  *header = {.cmsg_len = CMSG_LEN(sizeof memory), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
  std::memcpy(CMSG_DATA(header), &memory, sizeof memory);
  return ::sendmsg(socket, &handover.message, MSG_NOSIGNAL) == 1;
}

class SocketListener final : public Listener {
 public:
  explicit SocketListener(const std::string& folder) : address_(folder) {
    ::unlink(address_.path());
    if (::bind(socket_.get(), address_.get(), sizeof(sockaddr_un)) != 0 || ::chmod(address_.path(), 0600) != 0 ||
        ::listen(socket_.get(), SOMAXCONN) != 0) {
      os::fail_errno("create a socket in", folder);
    }
    watch(socket_.get(), 0);
    watch(interrupt_.get(), 0);
  }
  ~SocketListener() override { ::unlink(address_.path()); }

  void interrupt() override { ::eventfd_write(interrupt_.get(), 1); }

  std::vector<PeerEvent> wait(Deadline deadline) override {
    if (resting_until_ && Clock::now() >= *resting_until_) rest_until(std::nullopt);
    if (resting_until_) deadline = std::min(deadline.value_or(*resting_until_), *resting_until_);
    std::array<epoll_event, 32> ready{};
    const int count = ::epoll_wait(epoll_.get(), ready.data(), ready.size(), milliseconds_until(deadline));
    std::vector<PeerEvent> events;
    for (int i = 0; i < count; ++i) {
      const uint64_t id = ready[i].data.u64 >> kIdShift;
      const auto fd = static_cast<int>(ready[i].data.u64 - (id << kIdShift));
      if (fd == interrupt_.get()) {
        clear_event(fd);
      } else if (fd == socket_.get()) {
        accept(events);
      } else {
        events.push_back({silence(fd) ? PeerEvent::Kind::woke : PeerEvent::Kind::left, id});
      }
    }
    return events;
  }

 private:
  static constexpr int kIdShift = 24;  // an epoll event holds the client's id above its descriptor
  static constexpr std::chrono::milliseconds kRest{100};

  void watch(int fd, uint64_t id) {
    epoll_event event{.events = EPOLLIN, .data = {.u64 = id << kIdShift | static_cast<uint64_t>(fd)}};
    if (::epoll_ctl(epoll_.get(), EPOLL_CTL_ADD, fd, &event) != 0) os::fail_errno("watch", "a client");
  }

  // The socket stays readable while a client queues, so it is not watched during a rest.
  void rest_until(Deadline end) {
    resting_until_ = end;
    epoll_event event{.events = end ? 0 : uint32_t{EPOLLIN}, .data = {.u64 = static_cast<uint64_t>(socket_.get())}};
    ::epoll_ctl(epoll_.get(), EPOLL_CTL_MOD, socket_.get(), &event);
  }

  // When descriptors or memory run out, those who are here are still served, and the newcomer waits or dials again.
  void accept(std::vector<PeerEvent>& events) try {
    const Descriptor memory = new_memory();  // first, so that a failure leaves the client in the queue
    const int accepted = ::accept4(socket_.get(), nullptr, nullptr, SOCK_CLOEXEC | SOCK_NONBLOCK);
    Descriptor socket(accepted, "accept");
    if (!same_user(accepted)) return;
    auto peer = std::make_unique<SocketPeer>(std::move(socket), memory);
    watch(accepted, ++last_id_);
    if (hand_over(accepted, memory.get())) events.push_back({PeerEvent::Kind::arrived, last_id_, std::move(peer)});
  } catch (const Error&) {
    rest_until(Clock::now() + kRest);
  }

  Address address_;
  Descriptor socket_ = new_socket();
  Descriptor interrupt_ = new_event();
  Descriptor epoll_{::epoll_create1(EPOLL_CLOEXEC), "watch"};
  uint64_t last_id_ = 0;
  Deadline resting_until_;
};

}  // namespace

std::unique_ptr<Connection> Connection::dial(const std::string& folder, Deadline deadline) {
  Descriptor socket = new_socket();
  if (::connect(socket.get(), Address(folder).get(), sizeof(sockaddr_un)) != 0) {
    if (errno == EACCES) fail(Fault::busy, "another user is running the game in {}", folder);
    return nullptr;
  }
  if (!same_user(socket.get())) fail(Fault::busy, "another user is running the game in {}", folder);
  pollfd watched{socket.get(), POLLIN, 0};
  os::retry_interrupted([&] { return ::poll(&watched, 1, milliseconds_until(deadline)); });
  Handover handover;
  if (::recvmsg(socket.get(), &handover.message, MSG_CMSG_CLOEXEC) != 1) return nullptr;
  const cmsghdr* header = CMSG_FIRSTHDR(&handover.message);
  if (header == nullptr) return nullptr;
  int memory = -1;
  std::memcpy(&memory, CMSG_DATA(header), sizeof memory);
  return std::make_unique<SocketConnection>(std::move(socket), Descriptor(memory, "receive"));
}

std::unique_ptr<Listener> Listener::open(const std::string& folder) { return std::make_unique<SocketListener>(folder); }

}  // namespace sprout::ipc
