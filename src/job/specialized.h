#pragma once

#include <vector>

#include "eval/evaluate.h"
#include "ir/module.h"
#include "job/job.h"

namespace shale::jobs {

constexpr u32 kDefaultWaveSize = 32, kLeastWaveSize = 4, kMostWaveSize = 128;

// A pointer is held as a 64-bit number.
constexpr u32 words_of(Scalar scalar) { return bit_width(scalar) == 64 ? 2 : 1; }

// A scalar in memory.
struct Field {
  u32 offset;
  Scalar scalar;
  ir::TypeId reference = ir::TypeId::None;  // its type, if it is one
};

// A module's constants and sizes, once the specialization constants and the wave size are known.
//
// Outside of memory that has a layout, a value is its scalars in order, each in one 32-bit word or
// two. A cooperative matrix is spread over the lanes: element `lane + i * wave_size` of its rows.
class Specialized {
 public:
  Specialized(const ir::Module& module, const Specializations& specializations, u32 wave_size);

  const ir::Module& module() const { return module_; }
  u32 wave_size() const { return wave_size_; }

  // All of these throw Refusal for what is too large or makes no sense.

  // Of a constant or a specialization constant. None if its value is undefined.
  const std::optional<std::vector<u32>>& words(ir::Value constant) const;
  u32 number(ir::Value constant) const;

  // Elements, members, columns or components.
  u32 count(ir::TypeId type) const;
  u32 size(ir::TypeId type) const;
  u32 offset(ir::TypeId type, u32 index) const;

  // The distance in bytes to the parts of a type in memory. With no layout, a word is 4 bytes.
  u32 byte_stride(ir::TypeId type, ir::LayoutId layout) const;
  u32 byte_offset(ir::TypeId type, ir::LayoutId layout, u32 index) const;

  // Appends the scalars of a type that starts at `offset`; a runtime array has none. `spacing` is
  // for the components of a column of a row-major matrix.
  struct Fields {
    std::vector<Field> list;
    bool is_named = false;
    std::vector<std::string> names;
  };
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

// The shape of a scalar, a vector or a matrix, with no values yet.
eval::Numbers shape_of(const ir::Types& types, ir::TypeId numbers);

}  // namespace shale::jobs
