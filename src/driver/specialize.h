#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "ir/spec_constants.h"
#include "source/diagnostics.h"

// Gives specialization constants the values that the user chose at compile time.
namespace shale::driver {

struct Specialization {
  std::string constant;  // a name or an id
  std::string value;
};

struct SpecializeOptions {
  // These become ordinary constants, and must exist.
  std::vector<Specialization> frozen;
  // New defaults; the constants stay specializable, and need not exist.
  std::vector<Specialization> defaults;
  bool freezes_all = false;
};

// Sets or freezes each specialization constant at the moment when a front end or the SPIR-V reader
// declares it.
class Specializer {
 public:
  Specializer(const SpecializeOptions& wanted, ir::Module& module, Diagnostics& diagnostics);
  Specializer(const Specializer&) = delete;

  // The hook to hand to the front end or the reader. It must not outlive this object.
  ir::SpecializeHook hook();
  // Call this once the module is filled. It reports a frozen constant that does not exist, and
  // values that make the module invalid.
  void finish() const;

 private:
  bool specialize(u32 id, std::string_view name, ir::Value& value);
  ir::Value parse(const Specialization& given, Scalar scalar) const;

  const SpecializeOptions& wanted_;
  ir::Module& module_;
  Diagnostics& diagnostics_;
  std::set<std::string> found_;
  std::set<u32> open_ids_, frozen_ids_;
  std::string listing_;
};

}  // namespace shale::driver
