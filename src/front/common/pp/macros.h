#pragma once

#include <deque>
#include <span>
#include <vector>

#include "base/arena.h"
#include "front/common/pp/preprocess.h"

namespace shale::pp {

struct Macro {
  // Those after Function are built in, and those from Pragma on take one argument.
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
  bool pastes = false;     // its body has `##`
  bool expanding = false;  // so its name is not expanded again
  u32 parameter_count = 0;
  Name name = Name::None;
  Loc loc = Loc::None;
  std::span<const Token> body;
  const Name* parameters = nullptr;
};

class MacroTable {
 public:
  explicit MacroTable(const Environment& environment);
  MacroTable(const MacroTable&) = delete;

  Macro* find(Name name) {
    Macro* macro = raw(name) < entries_.size() ? entries_[raw(name)] : &unmet_;
    return macro == nullptr || macro != &unmet_ ? macro : find_predefined(name);
  }

  // By name: null where `find` is known to give null. It lasts until the next call.
  std::span<Macro* const> answers() const { return entries_; }

  // Each takes the tokens after the directive's name. `line` is used as scratch.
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
  Macro unmet_;  // stands for a name that has not been asked for
  std::vector<Macro*> entries_;
  std::vector<Name> parameters_;
};

}  // namespace shale::pp
