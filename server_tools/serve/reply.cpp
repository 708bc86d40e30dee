#include "server_tools/serve/reply.hpp"

#include <algorithm>

#include "core/os/file.hpp"
#include "core/path.hpp"

namespace sprout::ops {
namespace {

constexpr uint64_t kReadAhead = 4'000'000;

bool is_public(std::string_view path) {
  if (!is_canonical(path) || !is_utf8(path)) return false;
  while (!path.empty()) {
    const std::string_view name = take_name(path);
    if (name.starts_with('.') || name.size() > 255 || windows_objection(name)) return false;
  }
  return true;
}

std::optional<os::File> open_inside(const std::string& root, std::string_view asked) {
  const auto found = os::info_of_target(join(root, asked));
  if (!found || found->kind != os::FileKind::file) return std::nullopt;
  // A link may lead anywhere, so where it ends must pass too.
  const std::string path = os::absolute(join(root, asked));
  if (!is_within(path, root) || !is_public(*canonical(path.substr(root.size())))) return std::nullopt;
  return os::File::open_if_exists(path);
}

Served serve_file(os::File opened) {
  const auto file = std::make_shared<os::File>(std::move(opened));
  return {file->info().size, [file](Range rest, size_t most) {
            Bytes bytes(most, '\0');
            bytes.resize(file->read_at(rest.begin, bytes));
            return bytes;
          }};
}

// Only packs are large, and anything else may change between two requests to the bucket.
std::optional<Served> serve_from_bucket(const Repo& repo, const std::string& object) {
  std::optional<Bytes> whole;
  std::optional<uint64_t> size;
  if (object.starts_with("packs/")) {
    size = repo.size_of(object);
  } else if ((whole = repo.read(object))) {
    size = whole->size();
  }
  if (!size) return std::nullopt;
  return Served{*size, [&repo, object, held = whole.value_or(""), from = uint64_t{0}](Range rest, size_t most) mutable {
                  if (rest.begin < from || rest.begin >= from + held.size()) {
                    from = rest.begin;
                    held = repo.read_range(object, {from, std::min(rest.end, from + kReadAhead)});
                  }
                  return held.substr(rest.begin - from, most);
                }};
}

}  // namespace

std::optional<Served> open_served(const Repo& repo, std::string_view request_path) {
  const std::string_view asked =
      request_path.substr(std::min(request_path.find_first_not_of('/'), request_path.size()));
  if (asked.empty() || !is_public(asked)) return std::nullopt;
  const std::optional<std::string> root = repo.folder();
  if (!root) return serve_from_bucket(repo, std::string(asked));
  std::optional<os::File> file = open_inside(*root, asked);
  return file ? std::optional(serve_file(std::move(*file))) : std::nullopt;
}

std::optional<Range> select_range(int64_t first, int64_t last, uint64_t file_size) {
  const auto size = static_cast<int64_t>(file_size);
  const int64_t begin = first >= 0 ? first : size - std::min(last, size);
  const int64_t end = first >= 0 && last >= 0 && last < size ? last + 1 : size;
  if (begin >= end) return std::nullopt;
  return Range{static_cast<uint64_t>(begin), static_cast<uint64_t>(end)};
}

}  // namespace sprout::ops
