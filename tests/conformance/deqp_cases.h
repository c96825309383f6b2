#pragma once

#include "conformance/suite.h"
#include "support/opengl.h"

// Reads the `.test` files of dEQP, and fills in their templates.
namespace shale::test::deqp {

struct Value {
  const std::vector<double>& in_run(size_t run) const { return runs[run % runs.size()]; }

  std::string role, type, name;
  std::vector<std::vector<double>> runs;
};

struct Case {
  std::string name;
  std::string expect = "pass";
  bool is_es = true;
  std::vector<Value> values;
  Sources sources;
  std::optional<Stage> tested;  // set if the case gives one stage, and the runner wrote the other
};

// A case with a `both` source becomes two cases. Imports are skipped, since the manifest lists
// those files.
std::vector<Case> read_cases(const std::string& text);

// The name of the vertex attribute that carries an input value.
std::string attribute_name(const Case& test, const Value& input);

}  // namespace shale::test::deqp
