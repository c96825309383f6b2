// A mutator for libFuzzer that replaces tokens and statements by others from this input or earlier
// ones. Changing bytes mostly gives a syntax error, which never reaches the optimizer.
#include <algorithm>
#include <cctype>
#include <random>
#include <set>
#include <string>
#include <vector>

namespace {

// A piece of text is replaced only by another of the same kind.
enum Kind { Name, Number, Operator, Statement, kKinds };

struct Piece {
  size_t start, size;
};

std::vector<Piece> pieces_of(const std::string& text, Kind kind) {
  const auto is_word = [](char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_';
  };
  const auto belongs = [&](char c) {
    return kind == Statement  ? std::string_view(";{}\n").find(c) == std::string_view::npos
           : kind == Operator ? std::string_view("+-*/%&|^<>=!~").find(c) != std::string_view::npos
                              : is_word(c) || (c == '.' && kind == Number);
  };
  std::vector<Piece> pieces;
  for (size_t at = 0; at < text.size(); ++at) {
    const size_t start = at;
    while (at < text.size() && belongs(text[at])) ++at;
    const bool is_number = std::isdigit(static_cast<unsigned char>(text[start])) != 0;
    if (at == start || (kind <= Number && is_number != (kind == Number))) continue;
    const bool has_end = kind == Statement && at < text.size() && text[at] == ';';
    pieces.push_back({start, at - start + (has_end ? 1 : 0)});
  }
  return pieces;
}

void mutate(std::string& text, std::minstd_rand& random) {
  static std::vector<std::string> seen[kKinds];
  static std::set<std::string> known;
  const Kind kind = random() % 3 == 0 ? Name : static_cast<Kind>(random() % kKinds);
  const std::vector<Piece> pieces = pieces_of(text, kind);
  if (pieces.empty()) return;
  const Piece place = pieces[random() % pieces.size()], other = pieces[random() % pieces.size()];
  const std::string own = text.substr(other.start, other.size);
  if (known.insert(own).second) seen[kind].push_back(own);
  const std::string taken =
      random() % 2 == 0 || seen[kind].empty() ? own : seen[kind][random() % seen[kind].size()];
  const bool inserts = random() % (kind == Statement ? 2 : 8) == 0;
  text.replace(place.start, inserts ? 0 : place.size,
               random() % 12 == 0 ? ""
               : inserts          ? taken + ' '
                                  : taken);
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): libFuzzer's names
extern "C" size_t LLVMFuzzerMutate(char* bytes, size_t size, size_t room);

extern "C" size_t LLVMFuzzerCustomMutator(char* bytes, size_t size, size_t room, unsigned seed) {
  std::minstd_rand random(seed);
  std::string text(bytes, size);
  if (random() % 8 == 0 || text.find('\0') != std::string::npos)
    return LLVMFuzzerMutate(bytes, size, room);
  mutate(text, random);
  return text.copy(bytes, room);
}
// NOLINTEND(readability-identifier-naming)
