#pragma once

#include "support/expectations.h"

// The fixture for tests of the command line.
namespace shale::test {

// Each test runs the real program, in a folder of its own.
class Running : public ::testing::Test {
 protected:
  Running() { choose_driver(); }

  // Runs `shale` with these arguments, which are separated by spaces.
  bench::Finished shale(const std::string& arguments) const;
  // Returns the standard output of a command that must succeed with no message.
  std::string output_of(const std::string& arguments) const;
  // Checks a command's exit code, and that its messages contain each of `parts` in order.
  void expect_messages(const std::string& arguments, int code,
                       std::initializer_list<const char*> parts) const;

  // Writes a compute shader with the common extensions and `uint dst[]` at binding 0. `text` starts
  // at line 1.
  void write_compute(const std::string& name, const std::string& text) const;

  Folder folder;
};

}  // namespace shale::test
