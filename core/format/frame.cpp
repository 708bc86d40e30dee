#include "core/format/frame.hpp"

#include <zstd.h>

namespace sprout {

Bytes frame_or_raw(ByteView chunk, const FrameSettings& settings) {
  thread_local const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(), &ZSTD_freeCCtx);
  thread_local Bytes frame;
  frame.resize(std::max(frame.size(), ZSTD_compressBound(chunk.size())));
  ZSTD_CCtx_reset(context.get(), ZSTD_reset_session_only);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_compressionLevel, settings.level);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_minMatch, settings.shortest_match);
  const size_t size = settings.dictionary != nullptr
                          ? ZSTD_compress_usingCDict(context.get(), frame.data(), frame.size(), chunk.data(),
                                                     chunk.size(), settings.dictionary->get())
                          : ZSTD_compress2(context.get(), frame.data(), frame.size(), chunk.data(), chunk.size());
  if (ZSTD_isError(size) != 0) fail(Fault::io, "cannot compress: {}", ZSTD_getErrorName(size));
  return Bytes(size < chunk.size() ? ByteView(frame).substr(0, size) : chunk);
}

}  // namespace sprout
