#include "core/pack_namer.hpp"

#include <xxhash.h>

#include <new>

namespace sprout {

PackNamer::PackNamer() : state_(XXH3_createState(), &XXH3_freeState) {
  if (!state_) throw std::bad_alloc();
  XXH3_128bits_reset(state_.get());
}

void PackNamer::add(ByteView part) { XXH3_128bits_update(state_.get(), part.data(), part.size()); }

PackId PackNamer::name() const {
  XXH128_canonical_t canonical;
  XXH128_canonicalFromHash(&canonical, XXH3_128bits_digest(state_.get()));
  return PackId::from({reinterpret_cast<const char*>(canonical.digest), sizeof canonical.digest});
}

PackId pack_id(ByteView pack) {
  PackNamer namer;
  namer.add(pack);
  return namer.name();
}

}  // namespace sprout
