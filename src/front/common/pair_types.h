// The struct types of operations that give two results, such as frexp and sparse texture reads.
#pragma once

#include <string_view>

#include "base/hash.h"
#include "ir/types.h"

namespace shale::front {

class PairTypes {
 public:
  // `name` is the name of every such struct in the module, and must be a literal.
  explicit PairTypes(std::string_view name) : name_(name) {}

  // Gives the struct with these two members, and adds it to `types` on first use.
  ir::TypeId get(ir::Types& types, ir::TypeId first, ir::TypeId second) {
    ir::TypeId& pair = pairs_[pair_key(raw(first), raw(second))];
    if (pair == ir::TypeId::None) {
      pair = types.add_struct(name_);
      types.struct_of(pair).members = {{"first", first, 0, {}}, {"second", second, 0, {}}};
      types.complete_struct(pair);
    }
    return pair;
  }

 private:
  std::string_view name_;
  FlatMap<ir::TypeId> pairs_;
};

}  // namespace shale::front
