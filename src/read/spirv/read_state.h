// The state that is shared while one SPIR-V module is read: what each id has become in the IR.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "read/spirv/reader.h"

namespace shale::spirv {

// The names and decorations of ids and of struct members. Decoration groups are expanded.
class Annotations {
 public:
  static constexpr u32 kWhole = ~u32{0};  // as a member index: the id itself
  // One decoration.
  struct Entry {
    u32 target;
    u32 member;
    spv::Decoration kind;
    std::span<const u32> words;
    const Instruction* source;
  };

  explicit Annotations(const Binary& binary);

  std::span<const Entry> of(u32 id, u32 member = kWhole) const {
    return id < is_decorated_.size() && is_decorated_[id] ? search(id, member)
                                                          : std::span<const Entry>();
  }
  const Entry* find(u32 id, spv::Decoration kind, u32 member = kWhole) const;
  bool has(u32 id, spv::Decoration kind, u32 member = kWhole) const {
    return find(id, kind, member) != nullptr;
  }
  // The first operand of a decoration, or 0.
  u32 number(u32 id, spv::Decoration kind, u32 member = kWhole) const;
  std::string_view name(u32 id, u32 member = kWhole) const;

 private:
  std::span<const Entry> search(u32 id, u32 member) const;

  std::vector<bool> is_decorated_;  // by id
  std::vector<Entry> entries_;      // by target, then member
  FlatMap<std::string_view> names_;
};

// What a result id inside a function has become.
struct LocalId {
  u32 attempt = 0;  // the other fields are valid only during this attempt to read a function
  u32 region = 0;
  ir::Value value;
  ir::Value variable;  // holds the value if it is used outside its region
  ir::Value incoming;  // for a phi: the variable that its predecessors store to
};

class ReadState {
 public:
  ReadState(const Binary& source, std::span<const Loc> places, ir::Module& target)
      : binary(source),
        locations(places),
        annotations(source),
        module(target),
        types(target.types),
        locals(source.id_bound()),
        entries_(source.id_bound()) {}

  // These throw ReadError if `id` is the wrong kind of thing, or is not declared yet.
  ir::TypeId type(u32 id, const Instruction& user) const;
  ir::Value global(u32 id, const Instruction& user);

  bool is_global(u32 id) const {
    return id < entries_.size() && (entries_[id].value || entries_[id].type != ir::TypeId::None);
  }
  void bind_global(u32 id, ir::Value value) { entries_[id].value = value; }
  // Translates operand words: ids to IR globals, and the other words to literals.
  ir::ValueVector global_operands(const GrammarEntry& grammar, std::span<const u32> words,
                                  const Instruction& user);
  std::string_view name(u32 id, u32 member = Annotations::kWhole) {
    return keep(annotations.name(id, member));
  }
  // Copies `text` into the module, so that it outlives the binary.
  std::string_view keep(std::string_view text) { return module.text_of(module.string(text)); }

  ir::Decoration decoration(const Annotations::Entry& entry);
  // Sorts the decorations of a variable or a member into memory qualifiers and the rest.
  void read_decorations(u32 id, u32 member, u16& memory, std::vector<ir::Decoration>& others);

  // Returns the function's index in the IR module. A function that has not been seen before is
  // added to `functions`, to be read later.
  u32 function_index(u32 id, const Instruction& user);

  // In read_types.cpp.
  void read_type(const Instruction& inst);
  void finish_types();
  // Keeps the Offsets of an output block, which are for transform feedback.
  void keep_feedback_offsets(const Instruction& variable);

  const Binary& binary;
  std::span<const Loc> locations;
  Annotations annotations;
  ir::Module& module;
  ir::Types& types;
  std::vector<const Instruction*> functions;
  std::vector<LocalId> locals;  // by id
  u32 attempts = 0;
  bool has_raw_types = false;
  // A volatile or coherent local holds a buffer reference.
  bool has_volatile_reference_variable = false;

 private:
  struct Entry {
    ir::Value value;
    ir::TypeId type = ir::TypeId::None;
    ir::LayoutId layout = ir::LayoutId::None;  // of a struct or an array that has one
    u32 function_plus_one = 0;
  };
  struct MatrixLayout {
    u32 stride = 0;
    bool row_major = false;
  };

  ir::TypeId make_type(const Instruction& inst);
  ir::TypeId make_scalar(const Instruction& inst) const;
  ir::TypeId make_array(const Instruction& inst);
  ir::TypeId make_image(const Instruction& inst);
  ir::TypeId make_pointer(const Instruction& inst);
  ir::TypeId make_raw(const Instruction& inst);
  ir::TypeId start_struct(u32 id);
  ir::TypeId make_struct(const Instruction& inst);
  const Instruction& without_arrays(u32 type_id, const Instruction& user) const;
  ir::LayoutId layout_of(u32 type_id, MatrixLayout matrix, const Instruction& user);

  std::vector<Entry> entries_;  // by id
  std::vector<const Instruction*> structs_;
};

// In read_function.cpp.
void read_function(ReadState& state, const Instruction& first, ir::Function& function);

}  // namespace shale::spirv
