#include "server_tools/publish/boot_report.hpp"

#include <algorithm>

namespace sprout::ops {
namespace {

void sort_largest_first(std::vector<BootFile>& files) {
  std::ranges::stable_sort(files, std::greater(), &BootFile::wire_size);
}

// A larger budget may bring in the whole trees, which then take up to a tenth of it.
double fitting_megabytes(const Layout& layout, uint64_t kept) {
  const uint64_t size = kept + layout.boot_size + (layout.trees_in_boot_set ? 0 : layout.boot_size / 9);
  const uint64_t tenths = size / 100'000 + 1;
  return static_cast<double>(tenths) / 10;
}

}  // namespace

std::vector<BootGroup> group_by_reason(const Build& build, std::span<const BootPiece> boot) {
  std::map<Reason, std::map<size_t, uint64_t>> sizes;
  for (const auto& [piece, size] : boot) sizes[piece.reason][piece.entry] += size;
  std::vector<BootGroup> groups;
  for (const auto& [reason, files] : sizes) {
    BootGroup& group = groups.emplace_back(BootGroup{reason});
    for (const auto& [entry, size] : files) {
      group.files.push_back({build.entries[entry].path, size});
      group.wire_size += size;
    }
    sort_largest_first(group.files);
  }
  return groups;
}

std::string describe_excess(const BootReport& report, const Layout& layout, uint64_t boot_budget) {
  constexpr size_t kNamed = 10;
  std::vector<BootFile> files;
  for (const BootGroup& group : report.groups) files.insert(files.end(), group.files.begin(), group.files.end());
  sort_largest_first(files);
  std::string text = fmt::format(
      "the boot set needs {} and the rest of an installer {}, which is {} more than the boot_budget of {}; "
      "raise it to \"{:.1f}MB\"{}",
      format_size(layout.boot_size), format_size(report.kept),
      format_size(layout.boot_size + report.kept - boot_budget), format_size(boot_budget),
      fitting_megabytes(layout, report.kept),
      files.empty() ? "" : ", or shrink or give stand-ins to the largest files:");
  for (size_t i = 0; i < std::min(files.size(), kNamed); ++i) {
    text += fmt::format("\n  {:>9}  {}", format_size(files[i].wire_size), files[i].path);
  }
  return text;
}

}  // namespace sprout::ops
