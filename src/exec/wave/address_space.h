#pragma once

#include <mutex>
#include <span>

#include "exec/wave/shared_memory.h"

// Checked access to the memory that a wave can reach: buffers, images and shared memory.
namespace shale::exec {

constexpr u32 high_word(u64 pointer) { return static_cast<u32>(pointer >> 32); }
constexpr u32 low_word(u64 pointer) { return static_cast<u32>(pointer); }

// The work group that a wave belongs to. A wave of a draw has none.
struct GroupMembership {
  SharedMemory* shared_memory = nullptr;
  u32 wave_index = 0;
};

// Turns pointers and handles into memory, and reads and writes single scalars there. It reports
// accesses that are out of bounds or that race, and undefined values that leave the shader.
class AddressSpace {
 public:
  // Where an access goes. If it is out of bounds there is no memory, and a read gives an undefined
  // value with this origin.
  struct Location {
    Memory* memory = nullptr;
    u32 offset = 0;
    Origin origin = 0;
  };
  struct Image {
    Memory* memory = nullptr;
    const Descriptor* descriptor = nullptr;
  };

  AddressSpace(Run& run, u32 stage, ThreadResults& results, GroupMembership group,
               const ControlFlow& flow, FaultReporter& reporter);

  // These take the high word of a pointer, or a handle. They return null if nothing is bound there.
  Memory* memory_at(u32 high) const;
  Image image_at(u32 handle) const;
  const Sampler* sampler_at(u32 handle) const;
  // Whether a read outside of an image gives zero instead of an undefined value.
  bool has_robust_images() const { return run_.job.robust_images; }

  // Reports a pointer that is undefined or has an index out of bounds. Returns the origin of any
  // value that is read through such a pointer, or 0 if the pointer is valid.
  Origin check_pointer(TrackedValue pointer, u32 lane);
  // Finds the `size` bytes at `pointer`, and reports a fault if any are out of bounds.
  Location locate(const Operation& operation, TrackedValue pointer, u64 size, u32 lane);
  TrackedValue read(const Location& location, Field field, u32 lane, bool is_atomic = false);
  void write(const Operation& operation, const Location& location, Field field, u32 lane,
             TrackedValue value, bool is_atomic = false);
  // Records whether the `size` bytes that were just written at `offset` are defined.
  void track_store(const Operation& operation, Memory& memory, u64 offset, u32 size, u32 lane,
                   Origin origin);

  // Orders this wave's earlier accesses to shared memory before its later ones.
  void pass_wave_barrier() const;
  // Keeps other threads from running atomic operations.
  std::unique_lock<std::mutex> lock_atomics() const { return std::unique_lock(run_.atomics); }

 private:
  void report_out_of_bounds(const Operation& operation, u64 pointer, u64 size, u32 lane);

  Run& run_;
  const Program& program_;
  std::span<const Run::BoundDescriptor> descriptors_;
  ThreadResults& results_;
  GroupMembership group_;
  const ControlFlow& flow_;
  FaultReporter& reporter_;
};

}  // namespace shale::exec
