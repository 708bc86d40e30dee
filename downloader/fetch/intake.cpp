#include "downloader/fetch/intake.hpp"

#include "core/crypto/sha256_each.hpp"

namespace sprout::downloader {

// Empty if it is damaged.
ByteView Intake::decode(const Downloaded& download) {
  if (download.wire.size() == download.located.chunk.size) return download.wire;
  Bytes& bytes = decoded_.emplace_back(download.located.chunk.size, '\0');
  const auto dictionaries = order_.dictionaries ? *order_.dictionaries : std::span<const DecodingDictionary>();
  return decode_chunk(download.wire, bytes, dictionaries) ? ByteView(bytes) : ByteView();
}

std::vector<Location> Intake::check_chunks(std::span<const Downloaded> downloads, bool wire_form) {
  std::vector<ByteView> decoded(downloads.size());
  std::ranges::transform(downloads, decoded.begin(), [&](const Downloaded& each) { return decode(each); });
  const std::vector<Hash> hashes = sha256_each(decoded);
  std::vector<Location> damaged;
  for (size_t i = 0; i < downloads.size(); ++i) {
    const auto& [chunk, location] = downloads[i].located;
    const ByteView wire = downloads[i].wire;
    const bool compressed = !order_.keep_decoded && stays_compressed({chunk, wire_form ? Location() : location});
    if (hashes[i] != chunk.hash) {
      damaged.push_back(location);
    } else if (wire.size() == chunk.size || (compressed && !needs_dictionary(wire, chunk.size))) {
      checked_.push_back({chunk, decoded[i], wire, location});
    } else {
      checked_.push_back({chunk, decoded[i]});
    }
  }
  return damaged;
}

bool Intake::check_results(const Delta& delta, std::vector<Bytes> results) {
  std::vector<ByteView> bytes(std::min(results.size(), delta.targets.size()));
  for (size_t i = 0; i < bytes.size(); ++i) bytes[i] = decoded_.emplace_back(std::move(results[i]));
  const std::vector<Hash> hashes = sha256_each(bytes);
  const size_t before = checked_.size();
  for (size_t i = 0; i < bytes.size(); ++i) {
    // It is kept under its own hash, so a short hash that matches by chance can never yield a wrong byte.
    if (short_hash(hashes[i]) != delta.targets[i]) continue;
    checked_.push_back({{hashes[i], static_cast<uint32_t>(bytes[i].size())}, bytes[i]});
  }
  return checked_.size() - before == delta.targets.size();
}

Bytes Intake::read_bases(const Delta& delta) const {
  Bytes bases;
  bases.reserve(std::min(delta.bases.size() * kMaxWireSize, kMaxDeltaBytes));
  for (const ShortHash hash : delta.bases) {
    const size_t start = bases.size();
    if (const auto found = store_.reader().find(hash)) {
      bases.resize(start + found->record.header.size);
      decode_chunk(found->record.stored, std::span(bases).subspan(start));
    } else if (const auto bytes = order_.shelf != nullptr ? order_.shelf->read_base(hash) : std::nullopt) {
      bases += *bytes;
    }
    if (bases.size() == start || bases.size() > kMaxDeltaBytes) fail(Fault::corrupt, "its base is gone or changed");
  }
  return bases;
}

uint64_t Intake::keep(uint64_t downloaded) const {
  if (order_.shelf == nullptr) return store_.put(checked_, downloaded);
  order_.shelf->take(checked_, downloaded);
  return 0;
}

}  // namespace sprout::downloader
