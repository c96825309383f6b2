#pragma once

#include <compare>
#include <optional>
#include <string>

#include "base/integers.h"

namespace shale::build {

// Against accidents, not against someone who can write to the cache.
struct Digest {
  static constexpr size_t kDigits = 32;

  static Digest of(std::string_view bytes);
  // None if it cannot be read; errno then says why.
  static std::optional<Digest> of_file(const char* path);
  static bool starts(std::string_view name) {
    return name.substr(0, kDigits).find_first_not_of("0123456789abcdef") ==
               std::string_view::npos &&
           name.size() >= kDigits;
  }
  std::string text() const;
  auto operator<=>(const Digest&) const = default;

  u64 high = 0, low = 0;
};

// Fields with their lengths, so that no two lists give the same bytes.
inline void append_field(std::string& record, std::string_view field) {
  (record += std::to_string(field.size())) += ':';
  record += field;
}

}  // namespace shale::build
