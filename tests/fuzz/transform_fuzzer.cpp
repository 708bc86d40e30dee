// Each transform, as a publisher runs it on any file and as a client runs it on any recipe; and the zip lister.
#include "core/codec/transform.hpp"
#include "core/codec/zip.hpp"
#include "core/format/binary.hpp"
#include "tests/fuzz/fuzzer.hpp"
#include "tests/fuzz/samples.hpp"

namespace sprout::fuzz {
namespace {

constexpr size_t kRoom = 200'000;

const Transform& picked(uint8_t number) { return *all_transforms()[number % all_transforms().size()]; }

PartBytes bytes_of(ByteView file, const Part& part) {
  return {file.substr(part.range.begin, part.range.size()), part.hint};
}

// Opens the first part of the file. Returns what a client gets for it, as read_recipe() takes that.
std::optional<Bytes> open_first(uint8_t number, ByteView file, ByteView old_file) {
  const Transform& transform = picked(number);
  const std::vector<Part> parts = transform.find(FileView::of(file));
  uint64_t reached = 0;
  for (const Part& part : parts) {
    expect(reached <= part.range.begin && part.range.begin <= part.range.end, "parts ascend");
    reached = part.range.end;
  }
  expect(reached <= file.size(), "parts lie in the file");
  if (parts.empty()) return std::nullopt;
  const std::vector<Part> olds = transform.find(FileView::of(old_file));
  const PartBytes old = olds.empty() ? PartBytes() : bytes_of(old_file, olds[0]);
  const std::optional<Opened> opened = transform.open(bytes_of(file, parts[0]), old);
  if (!opened) return std::nullopt;
  BinaryWriter head;
  head.fixed(number).fixed(static_cast<uint16_t>(parts[0].range.size()));
  return head.take() + joined({opened->recipe, opened->content, Bytes(opened->uses_old ? old.bytes : "")});
}

// The transform's number and the part's size; then the recipe, the content and the old part.
void read_recipe(ByteView input) {
  BinaryReader in(input, "the input");
  const Transform& transform = picked(in.fixed<uint8_t>());
  const size_t size = in.fixed<uint16_t>();
  // Copies, so that a step past the end of one is seen.
  const std::vector<ByteView> views = parts_of(in.rest(), 3);
  const std::vector<Bytes> parts(views.begin(), views.begin() + 3);
  if (transform.open_old != nullptr && !parts[2].empty()) {
    expect(transform.open_old(parts[0], parts[2], kRoom).size() <= kRoom, "the old content keeps to its room");
  }
  expect(transform.close(parts[0], parts[1], parts[2], size).size() <= size, "a part keeps to its size");
}

std::vector<Bytes> recipe_seeds() {
  std::vector<Bytes> seeds;
  for (size_t number = 0; number < all_transforms().size(); ++number) {
    const char* name = all_transforms()[number]->name;
    const auto seed = open_first(static_cast<uint8_t>(number), sample_for(name, 1), sample_for(name, 0));
    expect(seed.has_value(), fmt::format("{} opens its sample", name).c_str());
    seeds.push_back(*seed);
  }
  return seeds;
}

// The transform's number; then the file and the old file.
void read_files(ByteView input) {
  BinaryReader in(input, "the input");
  const auto number = in.fixed<uint8_t>();
  const std::vector<ByteView> files = parts_of(in.rest(), 2);
  open_first(number, Bytes(files[0]), Bytes(files[1]));
}

std::vector<Bytes> file_seeds() {
  std::vector<Bytes> seeds;
  uint8_t number = 0;
  const auto add = [&](std::string_view name) {
    expect(!picked(number).find(FileView::of(sample_for(name, 1))).empty(), "a sample has a part");
    seeds.push_back(static_cast<char>(number) + joined({sample_for(name, 1), sample_for(name, 0)}));
  };
  for (; number < all_transforms().size(); ++number) {
    add(picked(number).name);
    if (std::string_view(picked(number).name) == "pcm") add("godot");
  }
  return seeds;
}

std::vector<Bytes> zip_seeds() { return {sample_for("deflate", 0), "stub" + sample_for("deflate", 1)}; }

void read_zip(ByteView input) {
  uint64_t reached = 0;
  for (const ZipMember& member : list_zip(input)) {
    expect(reached <= member.header && member.header < member.data.begin && member.data.begin <= member.data.end,
           "members ascend");
    reached = member.data.end;
  }
  expect(reached <= input.size(), "members lie in the file");
}

}  // namespace

std::vector<Parser> parsers() {
  return {{"recipe", recipe_seeds, read_recipe}, {"files", file_seeds, read_files}, {"zip", zip_seeds, read_zip}};
}

}  // namespace sprout::fuzz
