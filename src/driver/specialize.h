#pragma once

#include <set>
#include <string>
#include <vector>

#include "ir/spec_constants.h"
#include "source/diagnostics.h"

namespace shale::driver {

struct Specialization {
  std::string constant;  // a name or an id
  std::string value;
};

struct SpecializeOptions {
  std::vector<Specialization> frozen;
  std::vector<Specialization> defaults;  // these stay open to the application, and need not exist
  bool freezes_all = false;
};

// Answers for a module while it is being filled.
class Specializer {
 public:
  Specializer(const SpecializeOptions& wanted, ir::Module& module, Diagnostics& diagnostics);
  ~Specializer() { module_.specialize = {}; }
  Specializer(const Specializer&) = delete;

  // The hook to hand to the front end or the reader. It must not outlive this object.
  ir::SpecializeHook hook();
  // Reports what was asked for and not found.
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
