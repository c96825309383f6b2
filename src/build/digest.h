// The 128-bit hash that names outputs and cache entries, and the encoding of the lists that are
// hashed.
#pragma once

#include <compare>
#include <optional>
#include <string>
#include <string_view>

#include "base/integers.h"

namespace shale::build {

// XXH3, which is not cryptographic: it detects accidents, not an attacker who can write to the
// cache.
struct Digest {
  static constexpr size_t kDigits = 32;

  static Digest of(std::string_view bytes);
  // Gives nothing if the file cannot be read; errno then says why.
  static std::optional<Digest> of_file(const char* path);
  // Whether a file name starts with a digest.
  static bool starts(std::string_view name) {
    return name.substr(0, kDigits).find_first_not_of("0123456789abcdef") ==
               std::string_view::npos &&
           name.size() >= kDigits;
  }
  std::string text() const;
  auto operator<=>(const Digest&) const = default;

  u64 high = 0, low = 0;
};

// Appends a field with its length before it, so that no two lists of fields give the same bytes.
inline void append_field(std::string& record, std::string_view field) {
  (record += std::to_string(field.size())) += ':';
  record += field;
}

}  // namespace shale::build
