#pragma once

#include <deque>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "base/buffer.h"

namespace shale {

// A source location: one byte of one inclusion of a file, or of one expansion of a macro. Each
// inclusion and each expansion is given a range of its own, as in Clang.
enum class Loc : u32 { None };

constexpr Loc operator+(Loc loc, u32 offset) { return Loc{raw(loc) + offset}; }

// One inclusion of a file. `text` is followed by at least kTextPadding zero bytes.
struct SourceFile {
  std::string path;
  std::string_view text;
  Loc start = Loc::None;
  Loc included_at = Loc::None;
};

// One expansion of a macro, or one inlined copy of an instruction.
struct MacroExpansion {
  Loc start;  // the first location of this expansion's range
  Loc body;   // where the macro's body was written
  Loc use;    // where the macro was used
  std::string_view name;
  // For an inlined instruction, `body` is the call and `use` is the instruction's own location.
  bool is_call = false;
};

// A location as a message shows it, with `#line` applied.
struct Position {
  std::string_view path;
  u32 line = 0;
  u32 column = 0;
};

// Owns the text of the files of one compile, and maps locations to files, lines and macros.
class SourceManager {
 public:
  static constexpr size_t kTextPadding = 16;  // so that the lexer can load 16 bytes at any offset

  // Takes over a file's bytes. Drops a byte-order mark and turns every line end into '\n'.
  std::string_view store_text(std::string bytes);
  const SourceFile& add_file(std::string path, std::string_view stored_text, Loc included_at);
  u32 bytes_included() const { return next_file_loc_; }

  // Makes locations for one expansion of a body of `length` bytes; None if there are none left.
  Loc add_expansion(Loc body, u32 length, Loc use, std::string_view name) {
    if (length >= ~next_macro_loc_) return Loc::None;
    const Loc start{next_macro_loc_};
    expansions_.push_back({start, body, use, name});
    next_macro_loc_ += length + 1;
    return start;
  }

  // Makes a location for an inlined instruction. It resolves to `own`, the instruction's location
  // in the callee, and records the call site.
  Loc add_call(Loc own, Loc call, std::string_view callee) {
    const Loc loc = own == Loc::None ? own : add_expansion(call, 0, own, callee);
    if (loc == Loc::None) return own;
    expansions_.back().is_call = true;
    return loc;
  }
  // The record that `add_call` made for `loc`, or nullptr if `loc` is not an inlined location.
  const MacroExpansion* call_of(Loc loc) const {
    const MacroExpansion* expansion = in_macro(loc) ? &expansion_of(loc) : nullptr;
    return expansion != nullptr && expansion->is_call ? expansion : nullptr;
  }
  // The location that an inlined instruction had before any inlining.
  Loc without_calls(Loc loc) const {
    while (const MacroExpansion* call = call_of(loc)) loc = call->use;
    return loc;
  }

  // Records a #line directive: the line that starts at `loc` is line `line` of `path`.
  void add_line_directive(Loc loc, u32 line, std::string_view path);

  static bool in_macro(Loc loc) { return raw(loc) >= kFirstMacroLoc; }
  const MacroExpansion& expansion_of(Loc macro_loc) const;
  // Where the outermost macro around `loc` was used; `loc` itself outside macros.
  Loc file_loc(Loc loc) const;

  const SourceFile& file_of(Loc file_loc) const { return entry_of(file_loc).file; }
  Position position(Loc loc) const;
  // The physical line number, from 1, ignoring `#line`.
  u32 line_in_file(Loc file_loc) const { return line_index(entry_of(file_loc), file_loc) + 1; }
  // The whole line around `file_loc`.
  std::string_view line_text(Loc file_loc) const;

  u32 file_count() const { return size32(files_); }
  const SourceFile& file(u32 index) const { return files_[index].file; }

 private:
  static constexpr u32 kFirstMacroLoc = u32{1} << 29;

  struct LineDirective {
    Loc start;
    u32 line;
    std::string_view path;
  };
  struct Entry {
    SourceFile file;
    std::vector<LineDirective> directives;
    // Made on first use, perhaps by one of several threads that share a checked shader.
    mutable std::vector<u32> line_starts;
    mutable std::once_flag line_starts_made;
  };

  size_t index_of(Loc file_loc) const;
  const Entry& entry_of(Loc file_loc) const { return files_[index_of(file_loc)]; }
  static u32 line_index(const Entry& entry, Loc loc);

  std::deque<std::string> texts_;
  std::deque<Entry> files_;
  Buffer<MacroExpansion> expansions_;
  u32 next_file_loc_ = 1;
  u32 next_macro_loc_ = kFirstMacroLoc;
};

}  // namespace shale
