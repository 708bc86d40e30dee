#include "core/running_hash.hpp"

#include <xxhash.h>

#include <new>

namespace sprout {

RunningHash::RunningHash() : state_(XXH3_createState(), &XXH3_freeState) {
  if (!state_) throw std::bad_alloc();
  XXH3_128bits_reset(state_.get());
}

void RunningHash::add(ByteView part) { XXH3_128bits_update(state_.get(), part.data(), part.size()); }

PackId RunningHash::pack_id() const {
  XXH128_canonical_t canonical;
  XXH128_canonicalFromHash(&canonical, XXH3_128bits_digest(state_.get()));
  return PackId::from({reinterpret_cast<const char*>(canonical.digest), sizeof canonical.digest});
}

// XXH3's two widths differ only in this last step.
uint64_t RunningHash::checksum() const { return XXH3_64bits_digest(state_.get()); }

PackId pack_id(ByteView pack) {
  RunningHash hash;
  hash.add(pack);
  return hash.pack_id();
}

}  // namespace sprout
