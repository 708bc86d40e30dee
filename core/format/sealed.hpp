#pragma once

#include "core/format/chunk.hpp"

// What the files of a sealed release hold, once decrypted.
namespace sprout {

// For the publisher: every object that the hidden release adds to the repo, each as its counted name and its bytes.
inline constexpr const char* kSealedObjects = "objects";

// For players: something that an update to the hidden release would download.
struct AheadPiece {
  // The first two are needed to use the others, so their files sort first.
  enum class Kind : uint8_t { table = 0, dictionary = 1, page = 2, chunk = 3, delta = 4 };

  Kind kind = Kind::chunk;
  LocatedChunk located;  // a delta has only a location
  ByteView wire;         // empty for a dictionary that the player has
};

Bytes encode(const AheadPiece& piece);
AheadPiece decode_ahead_piece(ByteView record);

// The name of a file of pieces, up to the number that makes it unique. `bases` has a '1' for each of Seal::bases whose
// players want it, and a '0' for the others.
std::string ahead_file_prefix(AheadPiece::Kind kind, std::string_view bases);
bool is_ahead_file_for(std::string_view name, size_t base);

}  // namespace sprout
