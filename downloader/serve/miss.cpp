#include "downloader/serve/miss.hpp"

#include "downloader/plan/miss_plan.hpp"

namespace sprout::downloader {

MissStep next_step(const Reading& reading, const ipc::Request& request) {
  const Rank rank{request.urgency, request.priority, request.precedence};
  const auto has = [&](const Hash& chunk) { return reading.store.has(chunk); };
  MissPlan plan = plan_miss(reading.manifest, reading.index, has, request);
  if (plan.of_pages) return {reading.release->order_pages(std::move(plan.chunks), rank), std::move(plan.rest)};
  try {
    return {reading.release->order_chunks(std::move(plan.chunks), rank), std::move(plan.rest)};
  } catch (const PageMissing& dictionary) {
    return {reading.release->order_pages({dictionary.page()}, rank), request};
  }
}

}  // namespace sprout::downloader
