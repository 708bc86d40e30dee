#include "vfs/mount/overlay_posix.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>

#include "core/path.hpp"
#include "vfs/mount/refusal_posix.hpp"

namespace sprout::vfs {
namespace {

constexpr double kForever = 1e7;  // seconds
constexpr int64_t kSecond = 1'000'000'000;
constexpr int64_t kStandInTime = 946'684'800 * kSecond;  // the year 2000
constexpr size_t kMaxIntroduced = 100'000;               // nodes, which are kept for good

mode_t type_of(os::FileKind kind) {
  if (kind == os::FileKind::folder) return S_IFDIR;
  return kind == os::FileKind::link ? S_IFLNK : S_IFREG;
}

// The finest level that is here, or else the quickest to fetch.
size_t choose_level(const File& file) {
  if (const auto here = file.best_level()) return *here;
  if (!file.stat().group.empty()) return file.stat().level_count - 1;
  return quickest_level(std::span(file.stat().sizes).first(file.stat().level_count), file.resident(0));
}

uint64_t shown_size(const Stat& stat, size_t level) {
  if (stat.kind == os::FileKind::link) return stat.link_target.size();
  return stat.paddable[level] ? std::max(stat.sizes[level], stat.sizes[0]) : stat.sizes[level];
}

Attributes attributes_of(const Stat& stat, size_t level) {
  static const uid_t owner = ::getuid();
  static const gid_t group = ::getgid();
  Attributes shown{};
  // A game may write in any folder.
  shown.st_mode = type_of(stat.kind) | stat.mode | (stat.kind == os::FileKind::folder ? S_IRWXU : 0);
  if (stat.kind == os::FileKind::link) shown.st_mode |= ACCESSPERMS;
  shown.st_nlink = 1;
  shown.st_uid = owner;
  shown.st_gid = group;
  shown.st_size = static_cast<off_t>(shown_size(stat, level));
  shown.st_blocks = (shown.st_size + 511) / 512;
  shown.st_atim = shown.st_ctim = shown.st_mtim = {stat.modified / kSecond, stat.modified % kSecond};
  return shown;
}

}  // namespace

Overlay::Overlay(const Content& content, const MountOptions& options, Patience& patience)
    : content_(content),
      patience_(patience),
      stand_ins_(options.stand_ins),
      hold_(options.hold),
      player_(options.player_folder, content.lookup_style()),
      nodes_(player_),
      sightings_(options.state_file) {
  nodes_.add("", S_IFDIR)->game = content.lookup("", Wait::never());
}

std::string Overlay::path_in(NodeId folder, std::string_view name) const {
  const auto node = nodes_.at(folder);
  if (!node->named) refuse(ENOENT);
  return player_.child(node->path, name);
}

// Whether a path keeps this game node without a new look at what is here.
bool Overlay::is_settled(const Node& node) const {
  return node.game && (node.level == 0 || node.opens > 0 || Clock::now() < node.last_used + hold_);
}

Description Overlay::lookup(const Caller& caller, NodeId folder, std::string_view name) {
  std::unique_lock lock(mutex_);
  const std::string path = path_in(folder, name);
  std::optional<Offer> offer;
  if (const auto parent = nodes_.find(parent_of(path)); parent && !parent->game) offer.emplace();
  while (true) {
    const auto known = nodes_.find(path);
    const auto own = player_.attributes(path);
    if (own && !S_ISDIR(own->st_mode)) return announce(*player_node(path, own->st_mode & S_IFMT));
    if (known && (own ? known->is_folder() : is_settled(*known))) return announce(*known);
    if (offer && offer->stat && (!own || offer->stat->kind == os::FileKind::folder)) {
      return announce(*game_node(path, *offer));
    }
    if (offer && own) return announce(*player_node(path, S_IFDIR));
    // The kernel cannot know that a new name answers for its other spellings too.
    if (offer) return {.name_lifetime = content_.lookup_style() == Lookup::exact ? kForever : 0};
    lock.unlock();
    offer = patience_.get(caller, [&](const Wait& wait) { return ask_game(path, wait); });
    lock.lock();
  }
}

Description Overlay::introduce(NodeId folder, const FolderEntry& entry) {
  if (!entry.is_games || content_.lookup_style() != Lookup::exact) return {};
  const std::scoped_lock lock(mutex_);
  const std::string path = join(nodes_.at(folder)->path, entry.name);
  if (nodes_.count() >= kMaxIntroduced || nodes_.find(path)) return {};
  const Offer offer = ask_game(path, Wait::never());  // the listing has brought its page
  if (!offer.stat || (offer.file && (!offer.stat->group.empty() || offer.file->best_level() != 0U))) return {};
  return announce(*game_node(path, *offer.stat, 0));
}

Overlay::Offer Overlay::ask_game(const std::string& path, const Wait& wait) const {
  Offer offer{content_.lookup(path, wait)};
  if (stand_ins_ && offer.stat && offer.stat->level_count > 1) offer.file = content_.peek(path, wait);
  if (offer.file) offer.stat = offer.file->stat();  // a previous version may have come or gone between the two
  return offer;
}

std::shared_ptr<Node> Overlay::player_node(const std::string& path, mode_t type) {
  auto known = nodes_.find(path);
  return known && !known->game && known->type == type ? known : nodes_.add(path, type);
}

// A group moves on only when the game comes back to a member that it has seen, while none of them is held.
size_t Overlay::level_in_group(const std::string& path, const File& file) {
  Round& round = rounds_[file.stat().group];
  const auto is_held = [&](const auto& member) { return is_settled(*member.second); };
  const bool is_over = round.shown.contains(player_.key(path)) && std::ranges::none_of(round.shown, is_held);
  const bool is_new = round.shown.empty() || round.level >= file.stat().level_count;
  if (is_new || is_over) {
    if (const size_t best = choose_level(file); is_new || best < round.level) round = {best};
  }
  return round.level;
}

std::shared_ptr<Node> Overlay::game_node(const std::string& path, const Offer& offer) {
  const Stat& stat = offer.stat.value();
  if (!offer.file || stat.group.empty()) return game_node(path, stat, offer.file ? choose_level(*offer.file) : 0);
  std::shared_ptr<Node> node = game_node(path, stat, level_in_group(path, *offer.file));
  return rounds_[stat.group].shown[player_.key(path)] = std::move(node);
}

std::shared_ptr<Node> Overlay::game_node(const std::string& path, Stat stat, size_t level) {
  if (auto known = nodes_.find(path); known && known->game && known->level <= level) return known;
  const std::string key = player_.key(path);
  if (level == 0) {
    stat.modified = std::max(stat.modified, sightings_.earliest(key));
  } else {
    stat.modified = kStandInTime - static_cast<int64_t>(level) * kSecond;
    try {
      sightings_.note(key);
    } catch (const Error& error) {
      if (error.fault() != Fault::no_space) throw;  // a blurred texture is better than a game that will not start
    }
  }
  auto node = nodes_.add(path, type_of(stat.kind));
  node->game = std::move(stat);
  node->level = level;
  return node;
}

Description Overlay::describe(const Node& node) const {
  Description result{.id = node.id};
  const auto own = node.named && !node.is_game_file() ? player_.attributes(node.path) : std::nullopt;
  if (node.open_file) {
    or_refuse(::fstat(node.open_file->descriptor(), &result.attributes));
  } else if (own && (own->st_mode & S_IFMT) == node.type) {
    result.attributes = *own;
    if (node.is_folder()) result.attributes.st_nlink = 1;  // "unknown": it would not count the game's folders
  } else if (node.game) {
    result.attributes = attributes_of(*node.game, node.level);
  } else {
    refuse(ESTALE);
  }
  result.attributes.st_ino = node.id;
  if (!node.game) return result;
  result.attribute_lifetime = kForever;
  // Each use of a stand-in's name must come here, to renew the hold or to end it.
  const bool lasting = node.is_folder() || (node.level == 0 && content_.lookup_style() == Lookup::exact);
  result.name_lifetime = lasting ? kForever : 0;
  return result;
}

Description Overlay::announce(Node& node) const {
  const Description description = describe(node);
  ++node.lookups;
  node.last_used = Clock::now();
  return description;
}

Description Overlay::describe(NodeId id) {
  const std::scoped_lock lock(mutex_);
  return describe(*nodes_.at(id));
}

void Overlay::forget(NodeId id, uint64_t lookups) {
  const std::scoped_lock lock(mutex_);
  nodes_.forget(id, lookups);
}

std::string Overlay::path_of(NodeId id) {
  const std::scoped_lock lock(mutex_);
  return nodes_.at(id)->path;
}

std::string Overlay::read_link(NodeId id) {
  const std::scoped_lock lock(mutex_);
  const auto node = nodes_.at(id);
  return node->game ? node->game->link_target : os::read_link(player_.full(node->path));
}

std::vector<FolderEntry> Overlay::list(const Caller& caller, NodeId folder) {
  std::unique_lock lock(mutex_);
  const auto node = nodes_.at(folder);
  const std::string path = node->path;
  std::vector<FolderEntry> entries{{".", S_IFDIR}, {"..", S_IFDIR}};
  std::set<std::string> taken;
  for (std::string& name : player_.list(path)) {
    const auto own = player_.attributes(join(path, name));
    taken.insert(player_.key(name));
    if (own) entries.push_back({std::move(name), own->st_mode & S_IFMT});
  }
  if (!node->game) return entries;
  lock.unlock();
  for (Listed& listed : patience_.get(caller, [&](const Wait& wait) { return content_.list(path, wait); })) {
    if (!taken.contains(player_.key(listed.name)))
      entries.push_back({std::move(listed.name), type_of(listed.stat.kind), true});
  }
  return entries;
}

bool Overlay::is_unchanged(NodeId folder) {
  const std::scoped_lock lock(mutex_);
  Node& node = *nodes_.at(folder);
  const auto own = player_.attributes(node.path);
  const int64_t changed = own ? own->st_ctim.tv_sec * kSecond + own->st_ctim.tv_nsec : 0;
  return std::exchange(node.players_changed, changed) == changed;
}

std::unique_ptr<Handle> Overlay::handle_for(const std::shared_ptr<Node>& node, std::shared_ptr<PlayerFile> file) {
  ++node->opens;
  if (!node->open_file) node->open_file = file;
  return std::make_unique<Handle>(Handle{.node = node, .player = std::move(file)});
}

std::unique_ptr<Handle> Overlay::open(const Caller& caller, NodeId id, int flags, Opener opener) {
  std::unique_lock lock(mutex_);
  const auto node = nodes_.at(id);
  if (!node->game) {
    if (!node->named) refuse(ESTALE);
    if ((flags & O_TRUNC) != 0) player_.keep(node->path);
    return handle_for(node, std::make_shared<PlayerFile>(player_.full(node->path), flags, 0));
  }
  if ((flags & O_ACCMODE) != O_RDONLY || (flags & O_TRUNC) != 0) {
    lock.unlock();
    copy_and_retry(caller, *node, (flags & O_TRUNC) != 0 ? 0 : kWholeFile.end);
  }
  auto handle = handle_for(node, nullptr);
  handle->size = shown_size(*node->game, node->level);
  lock.unlock();
  try {
    handle->game = patience_.get(caller, [&](const Wait& wait) {
      return opener == Opener::game ? content_.open(node->path, wait) : content_.peek(node->path, wait);
    });
    check_level(*node, handle->game->stat());
    if (opener != Opener::game) return handle;
    // The game sees the real file only when it opens the path again, but it may soon wait for what is tied to it.
    Importance importance(Priority::normal);
    importance.for_later = !node->game->tied;
    if (node->level > 0 || node->game->tied) handle->game->prefetch(0, kWholeFile, importance, {});
  } catch (...) {
    close(std::move(handle));
    throw;
  }
  return handle;
}

void Overlay::check_level(const Node& node, const Stat& opened) {
  const std::scoped_lock lock(mutex_);
  if (node.level < opened.level_count && opened.sizes[node.level] == node.game->sizes[node.level]) return;
  if (node.named) nodes_.unname(node.path);
  refuse(ESTALE);
}

void Overlay::close(std::unique_ptr<Handle> handle) {
  const std::scoped_lock lock(mutex_);
  Node& node = *handle->node;
  node.last_used = Clock::now();
  if (--node.opens == 0) node.open_file.reset();
}

}  // namespace sprout::vfs
