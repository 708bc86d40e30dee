// A thin C++17 wrapper over sprout.h, which documents each call. Objects close themselves, and failures throw.
#pragma once

#include <sprout/sprout.h>

#include <chrono>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace sprout::sdk {

class Failure : public std::runtime_error {
 public:
  explicit Failure(const sprout_error& error) : std::runtime_error(error.message), status_(error.status) {}
  sprout_status status() const { return status_; }

 private:
  sprout_status status_;
};

namespace detail {

template <class T, void (*Close)(T*)>
struct Closer {
  void operator()(T* object) const { Close(object); }
};

inline void destroy_login(sprout_login* login) {
  sprout_wipe_login(login);
  delete login;
}

}  // namespace detail

// Owner and call() also serve what has no class here, such as a loader or a world.
template <class T, void (*Close)(T*)>
using Owner = std::unique_ptr<T, detail::Closer<T, Close>>;

// Calls a C function with an error as its last argument. Returns false for `expected`; other failures throw.
template <sprout_status Expected = SPROUT_OK, class Function, class... Arguments>
bool call(Function function, Arguments... arguments) {
  sprout_error error;
  const sprout_status status = function(arguments..., &error);
  if (status == SPROUT_OK) return true;
  if (status == Expected) return false;
  throw Failure(error);
}

// Wipes itself when it is destroyed.
using Login = Owner<sprout_login, detail::destroy_login>;

// Null if there is none, or it was taken already.
inline Login take_login() {
  Login login(new sprout_login);
  if (!call<SPROUT_NOT_FOUND>(sprout_take_login, login.get())) login.reset();
  return login;
}

class Cancel {
 public:
  void trigger() const { sprout_cancel_trigger(get()); }
  sprout_cancel* get() const { return cancel_.get(); }

 private:
  Owner<sprout_cancel, sprout_cancel_destroy> cancel_{sprout_cancel_create()};
};

inline constexpr sprout_wait kForever{SPROUT_FOREVER, nullptr};
inline constexpr sprout_wait kNoWait{0, nullptr};
inline sprout_wait within(std::chrono::milliseconds limit, const Cancel* cancel = nullptr) {
  return {static_cast<int32_t>(limit.count()), cancel != nullptr ? cancel->get() : nullptr};
}

class View {
 public:
  explicit View(const sprout_view& view) : view_(view) {}
  View(View&& other) noexcept : view_(std::exchange(other.view_, {})) {}
  View& operator=(View&& other) noexcept {
    std::swap(view_, other.view_);
    return *this;
  }
  ~View() { sprout_view_release(&view_); }

  std::string_view bytes() const { return {static_cast<const char*>(view_.data), view_.size}; }

 private:
  sprout_view view_;
};

class File {
 public:
  explicit File(sprout_file* file) : file_(file) {}

  sprout_info info() const {
    sprout_info info;
    sprout_file_info(get(), &info);
    return info;
  }
  bool is_stand_in() const { return info().level > 0; }
  size_t read(uint64_t offset, void* buffer, size_t size, const sprout_wait& wait = kForever) const {
    size_t count = 0;
    call(sprout_read, get(), offset, buffer, size, &wait, &count);
    return count;
  }
  std::string read_all(const sprout_wait& wait = kForever) const {
    std::string bytes(static_cast<size_t>(info().size), '\0');
    bytes.resize(read(0, bytes.data(), bytes.size(), wait));
    return bytes;
  }
  View view(uint64_t offset, size_t size, const sprout_wait& wait = kForever) const {
    sprout_view view;
    call(sprout_view_acquire, get(), offset, size, &wait, &view);
    return View(view);
  }
  void prefetch(uint64_t offset, uint64_t size, sprout_priority priority = SPROUT_NORMAL, uint64_t cookie = 0) const {
    call(sprout_prefetch_range, get(), offset, size, priority, cookie);
  }
  sprout_file* get() const { return file_.get(); }

 private:
  Owner<sprout_file, sprout_close> file_;
};

// What a forecast is asked about: these files at this level, or a finer one.
inline sprout_need need_path(const char* path, uint32_t level = 0) { return {path, nullptr, level, 0, 0}; }
inline sprout_need need_tag(const char* tag, uint32_t level = 0) { return {nullptr, tag, level, 0, 0}; }

struct Residency {
  uint64_t present;
  uint64_t size;
};

class Game {
 public:
  explicit Game(const char* folder = nullptr) {
    sprout_game* game = nullptr;
    call(sprout_attach, folder, &game);
    game_.reset(game);
  }

  void add_overlay(const std::string& folder) const { call(sprout_add_overlay, get(), folder.c_str()); }
  void remove_overlay(const std::string& folder) const { call(sprout_remove_overlay, get(), folder.c_str()); }
  // Empty if there is no such path.
  std::optional<sprout_info> stat(const std::string& path, const sprout_wait& wait = kForever) const {
    sprout_info info;
    if (!call<SPROUT_NOT_FOUND>(sprout_stat, get(), path.c_str(), &wait, &info)) return std::nullopt;
    return info;
  }
  std::vector<std::pair<std::string, sprout_info>> list(const std::string& folder,
                                                        const sprout_wait& wait = kForever) const {
    std::vector<std::pair<std::string, sprout_info>> entries;
    const sprout_visit add = [](void* user, const char* name, const sprout_info* info) {
      static_cast<decltype(entries)*>(user)->emplace_back(name, *info);
    };
    call(sprout_list, get(), folder.c_str(), &wait, add, &entries);
    return entries;
  }
  File open(const std::string& path, const sprout_wait& wait = kForever) const {
    sprout_file* file = nullptr;
    call(sprout_open, get(), path.c_str(), &wait, &file);
    return File(file);
  }
  // Empty if no level is here and `wait` is kNoWait.
  std::optional<File> open_best(const std::string& path, uint64_t cookie, const sprout_wait& wait = kForever) const {
    sprout_file* file = nullptr;
    if (!call<SPROUT_ABSENT>(sprout_open_best, get(), path.c_str(), &wait, cookie, &file)) return std::nullopt;
    return File(file);
  }
  void prefetch(const std::string& path, sprout_priority priority = SPROUT_NORMAL, uint64_t cookie = 0) const {
    call(sprout_prefetch, get(), path.c_str(), priority, cookie);
  }
  void prefetch_tag(const std::string& tag, sprout_priority priority = SPROUT_NORMAL, uint64_t cookie = 0) const {
    call(sprout_prefetch_tag, get(), tag.c_str(), priority, cookie);
  }
  void fetch_path(const std::string& path, uint64_t cookie, sprout_priority priority = SPROUT_NORMAL) const {
    call(sprout_fetch_path, get(), path.c_str(), priority, cookie);
  }
  void fetch_tag_path(const std::string& tag, uint64_t cookie, sprout_priority priority = SPROUT_NORMAL) const {
    call(sprout_fetch_tag_path, get(), tag.c_str(), priority, cookie);
  }
  std::optional<sprout_event> next_event(std::chrono::milliseconds limit = {}) const {
    sprout_event event;
    if (sprout_next_event(get(), static_cast<int32_t>(limit.count()), &event) == 0) return std::nullopt;
    return event;
  }
  Residency residency(const std::string& path) const {
    Residency result{};
    call(sprout_residency, get(), path.c_str(), &result.present, &result.size);
    return result;
  }
  void report_ping(uint32_t milliseconds) const { sprout_report_ping(get(), milliseconds); }
  void set_idle(bool idle) const { sprout_set_idle(get(), idle ? 1 : 0); }
  sprout_progress progress() const {
    sprout_progress result;
    call(sprout_get_progress, get(), &result);
    return result;
  }
  sprout_forecast forecast(const std::vector<sprout_need>& needs, sprout_priority priority = SPROUT_NORMAL) const {
    sprout_forecast result;
    call(sprout_get_forecast, get(), needs.data(), needs.size(), priority, &result);
    return result;
  }
  sprout_release release() const {
    sprout_release result;
    call(sprout_get_release, get(), &result);
    return result;
  }
  sprout_game* get() const { return game_.get(); }

 private:
  Owner<sprout_game, sprout_detach> game_;
};

}  // namespace sprout::sdk
