#include <algorithm>

#include "core/format/ties.hpp"
#include "vfs/installed.hpp"

namespace sprout::vfs {
namespace {

constexpr int kMaxRepeats = 4;
constexpr size_t kMaxTiesSeen = 200;  // on the caller's thread; sproutd looks at any more

ipc::Request range_request(const LevelSource& source, Range range) {
  return {.layout = source.release->pinned.ref().layout,
          .level = source.level,
          .range = range,
          .text = source.entry->path(),
          .in_play = source.release->in_play};
}

bool is_here(const StoreReader& store, const LevelSource& source, Range range) try {
  bool here = true;
  source.release->manifest.each_chunk(*source.entry, source.level, range,
                                      [&](uint64_t, const ChunkRef& chunk) { here &= store.has(chunk.hash); });
  return here;
} catch (const PageMissing&) {
  return false;
}

bool ties_are_here(const StoreReader& store, const LevelSource& source) try {
  const Detail detail = detail_of(source.level, source.entry->level_count);
  size_t seen = 0;
  return TieWalk(source.release->manifest).from(*source.entry, [&](const Entry& tied) {
    return ++seen <= kMaxTiesSeen &&
           is_here(store, {source.release, &tied, level_at(detail, tied.level_count)}, kWholeFile);
  });
} catch (const PageMissing&) {
  return false;
}

}  // namespace

void Misses::fetch(ipc::Request request, const Hash& missing) {
  request.layout = layout_;
  if (!wait_.allowed()) {
    // Nothing else would ever ask for a page, or for a chunk that the table lists but that is damaged.
    if (request.kind == ipc::Request::Kind::page || store_.has(missing))
      client_.post(request, [](const ipc::Reply&) {});
    fail(Fault::absent, "{} is not downloaded yet", request.text.empty() ? "part of the list of files" : request.text);
  }
  repeats_ = std::exchange(last_missing_, missing) == missing ? repeats_ + 1 : 0;
  if (repeats_ > 0) store_.reopen();
  if (repeats_ == kMaxRepeats) fail(Fault::io, "what is downloaded cannot be read back; check the disk");
  if (wait_.limit && !deadline_) deadline_ = Clock::now() + *wait_.limit;
  client_.call(std::move(request), deadline_, wait_.cancel);
}

void Misses::fetch_together(const Tree& tree, ByteView prefix) {
  const auto fetch_level = [&](std::vector<LocatedChunk> pages) {
    const auto is_here = [&](const LocatedChunk& page) { return store_.has(page.chunk.hash); };
    std::erase_if(pages, is_here);
    for (const LocatedChunk& page : pages)
      client_.post({.kind = ipc::Request::Kind::page, .layout = layout_, .page = page}, [](const ipc::Reply&) {});
    for (const LocatedChunk& page : pages) {
      if (!is_here(page)) fetch({.kind = ipc::Request::Kind::page, .page = page}, page.chunk.hash);
    }
  };
  with_pages([&] { tree.each_level(prefix, fetch_level); });
}

ipc::Client::Handler to_handler(Arrival arrival) {
  return [arrival = std::move(arrival)](const ipc::Reply& reply) {
    if (!arrival) return;
    if (reply.kind == ipc::Reply::Kind::done) arrival(nullptr);
    if (reply.kind != ipc::Reply::Kind::failed) return;
    const Error error(reply.fault, reply.text);
    arrival(&error);
  };
}

Stat to_stat(const Entry& entry, const InstalledFile::Previous& previous, int64_t modified) {
  Stat stat{entry.kind, entry.mode, modified, std::string(entry.link_target), entry.level_count};
  for (size_t level = 0; level < entry.level_count; ++level) {
    stat.sizes[level] = entry.levels[level].size;
    stat.paddable[level] = entry.levels[level].paddable;
  }
  stat.tied = entry.is_tied();
  stat.group = entry.group;
  if (previous) stat.sizes.at(stat.level_count++) = previous->second.size();
  return stat;
}

uint64_t resident_bytes(const StoreReader& store, const LevelSource& source) {
  uint64_t present = 0;
  try {
    source.release->manifest.each_chunk(*source.entry, source.level, kWholeFile, [&](uint64_t, const ChunkRef& chunk) {
      present += store.has(chunk.hash) ? chunk.size : 0;
    });
  } catch (const PageMissing&) {  // a long file's later chunks count once their page is here
  }
  return present;
}

InstalledFile::InstalledFile(ipc::Client& client, const StoreReader& store, UseLog& uses,
                             const ReadableRelease& release, const Entry& entry, Previous previous, int64_t modified)
    : client_(client),
      store_(store),
      uses_(uses),
      release_(release),
      entry_(entry),
      previous_(previous ? std::make_unique<Previous::value_type>(*previous) : nullptr),
      stat_(to_stat(entry, previous, modified)) {}

LevelSource InstalledFile::source(size_t level) const {
  if (level >= stat_.level_count) fail(Fault::invalid, "{} has no level {}", path(), level);
  return level < entry_.level_count ? LevelSource{&release_, &entry_, level}
                                    : LevelSource{previous_->first, &previous_->second, 0};
}

// Calls take(offset, chunk) for each chunk in turn. Where it returns false, the rest of the range is fetched first.
template <class Take>
void InstalledFile::each_chunk(const LevelSource& from, Range range, const Wait& wait, const Take& take) const {
  Misses misses(client_, store_, from.release->pinned.ref().layout, wait);
  misses.with_pages([&] {
    from.release->manifest.each_chunk(*from.entry, from.level, range, [&](uint64_t offset, const ChunkRef& chunk) {
      while (!take(offset, chunk)) misses.fetch(range_request(from, range), chunk.hash);
      range.begin = offset + chunk.size;
    });
  });
}

size_t InstalledFile::read(size_t level, uint64_t offset, std::span<char> out, const Wait& wait) const {
  const uint64_t size = stat_.sizes.at(level);
  const Range range{offset, offset + std::min<uint64_t>(out.size(), size - std::min(offset, size))};
  each_chunk(source(level), range, wait, [&](uint64_t start, const ChunkRef& chunk) {
    const Range part{std::max(start, range.begin), std::min(start + chunk.size, range.end)};
    return store_.read(chunk, static_cast<uint32_t>(part.begin - start),
                       out.subspan(static_cast<size_t>(part.begin - offset), static_cast<size_t>(part.size())));
  });
  return static_cast<size_t>(range.size());
}

View InstalledFile::view(size_t level, Range range, const Wait& wait) const {
  range.end = std::min(range.end, stat_.sizes.at(level));
  if (range.begin >= range.end) return {};
  View view;
  each_chunk(source(level), {range.begin, range.begin + 1}, wait, [&](uint64_t start, const ChunkRef& chunk) {
    if (range.end > start + chunk.size) return true;
    std::optional<StoreReader::Found> found = store_.find(chunk.hash);
    if (found && found->record.is_decoded() && found->record.header.size == chunk.size) {
      view = {found->record.stored.substr(static_cast<size_t>(range.begin - start), static_cast<size_t>(range.size())),
              std::make_shared<SegmentMaps::Pin>(std::move(found->pin))};
    }
    return found.has_value();
  });
  if (view.owner) return view;
  const auto size = static_cast<size_t>(range.size());
  const std::shared_ptr<char> copy(static_cast<char*>(::operator new(size)),
                                   [](char* bytes) { ::operator delete(bytes); });
  return {{copy.get(), read(level, range.begin, {copy.get(), size}, wait)}, copy};
}

uint64_t InstalledFile::resident(size_t level) const { return resident_bytes(store_, source(level)); }

std::optional<size_t> InstalledFile::best_level() const {
  if (entry_.group.empty()) return File::best_level();
  try {
    for (size_t level = 0; level < entry_.level_count; ++level) {
      const auto has_level = [&](const Entry& member) {
        return is_here(store_, {&release_, &member, level}, kWholeFile);
      };
      if (all_in_group(release_.manifest, entry_, has_level)) return level;
    }
  } catch (const PageMissing&) {  // then nothing has asked for the group yet
  }
  return previous_ ? std::optional(entry_.level_count) : std::nullopt;
}

void InstalledFile::require(size_t level, const Wait& wait) const {
  const LevelSource from = source(level);
  // All the members are on their way while each is waited for.
  if (!entry_.group.empty() && wait.allowed()) prefetch(level, kWholeFile, Priority::normal, {});
  const Clock::time_point start = Clock::now();
  const auto require_member = [&](const Entry& member) {
    Wait left = wait;
    if (wait.limit && wait.allowed()) left.limit = std::max(*wait.limit - (Clock::now() - start), Clock::duration(1));
    each_chunk({from.release, &member, from.level}, kWholeFile, left,
               [&](uint64_t, const ChunkRef& chunk) { return store_.has(chunk.hash); });
    return true;
  };
  Misses(client_, store_, from.release->pinned.ref().layout, wait).with_pages([&] {
    return all_in_group(from.release->manifest, *from.entry, require_member);
  });
}

Withdraw InstalledFile::prefetch(size_t level, Range range, Importance importance, Arrival arrival) const {
  const LevelSource from = source(level);
  const bool with_ties =
      entry_.is_tied() && level < entry_.level_count && range.begin == 0 && range.end >= stat_.sizes[level];
  if (with_ties ? ties_are_here(store_, from) : is_here(store_, from, range)) {
    if (arrival) arrival(nullptr);
    return {};
  }
  ipc::Request request = range_request(from, with_ties ? kWholeFile : range);
  request.with_ties = with_ties;
  request.urgency = level > 0 && level + 1 == stat_.level_count ? ipc::Urgency::stand_in : ipc::Urgency::wanted;
  if (importance.for_later) request.urgency = ipc::Urgency::predicted;
  request.priority = importance.priority;
  request.precedence = importance.precedence;
  return
      [&client = client_, id = client_.post(std::move(request), to_handler(std::move(arrival)))] { client.cancel(id); };
}

}  // namespace sprout::vfs
