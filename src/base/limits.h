#pragma once

#include "base/integers.h"

// These limits bound the time, memory and stack that any input can take. docs/unsupported.md lists
// them.
namespace shale::limits {

constexpr u32 kSourceBytes = u32{256} << 20;  // in all; a file counts each time it is included
constexpr u32 kIncludeDepth = 200;
constexpr u32 kInclusions = 100'000;
constexpr u32 kMacroArgumentDepth = 1200;
constexpr u32 kTokens = 8'000'000;  // tokens read from files plus tokens made by macros
constexpr u32 kTokenLength = 1024;
constexpr u32 kSyntaxDepth = 3200;       // nested statements and expressions, together
constexpr u32 kControlFlowDepth = 1023;  // SPIR-V's own limit
constexpr u32 kTypeDepth = 255;          // SPIR-V's own limit
constexpr u32 kStructMembers = 16383;    // SPIR-V's own limit
constexpr u32 kSwitchCases = 16383;      // SPIR-V's own limit
constexpr u32 kParameters = 255;         // SPIR-V's own limit
constexpr u32 kConstituents = 65532;     // what one SPIR-V instruction can hold
constexpr u32 kIds = 4'194'303;          // SPIR-V's own limit
constexpr u32 kFunctionInstructions = 2'000'000;
constexpr u32 kResponseFileDepth = 32;
constexpr u32 kTemplateDepth = 400;
constexpr u32 kTemplateInstances = 20'000;
constexpr u32 kErrors = 50;

// Past these budgets the optimizer does less work. Exceeding one is not an error.
constexpr u32 kInlineBudget = 400'000;  // instructions in one function
constexpr u32 kUnrollBudget = 400'000;  // instructions in one function
constexpr u32 kSplitBudget = 400'000;   // instructions that splitting adds to one function
constexpr u32 kSplitLeaves = 32'768;    // parts of one variable

}  // namespace shale::limits
