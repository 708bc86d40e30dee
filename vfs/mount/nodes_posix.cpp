#include "vfs/mount/nodes_posix.hpp"

#include <algorithm>

#include "core/path.hpp"
#include "vfs/mount/refusal_posix.hpp"

namespace sprout::vfs {

std::shared_ptr<Node> Nodes::at(NodeId id) const {
  const auto found = by_id_.find(id);
  if (found == by_id_.end()) refuse(ESTALE);
  return found->second;
}

std::shared_ptr<Node> Nodes::find(std::string_view path) const {
  const auto found = by_path_.find(spelling_.key(path));
  return found != by_path_.end() ? found->second : nullptr;
}

std::shared_ptr<Node> Nodes::add(const std::string& path, mode_t type) {
  unname(path);
  auto node = std::make_shared<Node>();
  node->id = next_id_++;
  node->path = path;
  node->type = type;
  by_id_[node->id] = by_path_[spelling_.key(path)] = node;
  return node;
}

void Nodes::unname(std::string_view path) {
  const auto entry = by_path_.extract(spelling_.key(path));
  if (!entry) return;
  entry.mapped()->named = false;
  forget(entry.mapped()->id, 0);
}

void Nodes::move(const std::string& from, const std::string& to) {
  const std::string key = spelling_.key(from);
  if (key != spelling_.key(to)) unname(to);
  std::vector<std::shared_ptr<Node>> moved;
  if (const auto entry = by_path_.extract(key)) moved.push_back(entry.mapped());
  for (auto below = by_path_.lower_bound(key + '/'); below != by_path_.end() && is_within(below->first, key);) {
    moved.push_back(below->second);
    below = by_path_.erase(below);
  }
  const auto depth = std::ranges::count(from, '/') + 1;
  for (const auto& node : moved) {
    std::string_view rest = node->path;
    for (auto names = depth; names > 0; --names) take_name(rest);
    node->path = join(to, rest);
    by_path_[spelling_.key(node->path)] = node;
  }
}

void Nodes::forget(NodeId id, uint64_t lookups) {
  const auto found = by_id_.find(id);
  if (found == by_id_.end()) return;
  Node& node = *found->second;
  node.lookups -= std::min(node.lookups, lookups);
  if (node.lookups == 0 && !node.named) by_id_.erase(found);
}

}  // namespace sprout::vfs
