// Runs GLSL's loops, switches and early returns, above all those that SPIR-V's structured control
// flow cannot express directly.
#include "support/expectations.h"

namespace shale::test {
namespace {

TEST(ControlFlow, ContinueReachesTheTestOfADoLoop) {
  expect_values(R"(void main() {
    uint i = 0u;
    do { switch (i) { case 1u: continue; case 2u: break; default: put(i); } put(10u + i); } while (++i < src[0]);
  })",
                {4}, {0, 10, 12, 3, 13});
}

TEST(ControlFlow, StepMayCallAFunctionThatReturnsEarly) {
  expect_values(
      R"(uint next(uint i) { for (uint k = 0u; k < src[0]; k++) if (k > i) return k + 1u; return 99u; }
  void main() { for (uint i = 0u; i < 50u; i = next(i)) { if (i == 2u) continue; put(i); } })",
      {6}, {0, 4, 6});
}

TEST(ControlFlow, ReturnLeavesNestedLoops) {
  expect_values(R"(uint find(uint wanted) {
    for (uint i = 0u; i < src[0]; i++)
      for (uint j = 0u; j < src[0]; j++)
        switch (i * j) { case 0u: continue; default: if (i * j == wanted) return i * 10u + j; }
    return 7u;
  }
  void main() { for (uint n = 0u; n < 2u; n++) { put(find(6u + n * 5u)); put(find(4u)); } })",
                {4}, {23, 22, 7, 22});
}

TEST(ControlFlow, CasesFallThroughAndShareVariables) {
  expect_values(R"(void f(int k) {
    switch (k) {
      case -1: uint shared_variable = 5u; put(shared_variable);
      default: shared_variable = 6u;
      case 0x7FFFFFFF: shared_variable = k == 0x7FFFFFFF ? 1u : shared_variable; put(shared_variable); break;
      case 3: put(3);
    }
  }
  void main() { f(int(src[0])); f(int(src[1])); f(3); f(0x7FFFFFFF); f(-1); })",
                {minus(1), 8}, {5, 6, 6, 3, 1, 5, 6});
}

TEST(ControlFlow, UnrolledLoopsKeepBreakAndContinue) {
  expect_values(R"(void main() {
    uint a = 1u, b = 2u;
    [[unroll]] for (uint i = 0u; i < 6u; i++) {
      if (i == src[0]) continue;
      if (i == src[1]) break;
      uint old = a; a = b; b = old + 10u;
      [[unroll]] for (uint j = 0u; j < i; j++) { if (j == src[0]) break; put(i); }
    }
    put(a); put(b);
  })",
                {1, 4}, {2, 3, 12, 21});
}

TEST(ControlFlow, ValuesThatSwapEachIteration) {
  expect_values(
      "void main() { uint a = 1u, b = 2u; for (uint i = 0u; i < src[0]; i++) { uint t = a; a = b; "
      "b = t; } put(a); put(b); }",
      {3}, {2, 1});
}

TEST(ControlFlow, ConditionMayDeclareAVariable) {
  expect_values(
      "void main() { uint i = 0u; while (bool more = i++ < src[0]) put(uint(more) + i); }", {2},
      {2, 3});
}

TEST(ControlFlow, GlobalInitializersRunInOrderBeforeMain) {
  expect_values(
      "uint twice(uint x) { return x * 2u; } uint a = src[0] + 1u; uint b = twice(a); void main() "
      "{ put(b); }",
      {4}, {10});
}

TEST(ControlFlow, FunctionsThatAreNotInlinedShareGlobals) {
  expect_values(R"(#extension GL_EXT_function_control_attributes : require
  uint total = 1u;
  [[noinline]] void add(uint x, out uint old) { old = total; total += x; }
  void main() { uint old; add(src[0], old); add(old, old); put(old); put(total); })",
                {5}, {6, 7});
}

}  // namespace
}  // namespace shale::test
