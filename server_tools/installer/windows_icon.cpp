#include "server_tools/installer/windows_icon.hpp"

#include <algorithm>
#include <array>
#include <vector>

#include "core/format/binary.hpp"
#include "server_tools/publish/branding.hpp"

// Microsoft's "PE Format". The program gets a new last section with all its resources, so nothing else in it moves.
namespace sprout::ops {
namespace {

constexpr const char* kWhat = "the Windows starter";
constexpr uint32_t kIcon = 3;
constexpr uint32_t kIconGroup = 14;
constexpr uint32_t kManifest = 24;
constexpr uint32_t kSubfolder = 0x8000'0000;
constexpr uint32_t kFolderSize = 16;
constexpr uint32_t kEntrySize = 8;
constexpr uint32_t kLeafSize = 16;
constexpr uint32_t kReadableData = 0x4000'0040;

// From the "PE" signature.
enum Field : uint8_t {
  section_count = 6,
  optional_size = 20,
  optional_header = 24,
  section_alignment = 56,
  file_alignment = 60,
  image_size = 80,
  headers_size = 84,
  image_checksum = 88,
  resources = 152,
  signature = 168,
};

struct Section {
  std::array<char, 8> name{};
  uint32_t size = 0;
  uint32_t address = 0;
  uint32_t file_size = 0;
  uint32_t file_offset = 0;
  std::array<uint32_t, 3> unused{};
  uint32_t flags = 0;
};

struct Resource {
  uint32_t type = 0;
  Bytes bytes;
};

uint32_t aligned(size_t size, uint32_t unit) { return static_cast<uint32_t>((size + unit - 1) / unit * unit); }

class Executable {
 public:
  explicit Executable(ByteView program) : bytes_(program), header_(get<uint32_t>(0x3C)) {
    constexpr uint16_t k64Bit = 0x20B;
    require(get<uint32_t>(header_) == 0x4550 && get<uint16_t>(header_ + optional_header) == k64Bit);
    require(field(section_alignment) != 0 && field(file_alignment) != 0);
    if (field(signature) != 0) fail(Fault::invalid, "{} is signed; sign the finished installer instead", kWhat);
  }

  std::vector<Resource> manifests() const {
    if (field(resources) == 0) return {};
    const size_t root = offset_of(field(resources));
    const auto target = [&](size_t entry) { return root + (get<uint32_t>(entry + 4) & ~kSubfolder); };
    const size_t count = size_t{get<uint16_t>(root + 12)} + get<uint16_t>(root + 14);
    for (size_t i = 0; i < count; ++i) {
      const size_t entry = root + kFolderSize + i * kEntrySize;
      if (get<uint32_t>(entry) != kManifest) continue;
      const size_t leaf = target(target(target(entry) + kFolderSize) + kFolderSize);
      return {{kManifest, Bytes(from(offset_of(get<uint32_t>(leaf))).raw(get<uint32_t>(leaf + 4)))}};
    }
    return {};
  }

  uint32_t next_address() const { return aligned(field(image_size), field(section_alignment)); }

  Bytes with_resources(ByteView tree) {
    const auto count = get<uint16_t>(header_ + section_count);
    require(section_at(count + 1) <= field(headers_size));
    const Section section{.name = {'.', 'i', 'c', 'o', 'n'},
                          .size = static_cast<uint32_t>(tree.size()),
                          .address = next_address(),
                          .file_size = aligned(tree.size(), field(file_alignment)),
                          .file_offset = aligned(bytes_.size(), field(file_alignment)),
                          .flags = kReadableData};
    set(section_at(count), section);
    set(header_ + section_count, static_cast<uint16_t>(count + 1));
    set(header_ + image_size, section.address + aligned(section.size, field(section_alignment)));
    set(header_ + resources, std::array{section.address, section.size});
    set(header_ + image_checksum, uint32_t{0});
    bytes_.resize(section.file_offset);
    bytes_ += tree;
    bytes_.resize(size_t{section.file_offset} + section.file_size);
    return std::move(bytes_);
  }

 private:
  static void require(bool holds) { BinaryReader({}, kWhat).require(holds); }
  BinaryReader from(size_t offset) const {
    BinaryReader in(bytes_, kWhat);
    in.raw(offset);
    return in;
  }
  template <class T>
  T get(size_t offset) const {
    return from(offset).fixed<T>();
  }
  template <class T>
  void set(size_t offset, const T& value) {
    from(offset).raw(sizeof value);
    std::memcpy(&bytes_[offset], &value, sizeof value);
  }
  uint32_t field(Field which) const { return get<uint32_t>(header_ + which); }
  size_t section_at(size_t number) const {
    return header_ + optional_header + get<uint16_t>(header_ + optional_size) + number * sizeof(Section);
  }
  size_t offset_of(uint32_t address) const {
    for (size_t i = 0;; ++i) {
      require(i < get<uint16_t>(header_ + section_count));
      const auto section = get<Section>(section_at(i));
      if (address - section.address < section.size) return size_t{section.file_offset} + (address - section.address);
    }
  }

  Bytes bytes_;
  size_t header_;
};

Bytes icon_group(ByteView png) {
  const auto side = static_cast<uint8_t>(std::min(png_size(png).width, 256U));  // 0 stands for 256
  BinaryWriter out;
  out.fixed(std::array<uint16_t, 3>{0, 1, 1}).fixed(std::array<uint8_t, 4>{side, side, 0, 0});
  out.fixed(std::array<uint16_t, 2>{1, 32}).fixed(static_cast<uint32_t>(png.size())).fixed(uint16_t{1});
  return out.take();
}

// Folders by type, number and language; each type holds one resource, number 1.
Bytes resource_tree(const std::vector<Resource>& all, uint32_t address) {
  constexpr uint32_t kEnglish = 1033;
  constexpr uint32_t kLoneFolder = kFolderSize + kEntrySize;
  constexpr uint32_t kBranchSize = 2 * kLoneFolder + kLeafSize;
  const auto count = static_cast<uint32_t>(all.size());
  const uint32_t branches = kFolderSize + count * kEntrySize;
  BinaryWriter out;
  const auto folder = [&](uint32_t entries) -> BinaryWriter& {
    return out.fixed(std::array<uint32_t, 4>{0, 0, 0, entries << 16});
  };
  folder(count);
  for (uint32_t i = 0; i < count; ++i) out.fixed(all[i].type).fixed((branches + i * kBranchSize) | kSubfolder);
  Bytes data;
  for (const Resource& resource : all) {
    const auto at = static_cast<uint32_t>(out.view().size());
    folder(1).fixed(std::array<uint32_t, 2>{1, (at + kLoneFolder) | kSubfolder});
    folder(1).fixed(std::array<uint32_t, 2>{kEnglish, at + 2 * kLoneFolder});
    const uint32_t start = address + branches + count * kBranchSize + static_cast<uint32_t>(data.size());
    out.fixed(std::array<uint32_t, 4>{start, static_cast<uint32_t>(resource.bytes.size()), 0, 0});
    data += resource.bytes;
    data.resize(aligned(data.size(), 8));
  }
  return out.raw(data).take();
}

}  // namespace

Bytes with_icon(ByteView program, ByteView png) {
  Executable executable(program);
  std::vector<Resource> all = {{kIcon, Bytes(png)}, {kIconGroup, icon_group(png)}};
  for (Resource& manifest : executable.manifests()) all.push_back(std::move(manifest));
  return executable.with_resources(resource_tree(all, executable.next_address()));
}

}  // namespace sprout::ops
