#include "server_tools/health/log_lines.hpp"

#include "core/byte_order_mark.hpp"

#define ZLIB_CONST
#include <zlib.h>

#include <algorithm>
#include <cstdio>
#include <memory>

#include "core/error.hpp"
#include "core/os/file.hpp"

namespace sprout::ops {
namespace {

constexpr size_t kBlockSize = 1 << 18;

using Use = std::function<void(std::string_view)>;

class Blocks {
 public:
  explicit Blocks(const std::string& path) {
    if (path != "-") file_.emplace(path, os::Open::read);
  }

  // Empty at the end.
  ByteView next() {
    const size_t count = file_ ? file_->read_at(offset_, block_) : std::fread(block_.data(), 1, block_.size(), stdin);
    offset_ += count;
    return {block_.data(), count};
  }

 private:
  std::optional<os::File> file_;
  uint64_t offset_ = 0;
  Bytes block_ = Bytes(kBlockSize, '\0');
};

class Lines {
 public:
  explicit Lines(const Use& use) : use_(use) {}

  void feed(ByteView bytes) {
    while (!bytes.empty()) {
      const ByteView part = {bytes.begin(), std::ranges::find_if(bytes, [](char c) { return c == '\n' || c == '\r'; })};
      line_ += part.substr(0, kMaxLogLine - line_.size());
      if (part.size() == bytes.size()) return;
      bytes.remove_prefix(part.size() + 1);
      end_line();
    }
  }

  void end_line() {
    if (line_.starts_with(kByteOrderMark)) line_.erase(0, kByteOrderMark.size());
    if (!line_.empty()) use_(line_);
    line_.clear();
  }

 private:
  const Use& use_;
  std::string line_;
};

// Several gzip files may have been joined into one.
void unzip(const std::string& path, Blocks& blocks, ByteView first, Lines& lines) {
  z_stream stream{};
  if (inflateInit2(&stream, MAX_WBITS + 16) != Z_OK) throw std::bad_alloc();
  const std::unique_ptr<z_stream, decltype(&inflateEnd)> tidy(&stream, &inflateEnd);
  Bytes out(kBlockSize, '\0');
  bool whole = false;
  for (ByteView block = first; !block.empty(); block = blocks.next()) {
    stream.next_in = reinterpret_cast<const Bytef*>(block.data());
    stream.avail_in = static_cast<uInt>(block.size());
    do {
      stream.next_out = reinterpret_cast<Bytef*>(out.data());
      stream.avail_out = static_cast<uInt>(out.size());
      const int result = inflate(&stream, Z_NO_FLUSH);
      lines.feed({out.data(), out.size() - stream.avail_out});
      if (result == Z_BUF_ERROR) break;
      if (result != Z_OK && result != Z_STREAM_END) fail(Fault::corrupt, "{} is a damaged gzip file", path);
      whole = result == Z_STREAM_END;
      if (whole) inflateReset(&stream);
    } while (stream.avail_in > 0 || stream.avail_out == 0);
  }
  if (!whole) fail(Fault::corrupt, "{} is a gzip file that ends early", path);
}

}  // namespace

void read_log_lines(const std::string& path, const Use& use) {
  Blocks blocks(path);
  Lines lines(use);
  ByteView block = blocks.next();
  if (block.starts_with("\xFF\xFE")) fail(Fault::invalid, "{} is UTF-16; save it as UTF-8", path);
  if (block.starts_with("\x1F\x8B")) {
    unzip(path, blocks, block, lines);
  } else {
    for (; !block.empty(); block = blocks.next()) lines.feed(block);
  }
  lines.end_line();
}

}  // namespace sprout::ops
