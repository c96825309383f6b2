// The GLSL front end's own interface, and the number reader that it shares with HLSL.
#include <cstdlib>

#include "front/common/number_literal.h"
#include "front/glsl/front_end.h"
#include "ir/interface.h"
#include "ir/text.h"
#include "support/expectations.h"

namespace shale::test {
namespace {

TEST(GlslFrontEnd, OneCheckedShaderLowersTwiceAndKeepsOnlyStatedBindings) {
  const std::string source = R"(#version 450
    layout(set = 2, binding = 5) buffer Results { float result; };
    uniform sampler2D unused;
    float twice(float x) { return x + x; }
    void main() { result = twice(result); })";
  SourceManager sources;
  Interner names;
  Diagnostics diagnostics(sources, "a.comp", WarningPolicy::Report);
  glsl::Options options;
  options.stage = Stage::Compute;
  options.assign_bindings = true;
  glsl::Dialect dialect(options, names, diagnostics);
  std::vector<std::string> included;
  const pp::Output tokens = pp::preprocess({sources, names, diagnostics, dialect}, {}, "a.comp",
                                           {source, {}, 0}, included);
  ir::Module checked;
  const auto shader = glsl::check(tokens, dialect, options, names, diagnostics, checked);
  ASSERT_NE(shader, nullptr);
  EXPECT_TRUE(checked.functions.empty());

  ir::Module first = checked.copy(), second = checked.copy();
  glsl::lower(*shader, diagnostics, first);
  glsl::lower(*shader, diagnostics, second);
  EXPECT_EQ(first.functions.size(), 2U);
  EXPECT_EQ(ir::print(first), ir::print(second));

  const std::vector<ir::Resource>& resources = second.interface->resources;
  ASSERT_EQ(resources.size(), 2U);
  EXPECT_EQ(resources[0].vk.set, 2U);
  EXPECT_EQ(resources[0].vk.binding, 5U);
  EXPECT_TRUE(resources[0].is_reached);
  EXPECT_FALSE(resources[1].vk.set || resources[1].vk.binding || resources[1].is_reached);
  EXPECT_FALSE(second.declaration_of(resources[0].variable).has(spv::Decoration::Binding));
}

TEST(NumberLiterals, HexFloatsRoundAsTheCLibraryRoundsThem) {
  for (const char* digits :
       {"0x1", "0x.8", "0x1.8", "0xA.bC", "0x1.000001", "0x1.000003", "0x1.00000100000000000001",
        "0x1.00000000000008", "0x1.000000000000080000001", "0xFFFFFFFFFFFFFFFFFFFF", "0x0.0"}) {
    for (const char* power : {"p0", "P+3", "p-126", "p-149", "p127", "p-1074", "p1023",
                              "p99999999999", "p-99999999999"}) {
      const std::string text = formatted("{}{}f", digits, power);
      const front::NumberLiteral number = front::read_number_literal(text, {.hex_floats = true});
      EXPECT_EQ(number.as_double, std::strtod(text.c_str(), nullptr)) << text;
      EXPECT_EQ(number.as_float, std::strtof(text.c_str(), nullptr)) << text;
      EXPECT_EQ(number.suffix, "f") << text;
    }
  }
  // Just over half of the least subnormal rounds up. Some versions of glibc give 0 for this one.
  EXPECT_EQ(front::read_number_literal("0x1.000001p-150", {.hex_floats = true}).as_float,
            0x1p-149F);
  EXPECT_EQ(front::read_number_literal("0x1p-150", {.hex_floats = true}).as_float, 0.0F);
}

}  // namespace
}  // namespace shale::test
