#include "server_tools/serve/reply.hpp"

#include <algorithm>

#include "core/path.hpp"

namespace sprout::ops {
namespace {

bool is_public(std::string_view path) {
  if (!is_canonical(path) || !is_utf8(path)) return false;
  while (!path.empty()) {
    const std::string_view name = take_name(path);
    if (name.starts_with('.') || name.size() > 255 || windows_objection(name)) return false;
  }
  return true;
}

}  // namespace

std::optional<os::File> open_served_file(const std::string& root, std::string_view request_path) {
  const std::string_view asked =
      request_path.substr(std::min(request_path.find_first_not_of('/'), request_path.size()));
  if (!is_public(asked)) return std::nullopt;
  const auto found = os::info_of_target(join(root, asked));
  if (!found || found->kind != os::FileKind::file) return std::nullopt;
  // A link may lead anywhere, so where it ends must pass too.
  const std::string path = os::absolute(join(root, asked));
  if (!is_within(path, root) || !is_public(*canonical(path.substr(root.size())))) return std::nullopt;
  return os::File::open_if_exists(path);
}

std::optional<Range> select_range(int64_t first, int64_t last, uint64_t file_size) {
  const auto size = static_cast<int64_t>(file_size);
  const int64_t begin = first >= 0 ? first : size - std::min(last, size);
  const int64_t end = first >= 0 && last >= 0 && last < size ? last + 1 : size;
  if (begin >= end) return std::nullopt;
  return Range{static_cast<uint64_t>(begin), static_cast<uint64_t>(end)};
}

}  // namespace sprout::ops
