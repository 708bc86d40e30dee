#include "server_tools/publish/listings.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/parallel.hpp"
#include "core/path.hpp"

namespace sprout::ops {

std::vector<Listing> list_folders(std::span<const std::string> folders) {
  std::vector<Listing> listings(folders.size());
  parallel_for(folders.size(), [&](size_t i) {
    std::vector<std::string> names = os::list(folders[i]);
    std::ranges::sort(names);
    listings[i].reserve(names.size());
    for (std::string& name : names) listings[i].push_back({std::move(name)});
  });

  constexpr size_t kRun = 100;
  std::vector<std::pair<size_t, std::span<Listed>>> runs;  // each with its folder
  for (size_t i = 0; i < listings.size(); ++i) {
    const std::span<Listed> all = listings[i];
    for (size_t at = 0; at < all.size(); at += kRun)
      runs.emplace_back(i, all.subspan(at, std::min(kRun, all.size() - at)));
  }
  parallel_for(runs.size(), [&](size_t i) {
    try {
      for (Listed& each : runs[i].second) each.info = os::info(join(folders[runs[i].first], each.name));
    } catch (const Error&) {
    }
  });
  return listings;
}

}  // namespace sprout::ops
