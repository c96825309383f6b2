#include "support/running.h"

#include <iterator>
#include <sstream>

namespace shale::test {

bench::Finished Running::shale(const std::string& arguments) const {
  std::istringstream words(arguments);
  return folder.shale({std::istream_iterator<std::string>(words), {}});
}

std::string Running::output_of(const std::string& arguments) const {
  const bench::Finished run = shale(arguments);
  EXPECT_EQ(run.error, "") << arguments;
  EXPECT_EQ(run.exit_code, 0) << arguments;
  return run.out;
}

void Running::expect_messages(const std::string& arguments, int code,
                              std::initializer_list<const char*> parts) const {
  const bench::Finished run = shale(arguments);
  EXPECT_EQ(run.exit_code, code) << arguments << '\n' << run.error;
  size_t at = 0;
  for (const char* part : parts) {
    at = run.error.find(part, at);
    ASSERT_NE(at, std::string::npos) << arguments << "\nlacks '" << part << "':\n" << run.error;
  }
}

void Running::write_compute(const std::string& name, const std::string& text) const {
  std::string head = "#version 460\n";
  for (const char* kind :
       {"vote", "arithmetic", "ballot", "shuffle", "shuffle_relative", "clustered", "quad"})
    head += formatted("#extension GL_KHR_shader_subgroup_{} : require\n", kind);
  folder.write(name,
               head +
                   "#extension GL_EXT_shader_explicit_arithmetic_types : require\nlayout(binding = "
                   "0) buffer Dst { uint dst[]; };\n#define id gl_LocalInvocationIndex\n#line 1\n" +
                   text);
}

}  // namespace shale::test
