#include "core/format/installer_file.hpp"

#include <algorithm>

namespace sprout {
namespace {

constexpr uint8_t kFormat = 1;
constexpr const char* kStarterPart = "starter";
constexpr std::string_view kMark = "sprout-installer-end";
constexpr size_t kSpanSize = 3 * sizeof(uint64_t);
constexpr uint64_t kMaxAfterTrailer = 1'000'000;

// Signing a Windows program changes two fields of its header, its checksum and the signature's place.
Bytes as_before_signing(Bytes program) {
  constexpr size_t kHeaderPointer = 0x3C;
  constexpr size_t kChecksum = 88;
  constexpr size_t kSignature = 168;
  if (!program.starts_with("MZ") || program.size() < kHeaderPointer + 4) return program;
  const size_t header = BinaryReader(ByteView(program).substr(kHeaderPointer), "").fixed<uint32_t>();
  if (header + kSignature + 8 > program.size()) return program;
  program.replace(header + kChecksum, 4, 4, '\0');
  program.replace(header + kSignature, 8, 8, '\0');
  return program;
}

}  // namespace

void InstallerWriter::write(ByteView bytes, BinaryWriter& record) {
  out_.write_at(size_, bytes);
  record.fixed(size_).fixed(uint64_t{bytes.size()}).fixed(checksum(bytes));
  size_ += bytes.size();
}

InstallerWriter::InstallerWriter(const os::File& out, ByteView starter) : out_(out) {
  add(kStarterPart, as_before_signing(Bytes(starter)));
}

void InstallerWriter::add(const std::string& part, ByteView bytes) { write(bytes, parts_.counted(part)); }

void InstallerWriter::add_range(const Location& range, ByteView wire) {
  write(wire, ranges_.fixed(range.pack).fixed(range.offset));
}

uint64_t InstallerWriter::finish() {
  BinaryWriter trailer;
  write(BinaryWriter().fixed(kFormat).counted(parts_.view()).counted(ranges_.view()).view(), trailer);
  // The span's own checksum tells the trailer from the mark in the starter's code, or in a game's data.
  trailer.fixed(checksum(trailer.view())).raw(kMark);
  out_.write_at(size_, trailer.view());
  return size_ + trailer.view().size();
}

InstallerFile::InstallerFile(const std::string& path) : file_(path, os::Open::read), size_(file_.info().size) {
  const Bytes table = read(find_table());
  BinaryReader in(table, "the installer");
  in.version(kFormat);
  for (BinaryReader parts(in.counted(), "the installer"); !parts.done();) {
    const std::string name(parts.counted());
    parts_[name] = read_span(parts);
  }
  for (BinaryReader ranges(in.counted(), "the installer"); !ranges.done();) {
    const Location start{ranges.fixed<PackId>(), ranges.fixed<uint32_t>(), 0};
    ranges_[start] = read_span(ranges);
  }
}

InstallerFile::Span InstallerFile::read_span(BinaryReader& in) {
  return {in.fixed<uint64_t>(), in.fixed<uint64_t>(), in.fixed<uint64_t>()};
}

InstallerFile::Span InstallerFile::find_table() const {
  constexpr size_t kBeforeMark = kSpanSize + sizeof(uint64_t);
  const uint64_t size = std::min(size_, kMaxAfterTrailer + kBeforeMark + kMark.size());
  const Bytes tail = read_unchecked(size_ - size, size);
  for (size_t at = tail.rfind(kMark); at != Bytes::npos && at >= kBeforeMark; at = tail.rfind(kMark, at - 1)) {
    const ByteView trailer = ByteView(tail).substr(at - kBeforeMark);
    BinaryReader in(trailer, "the installer");
    const Span table = read_span(in);
    if (in.fixed<uint64_t>() == checksum(trailer.substr(0, kSpanSize))) return table;
  }
  refuse("incomplete: its end is missing");
}

void InstallerFile::refuse(std::string_view state) const {
  fail(Fault::corrupt, "the installer {} is {}; download it again", path(), state);
}

Bytes InstallerFile::read_unchecked(uint64_t offset, uint64_t size) const {
  if (offset > size_ || size > size_ - offset) refuse("damaged");
  Bytes bytes(static_cast<size_t>(size), '\0');
  if (file_.read_at(offset, bytes) != size) refuse("incomplete");
  return bytes;
}

Bytes InstallerFile::read(const Span& span) const {
  Bytes bytes = read_unchecked(span.offset, span.size);
  if (span.offset == 0) bytes = as_before_signing(std::move(bytes));
  if (checksum(bytes) != span.checksum) refuse("damaged");
  return bytes;
}

std::optional<Bytes> InstallerFile::find(const std::string& part) const {
  const auto found = parts_.find(part);
  return found == parts_.end() ? std::nullopt : std::optional(read(found->second));
}

Bytes InstallerFile::read(const std::string& part) const {
  std::optional<Bytes> bytes = find(part);
  if (!bytes) refuse("damaged");
  return std::move(*bytes);
}

Bytes InstallerFile::starter() const { return read(kStarterPart); }

std::optional<Bytes> InstallerFile::find(const Location& wanted) const {
  const auto after = ranges_.upper_bound(wanted);
  if (after == ranges_.begin()) return std::nullopt;
  const auto& [start, span] = *std::prev(after);
  if (start.pack != wanted.pack || wanted.end() > start.offset + span.size) return std::nullopt;
  return read_unchecked(span.offset + (wanted.offset - start.offset), wanted.wire_size);
}

void InstallerFile::check_ranges() const {
  for (const auto& range : ranges_) read(range.second);
}

}  // namespace sprout
