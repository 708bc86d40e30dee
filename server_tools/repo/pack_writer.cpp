#include "server_tools/repo/pack_writer.hpp"

#include "core/format/release.hpp"

namespace sprout::ops {
namespace {

// Two are in memory at once, and a default boot set fits one.
constexpr size_t kFullPackSize = kMaxPackSize / 2;

}  // namespace

Slot PackWriter::add(ByteView wire) {
  if (open_.size() + wire.size() > kFullPackSize) close_pack();
  open_.reserve(kFullPackSize);
  const Slot slot{closed_count_, static_cast<uint32_t>(open_.size()), static_cast<uint32_t>(wire.size())};
  open_ += wire;
  return slot;
}

void PackWriter::flush() {
  close_pack();
  wait();
}

PackId PackWriter::store(ByteView pack) {
  const PackId name = pack_id(pack);
  if (repo_.write_once(pack_object(name), pack)) bytes_written_ += pack.size();
  return name;
}

void PackWriter::close_pack() {
  if (open_.empty()) return;
  wait();
  closed_.swap(open_);
  open_.clear();
  ++closed_count_;
  writing_ = std::async(std::launch::async, [this] { return store(closed_); });
}

void PackWriter::wait() {
  if (writing_.valid()) names_.push_back(writing_.get());
}

}  // namespace sprout::ops
