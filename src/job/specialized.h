#pragma once

#include <optional>
#include <string>
#include <vector>

#include "eval/evaluate.h"
#include "ir/module.h"
#include "job/job.h"

// A view of a module in which the specialization constants have their final values.
namespace shale::jobs {

constexpr u32 kDefaultWaveSize = 32, kLeastWaveSize = 4, kMostWaveSize = 128;

// Returns how many 32-bit words a scalar takes. A pointer counts as a 64-bit scalar.
constexpr u32 words_of(Scalar scalar) { return bit_width(scalar) == 64 ? 2 : 1; }

// A scalar in memory.
struct Field {
  u32 offset;
  Scalar scalar;
  // The pointer's type, if the field is a buffer reference.
  ir::TypeId reference = ir::TypeId::None;
};

// The values of a module's constants and the sizes of its types, for one choice of specialization
// constants and wave size.
//
// Except in memory with an explicit layout, a value is its scalars in order, each in one 32-bit
// word or two. A cooperative matrix is spread over the lanes: counting row by row, a lane's
// component `i` is the element `lane + i * wave_size`.
class Specialized {
 public:
  Specialized(const ir::Module& module, const Specializations& specializations, u32 wave_size);

  const ir::Module& module() const { return module_; }
  u32 wave_size() const { return wave_size_; }

  // All of these throw Refusal for a size that is too large or not valid.

  // Returns the words of a constant or a specialization constant, or nothing if it is undefined.
  const std::optional<std::vector<u32>>& words(ir::Value constant) const;
  u32 number(ir::Value constant) const;

  // Returns the number of elements, members, columns or components.
  u32 count(ir::TypeId type) const;
  // The size of a type, and the offset of one of its parts, in 32-bit words.
  u32 size(ir::TypeId type) const;
  u32 offset(ir::TypeId type, u32 index) const;

  // These locate the parts of a type in memory, in bytes. With no layout, each word takes 4 bytes.
  u32 byte_stride(ir::TypeId type, ir::LayoutId layout) const;
  u32 byte_offset(ir::TypeId type, ir::LayoutId layout, u32 index) const;

  // A flattened type. `names` has a path for each field, if `is_named` is set.
  struct Fields {
    std::vector<Field> list;
    bool is_named = false;
    std::vector<std::string> names;
  };
  // Appends the scalars of a type that starts at `offset`. A runtime array adds none. `spacing` is
  // 0, except for a column of a row-major matrix, where it is the distance between the components.
  void add_fields(ir::TypeId type, ir::LayoutId layout, u64 offset, u32 spacing,
                  const std::string& path, Fields& fields) const;

 private:
  using Words = std::vector<u32>;
  std::optional<Words> compute(ir::Value constant) const;
  std::optional<Words> compute_operation(const ir::Global& global) const;

  const ir::Module& module_;
  Specializations specializations_;
  u32 wave_size_;
  struct Known {
    bool is_computed = false;
    std::optional<Words> words;
  };
  mutable std::vector<Known> constants_;  // by global
  mutable std::vector<u32> sizes_;        // by type; 0 until known
};

// Returns the shape of a scalar, vector or matrix type, with all values zero.
eval::Numbers shape_of(const ir::Types& types, ir::TypeId numbers);

}  // namespace shale::jobs
