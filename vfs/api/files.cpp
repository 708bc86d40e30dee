#include "core/path.hpp"
#include "vfs/api/objects.hpp"

// The C API: names, reads and prefetches.
namespace sprout::vfs {
namespace {

Wait to_wait(const sprout_wait* wait) {
  Wait result;
  if (wait != nullptr && wait->timeout_ms >= 0) result.limit = std::chrono::milliseconds(wait->timeout_ms);
  if (wait != nullptr && wait->cancel != nullptr) result.cancel = wait->cancel->source.get_token();
  return result;
}

std::string_view to_tag(std::string_view tag) {
  if (tag.empty()) fail(Fault::invalid, "the tag is empty");
  return tag;
}

sprout_info to_info(const Stat& stat, size_t level) {
  return {stat.sizes.at(level), stat.kind == os::FileKind::folder ? 1U : 0U, stat.mode, static_cast<uint32_t>(level),
          static_cast<uint32_t>(stat.level_count)};
}

size_t choose_level(sprout_game& game, const File& file, const Wait& wait) {
  if (const std::optional<size_t> best = file.best_level()) return *best;
  const size_t coarsest = file.stat().level_count - 1;
  if (coarsest > 0 && wait.allowed()) game.asks.ask(file, coarsest, Priority::normal);
  file.require(coarsest, wait);
  return coarsest;
}

// Asks for the real file and, ahead of it, for the level after `given`. The event tells of that next one.
// If no level was given, `given` is their count, so the next is the coarsest.
void ask_for_finer(sprout_game& game, const File& file, size_t given, uint64_t cookie) {
  if (given == 0) {
    if (file.stat().tied) game.asks.ask(file, 0, Priority::normal);
    return;
  }
  const size_t next = given - 1;
  game.asks.ask(file, next, next > 0 ? Priority::high : Priority::normal, cookie, game.events.arrival(cookie));
  if (next > 0) game.asks.ask(file, 0, Priority::normal);
}

sprout_file* open_best(sprout_game& game, const char* path, const Wait& wait, uint64_t cookie) {
  std::unique_ptr<File> file;
  try {
    file = game.content->open(path, wait);
    std::shared_ptr<void> hold = file->hold();
    const size_t level = game.rounds.settle(*file, choose_level(game, *file, wait));
    ask_for_finer(game, *file, level, cookie);
    return new sprout_file{&game, std::move(file), level, std::move(hold)};
  } catch (const Error& error) {
    if (error.fault() != Fault::absent && error.fault() != Fault::timeout) throw;
    if (file) ask_for_finer(game, *file, file->stat().level_count, cookie);
    if (!file) game.asks.ask_unseen(*game.content, path, cookie, game.events.arrival(cookie));
    throw;
  }
}

}  // namespace
}  // namespace sprout::vfs

using namespace sprout;
using namespace sprout::vfs;

sprout_status sprout_stat(sprout_game* game, const char* path, const sprout_wait* wait, sprout_info* info,
                          sprout_error* error) {
  std::optional<Stat> stat;
  const sprout_status status = guarded(error, [&] {
    require_given(game, path, info);
    stat = game->content->stat(path, to_wait(wait));
    if (stat) *info = to_info(*stat, 0);
  });
  // Games probe for many files that do not exist, so this is spared a throw.
  if (status != SPROUT_OK || stat) return status;
  return error != nullptr ? report(Error(Fault::not_found, fmt::format("the game has no {}", path)), error)
                          : SPROUT_NOT_FOUND;
}

sprout_status sprout_list(sprout_game* game, const char* folder, const sprout_wait* wait, sprout_visit visit,
                          void* user, sprout_error* error) {
  return guarded(error, [&] {
    require_given(game, folder, visit);
    for (const Listed& listed : game->content->list(folder, to_wait(wait))) {
      const bool is_link = listed.stat.kind == os::FileKind::link;
      const std::optional<Stat> stat =
          is_link ? game->content->stat(join(folder, listed.name), to_wait(wait)) : listed.stat;
      if (!stat) continue;
      const sprout_info info = to_info(*stat, 0);
      visit(user, listed.name.c_str(), &info);
    }
  });
}

sprout_status sprout_open(sprout_game* game, const char* path, const sprout_wait* wait, sprout_file** file,
                          sprout_error* error) {
  return guarded(error, [&] {
    require_given(game, path, file);
    *file = nullptr;
    *file = new sprout_file{game, game->content->open(path, to_wait(wait)), 0};
  });
}

sprout_status sprout_open_best(sprout_game* game, const char* path, const sprout_wait* wait, uint64_t cookie,
                               sprout_file** file, sprout_error* error) {
  return guarded(error, [&] {
    require_given(game, path, file);
    *file = nullptr;
    *file = open_best(*game, path, to_wait(wait), cookie);
  });
}

void sprout_close(sprout_file* file) { delete file; }

void sprout_file_info(const sprout_file* file, sprout_info* info) {
  if (info != nullptr) *info = file != nullptr ? to_info(file->file->stat(), file->level) : sprout_info{};
}

sprout_status sprout_read(sprout_file* file, uint64_t offset, void* buffer, size_t size, const sprout_wait* wait,
                          size_t* count, sprout_error* error) {
  return guarded(error, [&] {
    require_given(file, count);
    *count = 0;
    if (size > 0) require_given(buffer);
    *count = file->file->read(file->level, offset, {static_cast<char*>(buffer), size}, to_wait(wait));
  });
}

sprout_status sprout_view_acquire(sprout_file* file, uint64_t offset, size_t size, const sprout_wait* wait,
                                  sprout_view* view, sprout_error* error) {
  return guarded(error, [&] {
    require_given(file, view);
    *view = {};
    *view = to_view(file->file->view(file->level, to_range(offset, size), to_wait(wait)));
  });
}

void sprout_view_release(sprout_view* view) {
  if (view != nullptr) delete static_cast<View*>(std::exchange(*view, {}).owner);
}

sprout_status sprout_prefetch(sprout_game* game, const char* path, sprout_priority priority, uint64_t cookie,
                              sprout_error* error) {
  return guarded(error, [&] {
    require_given(game, path);
    game->content->prefetch(path, "", to_priority(priority), game->events.arrival(cookie));
  });
}

sprout_status sprout_prefetch_tag(sprout_game* game, const char* tag, sprout_priority priority, uint64_t cookie,
                                  sprout_error* error) {
  return guarded(error, [&] {
    require_given(game, tag);
    game->content->prefetch("", to_tag(tag), to_priority(priority), game->events.arrival(cookie));
  });
}

sprout_status sprout_prefetch_range(sprout_file* file, uint64_t offset, uint64_t size, sprout_priority priority,
                                    uint64_t cookie, sprout_error* error) {
  return guarded(error, [&] {
    require_given(file);
    file->file->prefetch(file->level, to_range(offset, size), to_priority(priority),
                         file->game->events.arrival(cookie));
  });
}

sprout_status sprout_fetch_path(sprout_game* game, const char* path, sprout_priority priority, uint64_t cookie,
                                sprout_error* error) {
  return guarded(error, [&] {
    require_given(game, path);
    game->content->fetch_path(path, "", to_priority(priority), game->events.path_arrival(cookie));
  });
}

sprout_status sprout_fetch_tag_path(sprout_game* game, const char* tag, sprout_priority priority, uint64_t cookie,
                                    sprout_error* error) {
  return guarded(error, [&] {
    require_given(game, tag);
    game->content->fetch_path("", to_tag(tag), to_priority(priority), game->events.path_arrival(cookie));
  });
}

sprout_status sprout_residency(sprout_game* game, const char* path, uint64_t* present, uint64_t* size,
                               sprout_error* error) {
  return guarded(error, [&] {
    require_given(game, path, present, size);
    const std::unique_ptr<File> file = game->content->open(path, Wait::never());
    *present = file->resident(0);
    *size = file->stat().sizes[0];
  });
}
