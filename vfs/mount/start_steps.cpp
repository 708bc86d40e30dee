#include "vfs/mount/start_steps.hpp"

#include <algorithm>

#include "core/files.hpp"
#include "core/format/binary.hpp"
#include "core/path.hpp"

namespace sprout::vfs {
namespace {

using Kind = StartStep::Kind;

constexpr uint8_t kFormat = 1;

}  // namespace

StartSteps::~StartSteps() {
  if (!noted_.empty()) save(merged(load()));
}

std::vector<StartStep> StartSteps::earlier() const {
  std::vector<StartStep> steps;
  for (Kept& kept : load()) steps.push_back(std::move(kept.step));
  return steps;
}

void StartSteps::note(StartStep step) {
  const std::scoped_lock lock(mutex_);
  if (noted_.size() >= kMostSteps) return;
  noted_.emplace(std::move(step), (Clock::now() - started_) / std::chrono::microseconds(1));
}

void StartSteps::note_read(const std::string& path, uint64_t file_size, Range range) {
  constexpr uint64_t kBlock = StartStep::kBlock;
  for (uint64_t offset = range.begin / kBlock * kBlock; offset < std::min(range.end, file_size); offset += kBlock) {
    note({Kind::read, path, offset, file_size});
  }
}

// The kernel says nothing of the steps that it could answer itself. So they stay for a while, but for the reads of a
// file that the game no longer opens, or whose contents an update has moved.
StartSteps::Timeline StartSteps::merged(const Timeline& old) const {
  Timeline steps;
  for (const auto& [step, time] : noted_) steps.push_back({time, step});
  for (const auto& [time, step, runs] : old) {
    const bool is_of_use = step.kind != Kind::read || noted_.contains({Kind::read, step.path, 0, step.file_size});
    if (!is_of_use || runs + 1 >= kMostRuns || noted_.contains(step)) continue;
    steps.push_back({time, step, static_cast<uint8_t>(runs + 1)});
  }
  std::ranges::sort(steps);
  size_t count = 0;
  for (uint64_t read = 0; count < std::min(steps.size(), kMostSteps); ++count) {
    if (read += steps[count].step.size(); read > kMostRead) break;
  }
  steps.resize(count);
  return steps;
}

StartSteps::Timeline StartSteps::load() const try {
  const Bytes bytes = read_file(file_);
  BinaryReader reader(bytes, "the steps of a start");
  reader.version(kFormat);
  Timeline steps(reader.at_most(kMostSteps));
  for (auto& [time, step, runs] : steps) {
    time = reader.varint();
    runs = reader.at_most(kMostRuns);
    step = {reader.at_most(Kind::read), std::string(reader.counted()), reader.varint(), reader.varint()};
    reader.require(is_canonical(step.path) && step.offset <= step.file_size);
  }
  return steps;
} catch (const Error&) {
  return {};
}

void StartSteps::save(const Timeline& steps) const try {
  BinaryWriter writer;
  writer.fixed(kFormat).varint(steps.size());
  for (const auto& [time, step, runs] : steps) {
    writer.varint(time).varint(runs).varint(static_cast<uint8_t>(step.kind));
    writer.counted(step.path).varint(step.offset).varint(step.file_size);
  }
  replace_file(file_, writer.view());
} catch (const Error&) {  // the next start is only slower
}

}  // namespace sprout::vfs
