#include <zlib.h>

#include <array>
#include <atomic>
#include <mutex>

#include "core/codec/deflate/recipe.hpp"
#include "core/codec/image/pixels.hpp"
#include "core/codec/transform.hpp"
#include "core/format/binary.hpp"

// PNG images, alone or inside another file. The content is the image's chunks less their checksums and the image data.
// Pictures with 8-bit channels are coded as pixels in the recipe; the rows of the others follow in the content.
//
// A recipe is: whether it has pixels; the size of those chunks; the zlib header; the deflate stream's counted recipe;
// and then the filters and pixels.
namespace sprout {
namespace {

constexpr const char* kWhat = "a PNG image";
constexpr ByteView kSignature = "\x89PNG\r\n\x1a\n";
constexpr uint64_t kLongestSearched = 32'000'000;
constexpr uint64_t kMaxRowsSize = 68'000'000;  // 4096 by 4096, with alpha
constexpr uint64_t kMaxPixels = 17'000'000;
constexpr uint64_t kManyPixels = 5'000'000;
constexpr uint32_t kMaxSide = 16384;
constexpr uint64_t kMostShrunk = 1040;  // by deflate

uint32_t read_number(BinaryReader& in) {
  uint32_t number = 0;
  for (const char byte : in.raw(4)) number = number << 8 | static_cast<uint8_t>(byte);
  return number;
}

void write_number(Bytes& out, uint64_t number) {
  for (int shift = 24; shift >= 0; shift -= 8) out += static_cast<char>(number >> shift);
}

const Bytef* zlib_bytes(ByteView bytes) { return reinterpret_cast<const Bytef*>(bytes.data()); }

image::Shape shape_of(ByteView chunks, uint64_t file_size) {
  BinaryReader in(chunks, kWhat);
  in.require(in.raw(8).ends_with("\rIHDR"));
  image::Shape shape{read_number(in), read_number(in), in.fixed<uint8_t>(), in.fixed<uint8_t>()};
  shape.interlaced = in.raw(3)[2] != 0;
  in.require(shape.width - 1 < kMaxSide && shape.height - 1 < kMaxSide && shape.colour_type <= 6 &&
             uint64_t{shape.width} * shape.height <= kMaxPixels && std::has_single_bit(shape.depth) &&
             shape.depth <= 16 && (shape.depth >= 8 || shape.channels() == 1));
  in.require(shape.rows_size() <= std::min(kMaxRowsSize, kMostShrunk * file_size));
  return shape;
}

struct Png {
  // Reads up to the last chunk.
  explicit Png(ByteView file) {
    BinaryReader in(file, kWhat);
    in.require(in.raw(kSignature.size()) == kSignature);
    for (ByteView type; type != "IEND"; in.raw(4)) {
      const uint32_t length = read_number(in);
      type = in.raw(4);
      const ByteView body = in.raw(length);
      write_number(chunks, length);
      chunks += type;
      (type == "IDAT" ? stream : chunks) += body;
      if (type == "PLTE") palette = body;
      if (type == "tRNS") opacity = body;
    }
    size = file.size() - in.rest().size();
    shape = shape_of(chunks, size);
    in.require(stream.size() > 6);
  }

  deflate::Reader reader() const {
    return {ByteView(stream).substr(2, stream.size() - 6), static_cast<size_t>(shape.rows_size())};
  }
  image::Picture picture(ByteView rows, Bytes& filters) const {
    BinaryReader(rows, kWhat).require(rows.size() == shape.rows_size());
    return image::unfilter(rows, shape, filters);
  }

  size_t size = 0;
  image::Shape shape;
  Bytes chunks;
  Bytes stream;
  ByteView palette;
  ByteView opacity;
};

Bytes assemble(ByteView chunks, ByteView stream) {
  BinaryReader in(chunks, kWhat);
  BinaryReader data(stream, kWhat);
  Bytes file(kSignature);
  while (!in.done()) {
    const uint32_t length = read_number(in);
    write_number(file, length);
    const size_t start = file.size();
    const ByteView type = in.raw(4);
    file.append(type).append((type == "IDAT" ? data : in).raw(length));
    write_number(file, crc32_z(0, zlib_bytes(file) + start, file.size() - start));
  }
  return file;
}

// Coding takes some 24 bytes a pixel, so only `kAtOnce` large pictures go at a time. Only rebuilds ever wait here.
template <size_t kAtOnce>
std::unique_lock<std::mutex> wait_for_room(const image::Shape& shape, ByteView old) {
  static std::array<std::mutex, kAtOnce> rooms;
  static std::atomic<size_t> turn = 0;
  const auto is_large = [](const image::Shape& each) { return uint64_t{each.width} * each.height > kManyPixels; };
  if (!is_large(shape) &&
      (old.size() <= kSignature.size() || !is_large(shape_of(old.substr(kSignature.size()), old.size()))))
    return {};
  return std::unique_lock(rooms[turn++ % kAtOnce]);
}

// Returns the cost.
uint64_t code_picture(RangeCoder& coder, const image::Shape& shape, Bytes& filters, image::Picture& picture,
                      ByteView old) {
  std::array<SymbolOdds<3>, 64> odds;
  size_t last = 0;
  for (char& filter : filters) {
    last = (8 * last + coder.symbol(static_cast<uint8_t>(filter), odds[last])) % odds.size();
    filter = static_cast<char>(last % 8);
  }
  image::Picture before;
  if (!old.empty()) {
    const Png png(old);
    Bytes unused;
    before = png.picture(png.reader().take_content(), unused);
    image::convert(before, png.shape, png.palette, png.opacity, shape);
  }
  return image::code_pixels(coder, picture, shape.channels(), before) + before.pixels.size() / 30 +
         shape.rows_size() / 200;
}

std::vector<Part> find(const FileView& file) {
  if (file.size > kLongestSearched) return {};
  const Bytes bytes = file.read(0, static_cast<size_t>(file.size));
  std::vector<Part> parts;
  int failures = 0;  // each may have read far
  for (size_t at = bytes.find(kSignature); at != Bytes::npos && failures < 16; at = bytes.find(kSignature, at)) {
    try {
      const Png png(ByteView(bytes).substr(at));
      parts.push_back({{at, at + png.size}, "", {}, png.shape.rows_size() / 4});
      at += png.size;
    } catch (const Error&) {
      ++at;
      ++failures;
    }
  }
  return parts;
}

std::optional<Opened> open(const PartBytes& part, const PartBytes& old) {
  const Png png(part.bytes);
  const auto room = wait_for_room<3>(png.shape, old.bytes);
  deflate::Inflated rows = deflate::inflate_with_recipe(png.reader());
  const bool as_pixels = png.shape.depth == 8 && png.shape.colour_type != 3;
  BinaryWriter recipe;
  recipe.varint(as_pixels ? 1 : 0).varint(png.chunks.size()).raw(png.stream.substr(0, 2)).counted(rows.recipe);
  if (!as_pixels) return Opened{recipe.take(), png.chunks + rows.content, rows.cost + old.bytes.size() / 50};
  Bytes filters;
  image::Picture picture = png.picture(std::exchange(rows.content, {}), filters);
  RangeCoder coder;
  const uint64_t cost = code_picture(coder, png.shape, filters, picture, old.bytes);
  return Opened{recipe.raw(coder.finish()).take(), png.chunks, rows.cost + cost};
}

Bytes open_old(ByteView recipe, ByteView old, size_t room) {
  const Png png(old);
  BinaryReader in(recipe, kWhat);
  const bool as_pixels = in.varint() != 0;
  in.require(png.chunks.size() + (as_pixels ? 0 : png.shape.rows_size()) <= room);
  return as_pixels ? png.chunks : png.chunks + png.reader().take_content();
}

Bytes close(ByteView recipe, ByteView content, ByteView old, size_t size) {
  BinaryReader in(recipe, kWhat);
  const bool as_pixels = in.varint() != 0;
  const ByteView chunks = content.substr(0, in.at_most(std::min(content.size(), size)));
  Bytes stream(in.raw(2));
  const ByteView deflating = in.counted();
  ByteView rows = content.substr(chunks.size());
  std::unique_lock<std::mutex> room;
  Bytes filtered;
  if (as_pixels) {
    const image::Shape shape = shape_of(chunks, size);
    in.require(shape.depth == 8);
    room = wait_for_room<1>(shape, old);
    image::Picture picture{shape.width, shape.height, std::vector<uint32_t>(size_t{shape.width} * shape.height)};
    Bytes filters(shape.row_count(), '\0');
    RangeCoder coder(in.rest());
    code_picture(coder, shape, filters, picture, old);
    rows = filtered = image::filter(picture, shape, filters);
  }
  stream += deflate::deflate_by_recipe(deflating, rows, size);
  write_number(stream, adler32_z(1, zlib_bytes(rows), rows.size()));
  Bytes file = assemble(chunks, stream);
  in.require(file.size() == size);
  return file;
}

}  // namespace

extern const Transform kPng{2, "png", find, open, open_old, close};

}  // namespace sprout
