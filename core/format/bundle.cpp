#include "core/format/bundle.hpp"

#include <zstd.h>

#include <algorithm>
#include <cctype>
#include <memory>

#include "core/format/binary.hpp"

namespace sprout {
namespace {

constexpr uint8_t kFormat = 1;
constexpr int kWindowLog = 25;  // spans all the programs
constexpr const char* kWhat = "the bundle of programs";

bool is_plain_name(std::string_view name) {
  const auto allowed = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '.' || c == '-' || c == '_' || c == '+';
  };
  return !name.empty() && name.front() != '.' && std::ranges::all_of(name, allowed);
}

}  // namespace

Bytes encode_bundle(const Bundle& files, int level) {
  BinaryWriter joined;
  for (const auto& [name, bytes] : files) {
    if (!is_plain_name(name)) fail(Fault::invalid, "'{}' cannot be among the programs; use letters and digits", name);
    joined.counted(name).counted(bytes);
  }
  const ByteView plain = joined.view();
  if (plain.size() > kMaxBundleSize)
    fail(Fault::invalid, "the programs take over {} bytes; strip them", kMaxBundleSize);
  const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(), &ZSTD_freeCCtx);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_compressionLevel, level);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_windowLog, kWindowLog);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_enableLongDistanceMatching, 1);
  Bytes frame(ZSTD_compressBound(plain.size()), '\0');
  const size_t size = ZSTD_compress2(context.get(), frame.data(), frame.size(), plain.data(), plain.size());
  if (ZSTD_isError(size) != 0) fail(Fault::io, "cannot compress the programs: {}", ZSTD_getErrorName(size));
  return BinaryWriter().fixed(kFormat).varint(plain.size()).raw({frame.data(), size}).take();
}

Bundle decode_bundle(ByteView bytes) {
  BinaryReader in(bytes, kWhat);
  in.version(kFormat);
  Bytes plain(static_cast<size_t>(in.at_most(kMaxBundleSize)), '\0');
  const ByteView frame = in.rest();
  in.require(ZSTD_decompress(plain.data(), plain.size(), frame.data(), frame.size()) == plain.size());
  Bundle files;
  for (BinaryReader list(plain, kWhat); !list.done();) {
    const std::string name(list.counted());
    list.require(is_plain_name(name));
    files[name] = list.counted();
  }
  return files;
}

}  // namespace sprout
