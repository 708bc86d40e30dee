#include <algorithm>

#include "core/codec/deflate/recipe.hpp"
#include "core/codec/transform.hpp"
#include "core/codec/zip.hpp"
#include "core/format/binary.hpp"

// The deflate streams of zip archives, gzip files and a PNG's texts. A long stream is cut between blocks, into parts
// that each open alone. Such a part's hint is the byte that it starts in, the bits of that to skip, and the content
// just before.
//
// A recipe is the old part's counted hint, the part's last byte, whether it drops its first, and the stream's recipe.
namespace sprout {
namespace {

constexpr const char* kWhat = "a deflate stream's recipe";
constexpr uint64_t kLongStream = 4'000'000;
constexpr uint64_t kLongContent = 16'000'000;
constexpr size_t kLongestBlock = 4'000'000;
constexpr size_t kPngChunkHead = 88;  // with the longest keyword
constexpr size_t kMaxGzipHeader = 70'000;

// Where a stream starts, if the file is a gzip file.
std::optional<uint64_t> gzip_start(const FileView& file) {
  if (file.read(0, 3) != "\x1f\x8b\x08") return std::nullopt;
  const Bytes head = file.read(0, kMaxGzipHeader);
  BinaryReader in(head, "a gzip file");
  const auto flags = static_cast<uint8_t>(in.raw(10)[3]);
  if ((flags & 4) != 0) in.raw(in.fixed<uint16_t>());
  for (const int text : {8, 16}) {
    for (bool more = (flags & text) != 0; more;) more = in.fixed<char>() != '\0';
  }
  if ((flags & 2) != 0) in.raw(2);
  return head.size() - in.rest().size();
}

// A part's bytes with what its hint adds.
class Stretch {
 public:
  Stretch(ByteView bytes, ByteView hint) : hint_(hint), stream_(Bytes(hint.substr(0, 1)).append(bytes)) {
    deflate::require(hint.empty() || (hint.size() >= 2 && hint[1] >= 1 && hint[1] <= 8));
  }
  deflate::Reader reader(size_t room) const {
    if (hint_.empty()) return {stream_, room};
    const auto bits = static_cast<uint32_t>(static_cast<uint8_t>(hint_[1]));
    return {ByteView(stream_).substr(bits / 8), room, bits % 8, hint_.substr(2)};
  }
  bool shares_a_byte() const { return !hint_.empty() && hint_[1] != 8; }

 private:
  ByteView hint_;
  Bytes stream_;
};

// Returns where the stream ends.
uint64_t cut_stream(const FileView& file, Range range, const std::string& name, std::vector<Part>& parts) {
  Bytes hint;
  for (bool ended = false; !ended;) {
    const Bytes bytes =
        file.read(range.begin, static_cast<size_t>(std::min(range.size(), kLongStream + kLongestBlock)));
    const Stretch stretch(bytes, hint);
    deflate::Reader reader = stretch.reader(kMaxContentSize);
    while (!ended && reader.bits_read() / 8 < kLongStream && reader.content().size() < kLongContent) {
      ended = reader.next().last;
    }
    const size_t size = static_cast<size_t>((reader.bits_read() + 7) / 8) - (stretch.shares_a_byte() ? 1 : 0);
    const Bytes& content = reader.content();
    parts.push_back({{range.begin, range.begin + size}, name, hint, content.size()});
    range.begin += size;
    hint = Bytes{bytes.at(size - 1), static_cast<char>((reader.bits_read() + 7) % 8 + 1)} +
           content.substr(content.size() - std::min(content.size(), deflate::kWindowSize));
  }
  return range.begin;
}

// Image editors leave kilobytes of compressed EXIF in each file, much alike from one to the next. This reads the chunks
// as the PNG transform lays them out: with no checksums, and no image data.
std::vector<Part> find_texts(const FileView& chunks) {
  std::vector<Part> parts;
  Bytes head = chunks.read(0, kPngChunkHead);
  for (uint64_t at = 0; head.size() >= 8 && head.substr(4, 4) != "IEND"; head = chunks.read(at, kPngChunkHead)) {
    uint64_t size = 0;
    for (const char byte : head.substr(0, 4)) size = size << 8 | static_cast<uint8_t>(byte);
    const Bytes type = head.substr(4, 4);
    const uint64_t end = at + 8 + (type == "IDAT" ? 0 : size);
    // A keyword, its zero, the method and zlib's header come before the stream, and a checksum after it.
    if (const size_t zero = head.find('\0', 8); (type == "zTXt" || type == "iCCP") && zero != Bytes::npos) {
      parts.push_back({{at + zero + 4, end - 4}, head.substr(8, zero - 8)});
    }
    at = end;
  }
  return parts;
}

std::vector<Part> find(const FileView& file) {
  if (file.read(3, 5) == "\rIHDR") return find_texts(file);
  std::vector<Part> parts;
  if (const std::optional<uint64_t> start = gzip_start(file)) {
    cut_stream(file, {*start, file.size}, "", parts);
    return parts;
  }
  const auto read = [&](Range range) { return file.read(range.begin, static_cast<size_t>(range.size())); };
  for (const ZipMember& member : list_zip(file.size, read)) {
    if (member.method != ZipMember::kDeflated || member.encrypted) continue;
    if (member.data.size() <= kLongStream && member.size <= kLongContent) {
      parts.push_back({member.data, member.name, {}, member.size});
      continue;
    }
    try {
      cut_stream(file, member.data, member.name, parts);
    } catch (const Error&) {  // the other members may be sound
    }
  }
  return parts;
}

std::optional<Opened> open(const PartBytes& part, const PartBytes& old) {
  const Stretch stretch(part.bytes, part.hint);
  deflate::Inflated inflated = deflate::inflate_with_recipe(stretch.reader(kMaxContentSize));
  BinaryWriter recipe;
  recipe.counted(old.hint).fixed(part.bytes.back()).varint(stretch.shares_a_byte() ? 1 : 0).raw(inflated.recipe);
  return Opened{recipe.take(), std::move(inflated.content), inflated.cost + old.bytes.size() / 50};
}

Bytes open_old(ByteView recipe, ByteView old, size_t room) {
  return Stretch(old, BinaryReader(recipe, kWhat).counted()).reader(room).take_content();
}

Bytes close(ByteView recipe, ByteView content, ByteView /*old*/, size_t size) {
  BinaryReader in(recipe, kWhat);
  in.counted();
  const auto last = in.fixed<char>();
  const size_t dropped = in.at_most(size_t{1});
  Bytes stream = deflate::deflate_by_recipe(in.rest(), content, size + dropped);
  in.require(size > 0 && stream.size() == size + dropped);
  stream.back() = last;
  return stream.erase(0, dropped);
}

}  // namespace

extern const Transform kDeflate{1, "deflate", find, open, open_old, close};

}  // namespace sprout
