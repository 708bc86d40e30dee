#include "core/codec/transform.hpp"
#include "core/codec/x86/moves.hpp"

// Compiled x86-64 programs. A small edit moves most functions, and so changes an address every few dozen bytes. The
// content is the program with its addresses unlinked, and the old content has each pointed at where its target went.
// The recipe is the new image, the old image and the moves.
namespace sprout {
namespace {

constexpr const char* kWhat = "a program's delta";
constexpr uint64_t kLeastSize = 8000;
constexpr uint64_t kMostWhole = 15'000'000;  // one delta's worth; a whole program's moves are sent just once
constexpr uint64_t kBytesPerMicrosecond = 60;

std::vector<Part> find(const FileView& file) {
  const std::optional<x86::Image> image = file.size >= kLeastSize ? x86::find_image(file) : std::nullopt;
  if (!image) return {};
  BinaryWriter hint;
  x86::write_image(hint, *image);
  return {{.range = {0, image->file_end},
           .name = "program",
           .hint = hint.take(),
           .divisible = image->file_end > kMostWhole}};
}

x86::Image image_of(const PartBytes& part) {
  BinaryReader in(part.hint, kWhat);
  return x86::read_image(in, UINT32_MAX).window(part.offset, part.bytes.size());
}

std::optional<Opened> open(const PartBytes& part, const PartBytes& old) {
  const x86::Image image = image_of(part);
  x86::Unlinked unlinked(part.bytes, image);
  BinaryWriter recipe;
  x86::write_image(recipe, image);
  if (!old.bytes.empty()) {
    const x86::Image old_image = image_of(old);
    x86::write_image(recipe, old_image);
    x86::write_moves(recipe, {old.bytes, old_image}, unlinked);
  }
  return Opened{recipe.take(), std::move(unlinked.bytes), (part.bytes.size() + old.bytes.size()) / kBytesPerMicrosecond,
                !old.bytes.empty()};
}

Bytes open_old(ByteView recipe, ByteView old, size_t room) {
  BinaryReader in(recipe, kWhat);
  in.require(old.size() <= room);
  x86::read_image(in, UINT32_MAX);
  x86::Unlinked unlinked(old, x86::read_image(in, old.size()));
  x86::apply_moves(in, unlinked);
  return std::move(unlinked.bytes);
}

Bytes close(ByteView recipe, ByteView content, ByteView /*old*/, size_t size) {
  BinaryReader in(recipe, kWhat);
  in.require(content.size() == size);
  Bytes program(content);
  x86::link_addresses(program, x86::read_image(in, size));
  return program;
}

}  // namespace

extern const Transform kX86{4, "x86", find, open, open_old, close};

}  // namespace sprout
