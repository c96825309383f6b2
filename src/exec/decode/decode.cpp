// Decodes a whole program: allocates the global variables, and decodes callees before their
// callers.
#include <algorithm>
#include <string_view>
#include <utility>
#include <vector>

#include "analysis/call_graph.h"
#include "exec/decode/decoder.h"
#include "exec/decode/supported.h"

namespace shale::exec {
namespace {

using namespace ir;
using spv::StorageClass;

void read_modes(const EntryPoint& entry, Program& program) {
  for (const ExecutionMode& mode : entry.modes) {
    check_execution_mode(mode.kind);
    switch (mode.kind) {
      case spv::ExecutionMode::DerivativeGroupQuadsKHR: program.has_quad_groups = true; break;
      case spv::ExecutionMode::OriginLowerLeft: program.origin_is_lower_left = true; break;
      case spv::ExecutionMode::PixelCenterInteger: program.centre_is_integer = true; break;
      default: break;
    }
  }
}

// Allocates a shared variable and returns its address. Blocks with an explicit layout alias each
// other: they all start at byte 0.
u64 place_in_shared_memory(ProgramDecoder& decoder, const Declaration& variable, Type pointer,
                           u32 site) {
  Program& program = decoder.program;
  const bool is_block = pointer.layout() != LayoutId::None;
  program.shared_has_layout = program.shared_has_layout || is_block;
  const u32 offset = is_block ? 0 : program.shared_size;
  const u32 size =
      is_block
          ? fields_of(decoder.constants, pointer.element, pointer.layout(), "", false).fixed_size
          : decoder.constants.size(pointer.element) * 4;
  constexpr u32 kMostBytes = 16 << 20;
  if (offset + size > kMostBytes)
    throw Refusal::limit("more than 16 MiB of shared memory cannot be run");
  program.shared.push_back({offset, size, site, bool(variable.initializer)});
  program.shared_size = std::max(program.shared_size, offset + size);
  return pair_key(address::kShared, offset);
}

// Allocates the global variables, and returns the steps that initialize them.
std::vector<Step> place_variables(ProgramDecoder& decoder, const EntryPoint& entry) {
  const Module& module = decoder.constants.module();
  Program& program = decoder.program;
  const std::vector<bool> used = analysis::globals_used_by(module, entry);
  decoder.addresses.resize(module.global_count());
  std::vector<Step> steps;
  for (const Declaration& variable : module.declarations) {
    if (!module.is(variable.value, GlobalKind::Variable) || !used[variable.value.index()]) continue;
    const Type pointer = module.types[module[variable.value].type];
    const StorageClass storage = pointer.storage();
    const u32 site = decoder.add_site(Loc::None, Op::Variable, variable.name);
    u64& address = decoder.addresses[variable.value.index()];
    if (storage == StorageClass::Workgroup)
      address = place_in_shared_memory(decoder, variable, pointer, site);
    if (storage != StorageClass::Private && storage != StorageClass::Input &&
        storage != StorageClass::Output)
      continue;
    const u32 size = decoder.constants.size(pointer.element),
              first = decoder.cells.add_variable(size);
    address = first;
    if (storage == StorageClass::Input) continue;
    if (module.is(variable.initializer, GlobalKind::Variable))
      throw Refusal{"a variable that starts as a pointer to another cannot be run"};
    const bool has_value = variable.initializer && decoder.constants.words(variable.initializer);
    if (!has_value) steps.push_back({StepKind::Undefine, site, first, size});
    for (u32 i = 0; has_value && i < size; ++i)
      steps.push_back(
          {StepKind::Move, site, first + i,
           decoder.cells.constant(decoder.constants.words(variable.initializer)->at(i))});
  }
  const Interface& interface = *program.interface;
  if (interface.descriptors.size() >= address::kShared >> address::kElementBits)
    throw Refusal::limit("a shader with this many resources cannot be run");
  for (u32 i = 0; i < interface.descriptors.size(); ++i)
    decoder.addresses[interface.descriptors[i].variable.index()] =
        pair_key(address::of_descriptor(i), 0);
  const auto cell_of = [&](const Varying& varying) {
    return static_cast<u32>(decoder.addresses[varying.variable.index()]) + varying.first_word;
  };
  for (const Varying& input : interface.inputs) {
    program.input_cells.push_back(cell_of(input));
    program.input_sites.push_back(decoder.add_site(Loc::None, Op::Variable, input.name));
  }
  for (const Varying& output : interface.outputs) program.output_cells.push_back(cell_of(output));
  return steps;
}

}  // namespace

u32 CellPool::add(Kind kind, u32 count) {
  constexpr u32 kMostCells = 1 << 20;
  if (count > kMostCells - cells_.size())
    throw Refusal::limit("an invocation with more than 4 MiB of variables cannot be run");
  cells_.insert(cells_.end(), count, {kind});
  return std::exchange(program_.cell_count, size32(cells_));
}

u32 CellPool::add_variable(u32 count) { return add(Kind::Variable, count); }

u32 CellPool::constant(u32 value) {
  if (const u32* known = constants_.find(value)) return *known;
  const u32 cell = constants_[value] = add(Kind::Constant, 1);
  cells_[cell].value = value;
  program_.constant_cells.emplace_back(cell, value);
  return cell;
}

Cells CellPool::temporaries(u32 count) {
  Cells cells;
  for (; cells.size() < count && !free_.empty(); free_.pop_back()) cells.push_back(free_.back());
  for (u32 next = add(Kind::Temporary, count - size32(cells)); cells.size() < count;)
    cells.push_back(next++);
  for (const u32 cell : cells) hold(cell);
  return cells;
}

void CellPool::release(u32 cell) {
  if (--cells_[cell].holders == 0 && cells_[cell].kind == Kind::Temporary) free_.push_back(cell);
}

u32 ProgramDecoder::add_site(Loc loc, Op op, std::string_view name) {
  program.sites.push_back({loc, op, name});
  return size32(program.sites) - 1;
}

Program decode(const Specialized& constants, const EntryPoint& entry, const Interface& interface,
               Extras extras) {
  Program program;
  program.constants = &constants;
  program.interface = &interface;
  read_modes(entry, program);
  ProgramDecoder decoder{constants, program, extras.traces, extras.probes};
  decoder.add_site(Loc::None, Op::Nop);  // reserved, since Origin 0 means "defined"
  // A kernel always reads three operands. Cell 0 serves as the unused ones.
  decoder.cells.constant(0);
  const std::vector<Step> start = place_variables(decoder, entry);
  decoder.callees.resize(constants.module().functions.size());
  for (const u32 function : analysis::callees_first(constants.module(), {&entry, 1}))
    FunctionDecoder(decoder, function).decode();
  program.first_step = size32(program.steps);
  program.steps.insert(program.steps.end(), start.begin(), start.end());
  program.steps.push_back({StepKind::Call, 0, decoder.callees[entry.function].first_step});
  program.steps.push_back({StepKind::Return});
  return program;
}

}  // namespace shale::exec
