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

  std::vector<std::pair<size_t, Listed*>> all;  // each with its folder
  for (size_t i = 0; i < listings.size(); ++i) {
    for (Listed& each : listings[i]) all.emplace_back(i, &each);
  }
  parallel_over_files(all.size(), [&](size_t i) {
    const auto [folder, listed] = all[i];
    try {
      listed->info = os::info(join(folders[folder], listed->name));
    } catch (const Error&) {  // the scan looks again, unless the rules exclude it
    }
  });
  return listings;
}

}  // namespace sprout::ops
