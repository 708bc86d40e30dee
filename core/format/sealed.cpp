#include "core/format/sealed.hpp"

namespace sprout {
namespace {

constexpr uint8_t kFormat = 1;
constexpr size_t kBasesAt = 2;

}  // namespace

Bytes encode(const AheadPiece& piece) {
  BinaryWriter out;
  out.fixed(kFormat).fixed(piece.kind);
  if (piece.kind != AheadPiece::Kind::delta) write_chunk_ref(out, piece.located.chunk);
  write_location(out, piece.located.location);
  return out.raw(piece.wire).take();
}

AheadPiece decode_ahead_piece(ByteView record) {
  BinaryReader in(record, "a sealed release");
  in.version(kFormat);
  AheadPiece piece{in.at_most(AheadPiece::Kind::delta)};
  if (piece.kind != AheadPiece::Kind::delta) piece.located.chunk = read_chunk_ref(in);
  piece.located.location = read_location(in);
  piece.wire = in.rest();
  return piece;
}

std::string ahead_file_prefix(AheadPiece::Kind kind, std::string_view bases) {
  return fmt::format("{}-{}-", kind <= AheadPiece::Kind::dictionary ? 'a' : 'b', bases);
}

bool is_ahead_file_for(std::string_view name, size_t base) {
  return name.size() > kBasesAt + base && name[kBasesAt + base] == '1';
}

}  // namespace sprout
