#include "build/digest.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <array>
#include <fstream>

#include "base/text.h"

namespace shale::build {

Digest Digest::of(std::string_view bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return {hash.high64, hash.low64};
}

// The file is read in pieces, since faulting in memory for all of it would take longer than
// hashing.
std::optional<Digest> Digest::of_file(const char* path) {
  XXH3_state_t state;
  XXH3_INITSTATE(&state);
  XXH3_128bits_reset(&state);
  std::ifstream file(path, std::ios::binary);
  for (std::array<char, 1 << 16> piece; file.read(piece.data(), piece.size()).gcount() != 0;)
    XXH3_128bits_update(&state, piece.data(), static_cast<size_t>(file.gcount()));
  if (!file.eof()) return std::nullopt;
  const XXH128_hash_t hash = XXH3_128bits_digest(&state);
  return Digest{hash.high64, hash.low64};
}

std::string Digest::text() const { return formatted("{:016x}{:016x}", high, low); }

}  // namespace shale::build
