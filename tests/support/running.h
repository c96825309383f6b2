#pragma once

#include "support/expectations.h"

namespace shale::test {

// Tests that go through the program, in a folder of their own.
class Running : public ::testing::Test {
 protected:
  Running() { choose_driver(); }

  // `shale ARGUMENTS`, which are parted by spaces.
  bench::Finished shale(const std::string& arguments) const;
  // What a run that must succeed in silence prints.
  std::string output_of(const std::string& arguments) const;
  // Its exit code, and each of `parts` in its messages, in that order.
  void expect_messages(const std::string& arguments, int code,
                       std::initializer_list<const char*> parts) const;

  // Writes a compute shader with the common extensions and `uint dst[]` at binding 0. `text` starts
  // at line 1.
  void write_compute(const std::string& name, const std::string& text) const;

  Folder folder;
};

}  // namespace shale::test
