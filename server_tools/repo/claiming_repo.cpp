#include "server_tools/repo/claiming_repo.hpp"

#include "core/path.hpp"
#include "server_tools/repo/channel_history.hpp"

namespace sprout::ops {
namespace {

ObjectNames layouts_named(const std::string& object, const std::optional<Bytes>& bytes) {
  ObjectNames layouts;
  if (const std::optional<SignedChannel> stored = open_if_sound(bytes, std::string(name_of(object)))) {
    for (const ReleaseRef& ref : named_releases(stored->channel)) layouts.insert(layout_object(ref));
  }
  return layouts;
}

void claim_new(Claim& claim, const std::string& object) {
  if (object.starts_with("packs/") || object.starts_with("layouts/")) claim.add({object});
}

class ClaimingUpload final : public Upload {
 public:
  ClaimingUpload(std::unique_ptr<Upload> upload, Claim& claim) : upload_(std::move(upload)), claim_(claim) {}

  void append(ByteView bytes) override { upload_->append(bytes); }
  Bytes read() const override { return upload_->read(); }
  bool finish(const std::string& object) override {
    claim_new(claim_, object);
    return upload_->finish(object);
  }

 private:
  std::unique_ptr<Upload> upload_;
  Claim& claim_;
};

}  // namespace

bool ClaimingRepo::write_once(const std::string& object, ByteView bytes) {
  claim_new(claim_, object);
  return repo_->write_once(object, bytes);
}

std::unique_ptr<Upload> ClaimingRepo::start_upload(const std::string& folder, size_t expected_size) {
  return std::make_unique<ClaimingUpload>(repo_->start_upload(folder, expected_size), claim_);
}

// NOLINTNEXTLINE(bugprone-exception-escape): it is no std::swap
bool ClaimingRepo::swap(const std::string& object, const std::optional<Bytes>& expected, ByteView bytes) {
  if (object.starts_with("channels/")) {
    ObjectNames added = layouts_named(object, Bytes(bytes));
    for (const std::string& layout : layouts_named(object, expected)) added.erase(layout);
    claim_.add(added);
    // gc removes a layout before its packs, so one that exists is whole.
    for (const std::string& layout : added) {
      if (repo_->size_of(layout)) continue;
      fail(Fault::not_found, "gc has removed version {} from {}; publish it again, or choose another",
           name_of(parent_of(layout)), address());
    }
  }
  return repo_->swap(object, expected, bytes);
}

}  // namespace sprout::ops
