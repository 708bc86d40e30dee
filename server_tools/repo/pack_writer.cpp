#include "server_tools/repo/pack_writer.hpp"

#include "core/format/release.hpp"
#include "core/running_hash.hpp"

namespace sprout::ops {
namespace {

constexpr size_t kUploadsAtOnce = 4;
constexpr size_t kPartSize = 1 << 19;  // whole pages, and few enough to stay in the processor's cache

}  // namespace

// Passes its bytes on as they come, and works out their pack_id() on the way.
class PackWriter::OpenPack {
 public:
  explicit OpenPack(Repo& repo) : upload_(repo.start_upload("packs", kFullPackSize)) { part_.reserve(kPartSize); }

  size_t size() const { return size_; }

  void add(ByteView bytes) {
    size_ += bytes.size();
    while (!bytes.empty()) {
      const ByteView fitting = bytes.substr(0, kPartSize - part_.size());
      part_ += fitting;
      bytes.remove_prefix(fitting.size());
      if (part_.size() == kPartSize) pass_on();
    }
  }

  std::pair<PackId, std::unique_ptr<Upload>> close() {
    pass_on();
    return {hash_.pack_id(), std::move(upload_)};
  }

 private:
  void pass_on() {
    hash_.add(part_);
    upload_->append(part_);
    part_.clear();
  }

  std::unique_ptr<Upload> upload_;
  RunningHash hash_;
  Bytes part_;
  size_t size_ = 0;
};

PackWriter::PackWriter(Repo& repo) : repo_(repo) {}

PackWriter::~PackWriter() = default;

Slot PackWriter::add(ByteView wire) {
  if (open_ && open_->size() + wire.size() > kFullPackSize) close_pack();
  if (!open_) open_ = std::make_unique<OpenPack>(repo_);
  const Slot slot{static_cast<uint32_t>(names_.size()), static_cast<uint32_t>(open_->size()),
                  static_cast<uint32_t>(wire.size())};
  open_->add(wire);
  return slot;
}

void PackWriter::add_pack(ByteView pack) {
  close_pack();
  add(pack);
  close_pack();
}

void PackWriter::flush() {
  close_pack();
  wait_for_all_but(0);
}

void PackWriter::close_pack() {
  if (!open_) return;
  const std::unique_ptr<OpenPack> pack = std::move(open_);
  auto [name, upload] = pack->close();
  names_.push_back(name);
  wait_for_all_but(kUploadsAtOnce - 1);
  const auto finish = [this, size = pack->size()](const PackId& id, std::unique_ptr<Upload> whole) {
    if (watch_) watch_(id, whole->read());
    if (whole->finish(pack_object(id))) bytes_written_ += size;
  };
  finishing_.push_back(std::async(std::launch::async, finish, name, std::move(upload)));
}

void PackWriter::wait_for_all_but(size_t count) {
  while (finishing_.size() > count) {
    std::future<void> oldest = std::move(finishing_.front());
    finishing_.pop_front();
    oldest.get();
  }
}

}  // namespace sprout::ops
