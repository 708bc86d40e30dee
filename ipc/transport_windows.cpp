// sproutd owns a message-only window, whose random title it writes into the install. A client makes two events and
// posts a hello; sproutd answers by making the shared memory. Clients wake sproutd by messages and are woken by an
// event, which is faster and suits any thread. Messages carry only 32-bit numbers, so either side may be 32-bit.
#include <array>
#include <atomic>
#include <boost/interprocess/mapped_region.hpp>
#include <boost/interprocess/windows_shared_memory.hpp>
#include <map>
#include <random>

#include "core/error.hpp"
#include "core/os/file.hpp"
#include "core/os/system_windows.hpp"
#include "core/path.hpp"
#include "ipc/transport.hpp"

namespace sprout::ipc {
namespace {

namespace bip = boost::interprocess;

constexpr const wchar_t* kWindowClass = L"STATIC";

// Registered numbers mean nothing to a window that takes over a dead sproutd's handle. wParam is the client's key.
struct Messages {
  UINT hello = ::RegisterWindowMessageW(L"Sprout.Hello");  // lParam is its process
  UINT wake = ::RegisterWindowMessageW(L"Sprout.Wake");
};

// Follows the rings in the shared memory.
struct Flags {
  std::atomic<uint32_t> wake_posted;  // keeps each client to one message, as a window's queue is bounded
  std::atomic<uint32_t> left;
};
static_assert(sizeof(Flags) == 8);
constexpr size_t kMappedSize = kSharedSize + sizeof(Flags);

Flags& flags_of(const bip::mapped_region& region) {
  return *reinterpret_cast<Flags*>(static_cast<char*>(region.get_address()) + kSharedSize);
}

std::string token_path(const std::string& folder) { return join(folder, "sproutd.token"); }

// The window's title. The file's identity is part of it, so that a copy of an install never finds the original's.
std::string address_in(const os::File& token) {
  std::string secret(sizeof(uint64_t), '\0');
  token.read_at(0, secret);
  return fmt::format("Sprout-{}-{:x}", to_hex(secret), token.info().id);
}

std::string new_address(const std::string& folder) {
  const os::File token(token_path(folder), os::Open::edit_or_create);
  std::random_device random;
  const std::array<uint32_t, 2> secret{random(), random()};
  token.write_at(0, {reinterpret_cast<const char*>(secret.data()), sizeof secret});
  return address_in(token);
}

std::string object_name(std::string_view address, std::string_view role, uint32_t key = 0) {
  return fmt::format(R"(Local\{}-{}-{:08x})", address, role, key);
}

enum class Reset { automatic, manual };

os::Handle make_event(const std::string& name, Reset reset) {
  os::Handle event(::CreateEventA(os::owner_only(), reset == Reset::manual, FALSE, name.c_str()));
  if (!event || ::GetLastError() == ERROR_ALREADY_EXISTS) os::fail_system("create the event", name);
  return event;
}

os::Handle open_event(const std::string& name) {
  return os::Handle(::OpenEventA(EVENT_MODIFY_STATE | SYNCHRONIZE, FALSE, name.c_str()));
}

os::Handle open_process(DWORD id) {
  return os::Handle(::OpenProcess(SYNCHRONIZE | PROCESS_QUERY_LIMITED_INFORMATION, FALSE, id));
}

DWORD milliseconds_until(Deadline deadline) {
  if (!deadline) return INFINITE;
  const Clock::time_point now = Clock::now();
  if (*deadline <= now) return 0;
  return static_cast<DWORD>(
      std::min<int64_t>(std::chrono::ceil<std::chrono::milliseconds>(*deadline - now).count(), INFINITE - 1));
}

class WindowConnection : public Connection {
 public:
  WindowConnection(const std::string& address, HWND window, os::Handle server)
      : window_(window),
        server_(std::move(server)),
        woken_(make_event(object_name(address, "wake", key_), Reset::automatic)),
        dropped_(make_event(object_name(address, "drop", key_), Reset::manual)) {}

  ~WindowConnection() override {
    if (region_.get_address() == nullptr) return;
    flags_of(region_).left = 1;
    WindowConnection::wake_peer();
  }

  bool greet(const std::string& address, Deadline deadline) {
    const os::Handle closed = open_event(object_name(address, "closed"));
    if (!closed || !::PostMessageW(window_, messages_.hello, key_, ::GetCurrentProcessId())) return false;
    const std::array<HANDLE, 4> outcomes{woken_.get(), dropped_.get(), server_.get(), closed.get()};
    if (::WaitForMultipleObjects(4, outcomes.data(), FALSE, milliseconds_until(deadline)) != WAIT_OBJECT_0) {
      return false;
    }
    try {
      const bip::windows_shared_memory memory(bip::open_only, object_name(address, "rings", key_).c_str(),
                                              bip::read_write);
      region_ = bip::mapped_region(memory, bip::read_write, 0, kMappedSize);
    } catch (const bip::interprocess_exception& error) {
      if (error.get_native_error() == ERROR_FILE_NOT_FOUND) return false;
      fail(Fault::io, "cannot map the memory shared with sproutd: {}", error.what());
    }
    // A first wake-up may have merged with the answer.
    interrupt();
    return true;
  }

  char* memory() override { return static_cast<char*>(region_.get_address()); }

  void wake_peer() override {
    std::atomic<uint32_t>& posted = flags_of(region_).wake_posted;
    if (posted.exchange(1) == 0 && !::PostMessageW(window_, messages_.wake, key_, 0)) posted = 0;
  }

  bool wait(Deadline deadline) override {
    const std::array<HANDLE, 3> causes{server_.get(), dropped_.get(), woken_.get()};
    const DWORD cause = ::WaitForMultipleObjects(3, causes.data(), FALSE, milliseconds_until(deadline));
    return cause == WAIT_OBJECT_0 + 2 || cause == WAIT_TIMEOUT;
  }

  void interrupt() override { ::SetEvent(woken_.get()); }

 private:
  const Messages messages_;
  const uint32_t key_ = std::random_device()();
  HWND window_;
  os::Handle server_;
  os::Handle woken_;
  os::Handle dropped_;
  bip::mapped_region region_;
};

// What sproutd holds of one client.
struct Client {
  Client(const std::string& address, uint32_t client_key, HWND listener, UINT message)
      : key(client_key),
        window(listener),
        wake_message(message),
        woken(open_event(object_name(address, "wake", key))),
        dropped(open_event(object_name(address, "drop", key))) {}
  Client(const Client&) = delete;
  Client& operator=(const Client&) = delete;

  ~Client() {
    if (watch != nullptr) ::UnregisterWaitEx(watch, INVALID_HANDLE_VALUE);
    ::SetEvent(dropped.get());
  }

  bool admit(const std::string& address, DWORD process_id) {
    process = open_process(process_id);
    if (!woken || !dropped || !process || !os::is_same_user(process.get())) return false;
    try {
      memory = bip::windows_shared_memory(bip::create_only, object_name(address, "rings", key).c_str(), bip::read_write,
                                          kMappedSize, bip::permissions(os::owner_only()));
      region = bip::mapped_region(memory, bip::read_write, 0, kMappedSize);
    } catch (const bip::interprocess_exception&) {
      return false;
    }
    // The system's threads do the watching, as one wait holds at most 64 handles.
    return ::RegisterWaitForSingleObject(&watch, process.get(), &on_death, this, INFINITE, WT_EXECUTEONLYONCE) &&
           ::SetEvent(woken.get());
  }

  static void CALLBACK on_death(void* context, BOOLEAN /*timed_out*/) {
    const auto& client = *static_cast<Client*>(context);
    flags_of(client.region).left = 1;
    ::PostMessageW(client.window, client.wake_message, client.key, 0);
  }

  uint32_t key;
  HWND window;
  UINT wake_message;
  os::Handle woken;
  os::Handle dropped;
  os::Handle process;
  HANDLE watch = nullptr;
  bip::windows_shared_memory memory;
  bip::mapped_region region;
};

class WindowPeer : public Peer {
 public:
  explicit WindowPeer(std::shared_ptr<Client> client) : client_(std::move(client)) {}

  char* memory() override { return static_cast<char*>(client_->region.get_address()); }
  void wake() override { ::SetEvent(client_->woken.get()); }

 private:
  std::shared_ptr<Client> client_;
};

class WindowListener : public Listener {
 public:
  explicit WindowListener(const std::string& folder)
      : address_(new_address(folder)),
        window_(::CreateWindowExW(0, kWindowClass, os::widen(address_).c_str(), 0, 0, 0, 0, 0, HWND_MESSAGE, nullptr,
                                  nullptr, nullptr),
                &::DestroyWindow) {
    if (!window_) os::fail_system("create", "a window for messages");
    // Else a sproutd run as administrator would not hear the same user's game.
    for (const UINT message : {messages_.hello, messages_.wake}) {
      ::ChangeWindowMessageFilterEx(window_.get(), message, MSGFLT_ALLOW, nullptr);
    }
  }

  ~WindowListener() override { ::SetEvent(closed_.get()); }

  std::vector<PeerEvent> wait(Deadline deadline) override {
    HANDLE interrupted = interrupted_.get();
    ::MsgWaitForMultipleObjectsEx(1, &interrupted, milliseconds_until(deadline), QS_ALLINPUT, MWMO_INPUTAVAILABLE);
    std::vector<PeerEvent> events;
    MSG message{};
    // Bounded, so that a flood of messages cannot hold the caller here.
    for (int i = 0; i < 1024 && ::PeekMessageW(&message, nullptr, 0, 0, PM_REMOVE); ++i) {
      const auto key = static_cast<uint32_t>(message.wParam);
      if (message.message == messages_.hello) {
        on_hello(key, static_cast<DWORD>(message.lParam), events);
      } else if (message.message == messages_.wake) {
        on_wake(key, events);
      }
    }
    return events;
  }

  void interrupt() override { ::SetEvent(interrupted_.get()); }

 private:
  struct Entry {
    uint64_t id;
    std::weak_ptr<Client> client;
  };

  void on_hello(uint32_t key, DWORD process, std::vector<PeerEvent>& events) {
    std::erase_if(clients_, [](const auto& entry) { return entry.second.client.expired(); });
    if (clients_.contains(key)) return;
    auto client = std::make_shared<Client>(address_, key, window_.get(), messages_.wake);
    if (!client->admit(address_, process)) return;
    clients_[key] = {.id = ++last_id_, .client = client};
    events.push_back({PeerEvent::Kind::arrived, last_id_, std::make_unique<WindowPeer>(std::move(client))});
  }

  void on_wake(uint32_t key, std::vector<PeerEvent>& events) {
    const auto found = clients_.find(key);
    const auto client = found == clients_.end() ? nullptr : found->second.client.lock();
    if (!client) return;
    Flags& flags = flags_of(client->region);
    flags.wake_posted.exchange(0);
    events.push_back({PeerEvent::Kind::woke, found->second.id, nullptr});
    if (flags.left == 0) return;
    events.push_back({PeerEvent::Kind::left, found->second.id, nullptr});
    clients_.erase(found);
  }

  const Messages messages_;
  const std::string address_;
  os::Handle closed_ = make_event(object_name(address_, "closed"), Reset::manual);
  os::Handle interrupted_ = make_event(object_name(address_, "interrupt"), Reset::automatic);
  std::unique_ptr<HWND__, decltype(&::DestroyWindow)> window_;
  std::map<uint32_t, Entry> clients_;
  uint64_t last_id_ = 0;
};

}  // namespace

std::unique_ptr<Connection> Connection::dial(const std::string& folder, Deadline deadline) {
  const auto token = os::File::open_if_exists(token_path(folder));
  if (!token) return nullptr;
  const std::string address = address_in(*token);
  HWND window = ::FindWindowExW(HWND_MESSAGE, nullptr, kWindowClass, os::widen(address).c_str());
  DWORD process_id = 0;
  if (window == nullptr || ::GetWindowThreadProcessId(window, &process_id) == 0) return nullptr;
  os::Handle server = open_process(process_id);
  if (!server || !os::is_same_user(server.get())) {
    if (!::IsWindow(window)) return nullptr;
    fail(Fault::busy, "another user's sproutd is working in {}; close their game or launcher first", folder);
  }
  auto connection = std::make_unique<WindowConnection>(address, window, std::move(server));
  return connection->greet(address, deadline) ? std::move(connection) : nullptr;
}

std::unique_ptr<Listener> Listener::open(const std::string& folder) { return std::make_unique<WindowListener>(folder); }

}  // namespace sprout::ipc
