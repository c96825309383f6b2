#pragma once

#include <span>

#include "exec/wave/address_space.h"
#include "exec/wave/registers.h"

// Access chains, loads, stores and atomics.
namespace shale::exec {

// An operation takes the fastest of three paths: once for all lanes if its address is uniform, a
// vectorized loop if no lane's access faults, and otherwise lane by lane, reporting any faults.
class MemoryOperations {
 public:
  MemoryOperations(const Program& program, Registers& registers, const ControlFlow& flow,
                   AddressSpace& space, FaultReporter& reporter)
      : program_(program), registers_(registers), flow_(flow), space_(space), reporter_(reporter) {}

  // These two return their cost in steps, beyond the fixed cost of an access.
  u64 compute_address(const Operation& operation);
  u64 load_or_store(const Operation& operation);

  void run_atomic(const Operation& operation);

 private:
  std::span<const DynamicIndex> indices_of(const Operation& operation) const {
    return std::span(program_.indices).subspan(operation.first_index, operation.index_count);
  }
  TrackedValue address_in_lane(const Operation& operation, u32 lane) const;
  void read_array_length(const Operation& operation);
  void load_handle(const Operation& operation);
  u64 access_cells(const Operation& operation, bool writes);
  u64 access_memory(const Operation& operation, bool writes);

  // The vectorized loops, in gather.cpp.
  bool try_addresses_at_once(const Operation& operation);
  // Returns the memory that all active lanes point into, if `extent` bytes are in bounds at each
  // pointer. Otherwise returns null.
  Memory* common_memory(ScalarCells pointer, u64 extent) const;
  void gather(const Operation& operation, const Memory& memory);

  const Program& program_;
  Registers& registers_;
  const ControlFlow& flow_;
  AddressSpace& space_;
  FaultReporter& reporter_;
};

}  // namespace shale::exec
