#pragma once

#include <deque>
#include <span>
#include <vector>

#include "base/arena.h"
#include "front/common/pp/preprocess.h"

namespace shale::pp {

struct Macro {
  // The kinds after Function are built-in macros. Pragma and the kinds after it take one argument.
  enum class Kind : u8 {
    Object,
    Function,
    Line,
    FileNumber,
    FileName,
    BaseFile,
    Date,
    Time,
    Counter,
    IncludeLevel,
    Pragma,
    HasInclude,
    HasFeature
  };

  Kind kind = Kind::Object;
  bool variadic = false;
  bool pastes = false;     // the body has `##`
  bool expanding = false;  // its expansion is being rescanned, so its name must not expand again
  u32 parameter_count = 0;
  Name name = Name::None;
  Loc loc = Loc::None;
  std::span<const Token> body;
  const Name* parameters = nullptr;
};

// The macros that are defined, indexed by name. A predefined macro is made on first use.
class MacroTable {
 public:
  explicit MacroTable(const Environment& environment);
  MacroTable(const MacroTable&) = delete;

  Macro* find(Name name) {
    Macro* macro = raw(name) < entries_.size() ? entries_[raw(name)] : &not_looked_up_;
    return macro == nullptr || macro != &not_looked_up_ ? macro : find_predefined(name);
  }

  // The table itself, for the lexer's fast path: an entry is null if that name is known not to be a
  // macro. Calling any other method invalidates the span.
  std::span<Macro* const> entries() const { return entries_; }

  // `line` is the tokens after the directive's name. `define` overwrites them.
  void define(std::span<Token> line, Loc loc);
  void undefine(std::span<const Token> line, Loc loc);

 private:
  Macro* find_predefined(Name name);
  void report_redefinition(const Macro& old, const Macro& macro);
  bool check_name(std::span<const Token> line, Loc loc);
  bool read_parameters(std::span<Token>& rest, Macro& macro);
  bool check_body(std::span<Token> body, Macro& macro);

  const Environment& environment_;
  Arena arena_;
  Macro not_looked_up_;  // a sentinel: the entry of a name that has not been looked up yet
  std::vector<Macro*> entries_;
  std::vector<Name> parameters_;
};

}  // namespace shale::pp
