#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "cost/graph_builder.h"

// Translates IR into the cost model's graph of scalar operations.
namespace shale::cost {

// Control flow and composites are in scalarize.cpp, arithmetic in scalarize_math.cpp, and memory
// and images in scalarize_memory.cpp.
class Scalarizer {
 public:
  Scalarizer(const ir::Module& module, const ir::Function& function, spv::ExecutionModel stage,
             const Architecture& architecture);
  Graph run();

 private:
  // Where a pointer leads.
  struct Place {
    ir::Value root;
    spv::StorageClass storage;
    ir::TypeId type;
    ir::LayoutId layout;
    u64 offset = 0;                      // in bytes
    Lanes handle = {};                   // of the buffer or the resource
    Lanes varying = {};                  // the part of the offset that is not constant, if any
    const ir::Member* member = nullptr;  // of a block of inputs or outputs
  };
  struct Construct {
    u32 opener, head;  // the opening instruction, and the block that ends with it
    std::optional<Ref> condition = {};
    // The edges to its End, and to its next Continuing or Case.
    std::vector<u32> exits = {}, to_next_region = {};
    std::vector<Ref> exit_deciders = {}, next_region_deciders = {};
  };
  using Visit = std::function<void(const Place& vector, u32 count, u32 bytes_each)>;

  ir::Type type_of(ir::Value value) const { return types_[module_.type_of(function_, value)]; }
  u32 count_of(ir::TypeId type) const;
  u32 bits_of(ir::TypeId type, bool is_relaxed) const;
  Lanes lanes(ir::Value value);
  Lanes lanes(ir::Values values);
  [[noreturn]] void refuse(std::string_view what) const;

  bool is_non_semantic(const ir::Inst& inst) const;
  bool falls_into_continuing(const ir::Inst& inst) const;
  void enter_continuing(const ir::Inst& jump);
  void set_value(const Lanes& lanes);
  void control(const ir::Inst& inst);
  void branch(const ir::Inst& inst);
  void jump(const ir::Inst& inst);
  u32 add_edge(u32 from, ir::Values values);
  void join(u32 dominator, std::span<const u32> edges, std::vector<Ref> deciders);
  std::optional<Lanes> composite(const ir::Inst& inst);
  std::optional<Lanes> across_lanes(const ir::Inst& inst);

  std::optional<Lanes> math(const ir::Inst& inst);
  std::optional<Lanes> integer_math(Op op, const Lanes& a, const Lanes& b, const Lanes& c);
  std::optional<Lanes> float_math(Op op, const Lanes& a, const Lanes& b, const Lanes& c);
  std::optional<Lanes> geometry(const ir::Inst& inst, const Lanes& a, const Lanes& b,
                                const Lanes& c);
  std::optional<Lanes> conversion(const ir::Inst& inst, const Lanes& a);
  Lanes number(double value) { return {builder_.constant(value)}; }
  Lanes add(const Lanes& a, const Lanes& b) { return builder_.map(Mop::FAdd, a, b); }
  Lanes multiply(const Lanes& a, const Lanes& b) { return builder_.map(Mop::FMul, a, b); }
  Lanes divide(const Lanes& a, const Lanes& b) { return multiply(a, builder_.map(Mop::Rcp, b)); }
  Lanes select(const Lanes& condition, const Lanes& a, const Lanes& b) {
    return builder_.map(Mop::Select, {&condition, &a, &b});
  }
  Lanes less(const Lanes& a, const Lanes& b) {
    return builder_.map(Mop::FCompare, a, b, raw(Op::FOrdLessThan));
  }
  Lanes dot(const Lanes& a, const Lanes& b);
  Lanes transform(const Lanes& matrix, const Lanes& vector);
  Lanes determinant(const Lanes& matrix, u32 size);
  Lanes polynomial(const Lanes& x, u32 terms);
  Lanes arc_tangent(const Lanes& y, const Lanes& x);

  std::optional<Lanes> memory(const ir::Inst& inst);
  Place place_of(ir::Value pointer);
  void step_into(Place& place, u32 index) const;
  u64 bytes_of(ir::TypeId type) const;
  void for_each_vector(const Place& place, const Visit& visit) const;
  std::optional<u32> decoration_of(const Place& place, spv::Decoration kind) const;
  void note_storage(const Place& place);
  Lanes load(const ir::Inst& inst, const Place& place);
  Lanes load_input(const Place& place, u32 count);
  void store(const Place& place, const Lanes& values);
  Lanes image(const ir::Inst& inst);
  Lanes results(Mop op, const Lanes& operands, u32 count, u64 detail);

  const ir::Module& module_;
  const ir::Types& types_;
  const ir::Function& function_;
  spv::ExecutionModel stage_;
  const Architecture& architecture_;
  Graph graph_;
  GraphBuilder builder_{graph_};
  u32 at_ = 0, loop_ = kNone;
  u32 effects_ = 0;  // side effects so far; loads on either side of one are not merged
  std::vector<Ref> pool_;
  std::vector<std::pair<u32, u32>> values_;  // by instruction: where its lanes start, and how many
  std::vector<Construct> open_;
  std::vector<u32> returns_;  // the edges to the exit block
  FlatMap<bool> noted_;       // the variables whose storage is counted
};

inline Lanes slice(const Lanes& lanes, u32 first, u32 count) {
  return Lanes(std::span(lanes).subspan(first, count));
}

inline Lanes negated(Lanes lanes) {
  for (Ref& ref : lanes) ref = ref.negated();
  return lanes;
}

}  // namespace shale::cost
