#pragma once

#include <map>
#include <optional>

#include "core/format/chunk.hpp"
#include "core/os/file.hpp"

// An installer: the starter program, named parts, a table of them, and a trailer that finds the table. Up to a megabyte
// may follow the trailer, which is where Authenticode puts its signature. The checksums catch accidents; trust rests
// on the signed channel inside.
namespace sprout {

// The parts. A document of the repo is a part too, under its object's name.
inline constexpr const char* kProgramsPart = "programs";
inline constexpr const char* kBrandingPart = "branding";
inline constexpr const char* kLoginPart = "login";
inline constexpr const char* kPlanPart = "plan";  // core/format/install_plan.hpp

class InstallerWriter {
 public:
  InstallerWriter(const os::File& out, ByteView starter);

  void add(const std::string& part, ByteView bytes);
  void add_range(const Location& range, ByteView wire);
  // Returns the file's size.
  uint64_t finish();

 private:
  void write(ByteView bytes, BinaryWriter& record);

  const os::File& out_;
  uint64_t size_ = 0;
  BinaryWriter parts_;
  BinaryWriter ranges_;
};

// Any call throws Fault::corrupt, with the remedy, for a file that is cut short or damaged. Thread-safe.
class InstallerFile {
 public:
  explicit InstallerFile(const std::string& path);

  const std::string& path() const { return file_.path(); }
  std::optional<Bytes> find(const std::string& part) const;
  Bytes read(const std::string& part) const;
  // As a program of its own, with no signature.
  Bytes starter() const;
  // These bytes of a pack, if the file holds them. Nothing is checked.
  std::optional<Bytes> find(const Location& wanted) const;
  // Reads the packs' ranges through, against their checksums.
  void check_ranges() const;

 private:
  struct Span {
    uint64_t offset = 0;
    uint64_t size = 0;
    uint64_t checksum = 0;
  };

  static Span read_span(BinaryReader& in);
  Bytes read_unchecked(uint64_t offset, uint64_t size) const;
  Bytes read(const Span& span) const;
  Span find_table() const;
  [[noreturn]] void refuse(std::string_view state) const;

  os::File file_;
  uint64_t size_;
  std::map<std::string, Span> parts_;
  std::map<Location, Span> ranges_;
};

}  // namespace sprout
