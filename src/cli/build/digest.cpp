#include "cli/build/digest.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "base/text.h"

namespace shale::cli::build {

Digest Digest::of(std::string_view bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return {hash.high64, hash.low64};
}

std::string Digest::text() const { return formatted("{:016x}{:016x}", high, low); }

}  // namespace shale::cli::build
