#include "downloader/fetch/intake.hpp"

#include "core/crypto/sha256_each.hpp"

namespace sprout::downloader {
namespace {

[[noreturn]] void fail_without_base() { fail(Fault::corrupt, "its base is gone or changed"); }

}  // namespace

// A damaged one comes out empty.
std::vector<ByteView> Intake::decode(std::span<const Downloaded> downloads) {
  size_t size = 0;
  for (const auto& [located, wire] : downloads) size += wire.size() == located.chunk.size ? 0 : located.chunk.size;
  char* next = decoded_.emplace_back(std::make_unique_for_overwrite<char[]>(size)).get();
  const auto dictionaries = order_.dictionaries ? *order_.dictionaries : std::span<const DecodingDictionary>();
  std::vector<ByteView> decoded(downloads.size());
  std::ranges::transform(downloads, decoded.begin(), [&](const Downloaded& each) {
    if (each.wire.size() == each.located.chunk.size) return each.wire;
    const std::span<char> out(std::exchange(next, next + each.located.chunk.size), each.located.chunk.size);
    return decode_chunk(each.wire, out, dictionaries) ? ByteView(out.data(), out.size()) : ByteView();
  });
  return decoded;
}

std::vector<Location> Intake::check_chunks(std::span<const Downloaded> downloads, bool wire_form) {
  const std::vector<ByteView> decoded = decode(downloads);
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
  for (size_t i = 0; i < bytes.size(); ++i) bytes[i] = rebuilt_.emplace_back(std::move(results[i]));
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
  constexpr size_t kFromShelfAtOnce = 32;
  Bytes bases;
  bases.reserve(std::min(delta.bases.size() * kMaxWireSize, kMaxDeltaBytes));
  std::vector<ShortHash> shelved;
  const auto read_shelved = [&] {
    if (shelved.empty()) return;
    const bool here = order_.shelf != nullptr && order_.shelf->append_bases(std::exchange(shelved, {}), bases);
    if (!here || bases.size() > kMaxDeltaBytes) fail_without_base();
  };
  for (const ShortHash hash : delta.bases) {
    const auto found = store_.reader().find(hash);
    if (!found) shelved.push_back(hash);
    if (found || shelved.size() == kFromShelfAtOnce) read_shelved();
    if (!found) continue;
    const size_t size = found->record.header.size;
    if (size == 0 || bases.size() + size > kMaxDeltaBytes) fail_without_base();
    bases.resize(bases.size() + size);
    decode_chunk(found->record.stored, std::span(bases).last(size));
  }
  read_shelved();
  return bases;
}

uint64_t Intake::keep(uint64_t downloaded) const {
  if (order_.shelf == nullptr) return store_.put(checked_, downloaded);
  order_.shelf->take(checked_, downloaded);
  return 0;
}

}  // namespace sprout::downloader
