// Collects the qualifiers of one declaration, and checks that they go together.
#pragma once

#include "front/common/pp/token.h"
#include "front/glsl/check/expr_builder.h"

namespace shale::glsl {

// What follows the `=` of a layout qualifier.
struct LayoutValue {
  Expr* expr = nullptr;  // null if there is no `=`
  Loc loc = Loc::None;
  bool is_plain_number = false;
};

class QualifierList {
 public:
  QualifierList(ExprBuilder& builder, Qualifiers& qualifiers)
      : builder_(builder), qualifiers_(qualifiers) {}

  // Takes every qualifier keyword in turn, including `layout` and those of inline SPIR-V.
  void add(Word word, Loc loc);
  // Takes one item between the parentheses of the last `layout`.
  void add_layout(const pp::Token& name, LayoutValue value);

 private:
  void check_order(Word word, Loc loc);
  void set_layout(const LayoutRow& row, const pp::Token& name, Expr* given);

  ExprBuilder& builder_;
  const Environment& env_ = builder_.env;
  Qualifiers& qualifiers_;
  LayoutSet* layout_ = nullptr;  // made at the first `layout`
  Word last_;                    // the previous qualifier whose order matters
};

}  // namespace shale::glsl
