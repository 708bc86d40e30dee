#pragma once

#include <functional>
#include <optional>
#include <string>

namespace sprout {

// Gives the target of the link at a path below some root, or nothing if no link is there.
using LinkReader = std::function<std::optional<std::string>(const std::string& path)>;

// Where a path ends up when its links are followed, which need not exist. Empty if any step leaves the root.
std::optional<std::string> follow_within(std::string path, const LinkReader& read_link);

}  // namespace sprout
