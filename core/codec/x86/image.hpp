#pragma once

#include "core/codec/transform.hpp"
#include "core/format/binary.hpp"

// Where an x86-64 program keeps addresses. Only the publisher reads ELF and PE headers: a client is sent the result.
namespace sprout::x86 {

// In the order in which they are rewritten, as some are predicted from those before.
enum class Holds : uint8_t {
  code,
  pointers,     // among other data
  relocations,  // ELF's
  frames,       // .eh_frame
  frame_index,  // the table of .eh_frame_hdr
  functions,    // PE's .pdata
};

struct Section {
  Holds holds = Holds::code;
  uint32_t offset = 0;
  uint32_t size = 0;
  uint32_t address = 0;  // from the image's base, like every address here

  uint32_t end() const { return offset + size; }
};

inline constexpr uint32_t kMaxImageSize = 1 << 30;

struct Image {
  uint64_t base = 0;
  uint32_t size = 0;                // in memory
  uint32_t frames_base = 0;         // where .eh_frame starts
  uint32_t frame_index_base = 0;    // what that table's entries are relative to
  bool relocated_in_place = false;  // the linker wrote each relocation's value at its place too
  uint64_t file_end = 0;            // past which the file holds what was appended; never sent
  std::vector<Section> sections;    // ascending in the file, and disjoint

  // The image of the file's bytes [offset, offset + count).
  Image window(uint64_t offset, uint64_t count) const;
};

// Nothing for a file of another kind, or a damaged one.
std::optional<Image> find_image(const FileView& file);

void write_image(BinaryWriter& out, const Image& image);
// Throws unless the sections lie within `file_size`.
Image read_image(BinaryReader& in, uint64_t file_size);

}  // namespace sprout::x86
