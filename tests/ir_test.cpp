// The IR's text form, its verifier, and copies of a module. Every other test also runs the printer,
// the parser and the verifier after each pass.
#include "ir/text.h"
#include "ir/verify.h"
#include "opt/passes.h"
#include "support/expectations.h"

namespace shale::test {
namespace {

std::string function_text(const std::string& body) {
  return "function \"f\" : u32 {\n%1 = FunctionParameter : bool\n%2 = FunctionParameter : u32\n" +
         body + "}\n";
}

std::string fault_in(const std::string& body) {
  ir::Module module;
  const std::string syntax = ir::parse(function_text(body), module);
  return syntax.empty() ? ir::verify(module) : syntax;
}

std::string after(bool (*pass)(const opt::Context&, ir::Function&), const std::string& body) {
  ir::Module module;
  EXPECT_EQ(ir::parse(function_text(body), module), "");
  const SourceManager sources;
  Diagnostics diagnostics(sources, "", WarningPolicy::Report);
  EXPECT_TRUE(pass({module, {}, diagnostics}, module.functions.at(0)));
  EXPECT_EQ(ir::verify(module), "");
  const std::string text = ir::print(module);
  return text.substr(text.find("  %3"));
}

TEST(Verifier, NamesTheBrokenRule) {
  EXPECT_EQ(fault_in("%3 = If %1, #0\nExit %3, %2\nElse\nExit %3, 1:u32\nEnd\n%4 = Param : "
                     "u32\nReturnValue %4\n"),
            "");
  const std::pair<const char*, const char*> broken[] = {
      {"%3 = IAdd %2, %2 : u32\n", "must end in a terminator"},
      {"ReturnValue %2\nReturnValue %2\n", "exactly one terminator"},
      {"ReturnValue %1\n", "wrong type"},
      {"%3 = Block\n%4 = IAdd %2, %2 : u32\nExit %3\nEnd\nReturnValue %4\n", "not visible"},
      {"%3 = Block\nExit %3\nEnd\n%4 = Param : u32\nReturnValue %4\n", "one value for each Param"},
      {"%3 = Block\nExit %3, %1\nEnd\n%4 = Param : u32\nReturnValue %4\n", "its Param's type"},
      {"%3 = Block\nExit %3\nEnd\nExit %3\n", "a construct around it"},
      {"%3 = If %2, #0\nExit %3\nElse\nExit %3\nEnd\nReturnValue %2\n", "selector"},
      {"%3 = Loop #0\nContinue %3\nContinuing\nExit %3\nEnd\nReturnValue %2\n", "only Repeat"},
      {"%3 = Switch %2, #0\nCase #1\nExit %3\nEnd\nReturnValue %2\n", "one default"},
      {"%3 = Variable : ptr<Function, u32>\nStore %3, %1\nReturnValue %2\n", "a store must take"},
  };
  for (const auto& [body, rule] : broken) EXPECT_THAT(fault_in(body), HasSubstr(rule)) << body;
}

TEST(IrText, FaultsNameTheirLine) {
  EXPECT_EQ(fault_in("%3 = Frobnicate %2 : u32\n"), "line 4: 'Frobnicate' is not an operation");
  EXPECT_EQ(fault_in("\nReturnValue %9\n"), "line 5: %9 is not defined");
  EXPECT_EQ(fault_in("ReturnValue 1:u33\n"), "line 4: 'u33' is not a type");
}

TEST(IrText, KeepsEveryPropertyOfAnImage) {
  const auto text_with = [](const char* property) {
    return formatted("%3 = Undef : image<f32, 2D, Unknown, {}>\nReturnValue %2\n", property);
  };
  for (const char* property : {"depth", "arrayed", "multisampled", "storage", "external",
                               "rectangle", "yuv", "pixel_local"}) {
    ir::Module module;
    ASSERT_EQ(ir::parse(function_text(text_with(property)), module), "");
    EXPECT_THAT(ir::print(module), HasSubstr(formatted("Unknown, {}>", property)));
  }
  EXPECT_EQ(fault_in(text_with("flat")), "line 4: 'flat' is not a property of an image");
}

TEST(Passes, PromotionCarriesAVariableRoundALoop) {
  EXPECT_EQ(after(opt::promote_variables, R"(%3 = Variable : ptr<Function, u32>
    Store %3, 0:u32
    %4 = Loop #0
      %5 = If %1, #0
        Exit %4
      Else
        Exit %5
      End
      %6 = Load %3 : u32
      %7 = IAdd %6, %2 : u32
      Store %3, %7
      Continue %4
    Continuing
      Repeat %4
    End
    %8 = Load %3 : u32
    ReturnValue %8
  )"),
            R"(  %3 = Loop #0, 0:u32
    %4 = Param : u32
    %5 = If %1, #0
      Exit %3, %4
    Else
      Exit %5
    End
    %6 = IAdd %4, %2 : u32
    Continue %3, %6
  Continuing
    %7 = Param : u32
    Repeat %3, %7
  End
  %8 = Param : u32
  ReturnValue %8
}
)");
}

TEST(Passes, DeadCodeDropsOneParamOfTwo) {
  EXPECT_EQ(after(opt::remove_dead_code,
                  "%3 = If %1, #0\n%4 = IMul %2, %2 : u32\nExit %3, %4, 1:u32\nElse\nExit %3, %2, "
                  "2:u32\nEnd\n%5 = Param : u32\n%6 = Param : u32\nReturnValue %6\n"),
            "  %3 = If %1, #0\n    Exit %3, 1:u32\n  Else\n    Exit %3, 2:u32\n  End\n  %4 = Param "
            ": u32\n  ReturnValue %4\n}\n");
}

TEST(Ir, ACopyOfAModuleChangesIndependently) {
  ir::Module original;
  ASSERT_EQ(ir::parse(function_text("%3 = IAdd %2, 1:u32 : u32\nReturnValue %3\n"), original), "");
  const std::string before = ir::print(original);
  ir::Module copy = original.copy();
  EXPECT_EQ(ir::print(copy), before);
  copy.functions[0].insts[2].operands()[1] = copy.uint32(7);
  copy.add_variable(copy.types.pointer(spv::StorageClass::Private, ir::kUint), "added");
  EXPECT_THAT(ir::print(copy), HasSubstr("IAdd %2, 7:u32"));
  EXPECT_EQ(ir::print(original), before);
}

TEST(Ir, OnlyACompositeCanBeConstructed) {
  for (const bool is_struct : {false, true}) {
    ir::Module module;
    const ir::TypeId type = is_struct ? module.types.add_struct("Empty") : ir::kUint;
    std::array parts{module.uint32(1)};
    EXPECT_THAT(ir::verify_operation(module, Op::CompositeConstruct, type, parts),
                HasSubstr("only a composite has parts"));
  }
}

}  // namespace
}  // namespace shale::test
