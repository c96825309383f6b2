#pragma once

#include <algorithm>
#include <bit>

#include "exec/image.h"
#include "exec/run.h"

namespace shale::exec {

using Mask = unsigned __int128;  // a bit for each lane

constexpr Mask bit_of(u32 lane) { return Mask{1} << lane; }
constexpr Mask first_lanes(u32 count) {
  return count >= kMostWaveSize ? ~Mask{0} : bit_of(count) - 1;
}
constexpr bool has_lane(Mask mask, u32 lane) {
  return lane < kMostWaveSize && (mask >> lane & 1) != 0;
}
inline u32 lowest_lane(Mask mask) {
  const auto low = static_cast<u64>(mask);
  return static_cast<u32>(low != 0 ? std::countr_zero(low)
                                   : 64 + std::countr_zero(static_cast<u64>(mask >> 64)));
}
inline u32 highest_lane(Mask mask) {
  const auto high = static_cast<u64>(mask >> 64);
  return static_cast<u32>(high != 0 ? 127 - std::countl_zero(high)
                                    : 63 - std::countl_zero(static_cast<u64>(mask)));
}
inline u32 lane_count(Mask mask) {
  return static_cast<u32>(std::popcount(static_cast<u64>(mask)) +
                          std::popcount(static_cast<u64>(mask >> 64)));
}

// `for (const u32 lane : Lanes(mask))`.
class Lanes {
 public:
  explicit Lanes(Mask mask, bool reversed = false) {
    for (u32 half = 0; half < 2; ++half) {
      for (auto bits = static_cast<u64>(mask >> half * 64); bits != 0; bits &= bits - 1)
        list_[count_++] = static_cast<u8>(half * 64 + std::countr_zero(bits));
    }
    if (reversed) std::reverse(list_.begin(), list_.begin() + count_);
  }
  const u8* begin() const { return list_.data(); }
  const u8* end() const { return list_.data() + count_; }

 private:
  std::array<u8, kMostWaveSize> list_;
  u32 count_ = 0;
};

// Why a value is undefined.
enum class Cause : u8 {
  Unset,
  OutsideDomain,
  OutOfBounds,
  OutsideImage,
  InactiveLane,
  MissingNeighbour,
  NotFromVertex
};

// A site and a cause; 0 for a value that is defined.
using Origin = u32;
constexpr Origin origin_at(u32 site, Cause cause) { return site << 3 | raw(cause); }

struct Datum {
  u64 bits = 0;
  Origin origin = 0;
};

// Invocations that run one program in lockstep.
class Wave {
 public:
  enum class Pause : u8 { Finished, AtBarrier, Yielded };

  // `group` is for compute shaders; `number` counts the waves of one.
  Wave(Run& run, u32 stage, Findings& findings, Group* group = nullptr, u32 number = 0);

  // Set `places` and the inputs, then start. These throw RunStopped.
  void start(Mask lanes, Mask helpers = 0);
  Pause resume();
  // Whether both wait at one barrier, reached through the same calls.
  bool waits_with(const Wave& other) const {
    return step_ == other.step_ && calls_ == other.calls_;
  }
  [[noreturn]] void report_barrier(const Wave& absent, bool has_finished);

  // Built-ins that do not depend on the stage; none for the others.
  std::optional<u32> common_built_in(spv::BuiltIn built_in, u32 lane, u32 component) const;
  // The lanes that ended neither killed nor as helpers.
  Mask survivors() const { return launched_ & ~killed_ & ~helpers_; }
  // Reports an undefined value. `use` completes "an undefined value ...".
  void observe(Origin origin, u32 lane, std::string_view use, std::string_view name = {});

  [[gnu::always_inline]] Datum get(Place place, u32 lane) const {
    const u32 low = cell(place.low)[lane];
    const u64 bits = place.high == place.low && words_of(place.scalar) == 1
                         ? low
                         : pair_key(cell(place.high)[lane], low);
    return {bits, has_lane(undefined_[place.low] | undefined_[place.high], lane)
                      ? origin_of(place, lane)
                      : 0};
  }
  [[gnu::always_inline]] void set(Place place, u32 lane, Datum datum) {
    set_word(place.low, lane, static_cast<u32>(datum.bits), datum.origin);
    if (words_of(place.scalar) == 2)
      set_word(place.high, lane, static_cast<u32>(datum.bits >> 32), datum.origin);
  }
  void set_word(u32 index, u32 lane, u32 bits, Origin origin = 0) {
    cell(index)[lane] = bits;
    if (origin != 0 || undefined_[index] != 0) set_origin(index, lane, origin);
  }

  std::vector<Triple> places;  // by lane: its global invocation, pixel or vertex

 private:
  // Where an access goes. With no memory it has failed, and a read gives `origin`.
  struct Location {
    Memory* memory = nullptr;
    u32 offset = 0;
    Origin origin = 0;
  };
  struct Texture {
    Memory* memory = nullptr;
    const Descriptor* descriptor = nullptr;
  };
  struct ImageOperands;

  u32* cell(u32 index) { return &cells_[size_t{index} * size_]; }
  const u32* cell(u32 index) const { return &cells_[size_t{index} * size_]; }
  Origin origin_of(Place place, u32 lane) const;
  Origin origin_of(const Operand& operand, u32 lane) const;
  void set_origin(u32 index, u32 lane, Origin origin);
  Origin born(Cause cause) const { return origin_at(site_, cause); }
  Lanes active_lanes() const { return Lanes(active_, run_.settings.reverses); }
  bool is_defined(Place place) const {
    return ((undefined_[place.low] | undefined_[place.high]) & active_) == 0;
  }
  void fill(const Operand& result, u32 lane, Origin origin);

  // Control; in wave.cpp.
  const u32* spread_of_active();
  // Whether the active lanes all hold one defined value there, so that one can stand for all.
  bool is_uniform(Place place);
  void broadcast(u32 index, u32 from_lane);
  void move(u32 to, u32 from);
  void undefine(u32 first, u32 count);
  Mask true_lanes(u32 index) const;
  void observe_lanes(Place place, std::string_view use);
  void check_step_limit();
  bool run_operation(const Operation& operation);
  bool run_control(const Operation& operation);
  bool reach_barrier(const Operation& operation);
  void demote();

  // Arithmetic; in wave_numbers.cpp.
  void run_lanes(const LaneOperation& operation, Mask lanes);
  Origin origin_of_result(const LaneOperation& operation, std::span<const Datum> operands) const;
  Origin origin_for(eval::Status status, Op op) const;
  void run_numbers(const Operation& operation);
  void run_pair(const Operation& operation);
  void run_conversion(const Operation& operation);
  void run_component(const Operation& operation);

  // Memory; in wave_memory.cpp.
  void broadcast_result(const Operation& operation);
  void run_address(const Operation& operation);
  void run_memory(const Operation& operation);
  void access_cells(const Operation& operation, bool writes);
  void load_handle(const Operation& operation);
  void run_atomic(const Operation& operation);
  Origin check_pointer(Datum pointer, u32 lane);
  Memory* memory_at(u32 high_word) const;
  Location locate(const Operation& operation, Datum pointer, u64 size, u32 lane);
  Datum read(const Location& location, Field field, u32 lane, bool is_atomic = false);
  void write(const Operation& operation, const Location& location, Field field, u32 lane,
             Datum datum, bool is_atomic = false);
  void mark(const Operation& operation, Memory& memory, u64 offset, u32 size, u32 lane,
            Origin origin);

  // All lanes at once; in wave_gather.cpp.
  bool add_indices_at_once(const Operation& operation);
  // The memory in which every active lane has `extent` bytes, if there is one.
  Memory* memory_of_all(Place pointer, u64 extent);
  void gather(const Operation& operation, const Memory& memory);

  // Races; in wave_races.cpp.
  u32 wave_of(u32 invocation) const { return invocation >> std::countr_zero(size_); }
  bool is_ordered(const Access& earlier, u32 invocation) const;
  void check_race(Memory& memory, u32 entry, u32 lane, bool writes, bool is_atomic, bool changes);
  void report_race(u32 offset, u32 lane, bool writes, const Access& earlier, const char* verb);
  void order_own_accesses() {
    if (group_ != nullptr) last_barrier_ = ++group_->clock;
  }

  // Across lanes; in wave_subgroup.cpp and wave_matrix.cpp.
  void run_subgroup(const Operation& operation);
  void run_vote(const Operation& operation, const Operand& value);
  void run_ballot_query(const Operation& operation, const Operand& ballot);
  void run_scan(const Operation& operation, Op combine);
  void run_shuffle(const Operation& operation, size_t first);
  void run_derivative(const Operation& operation);
  Datum difference(Place place, u32 lane, u32 axis, bool is_coarse) const;
  void run_matrix(const Operation& operation);
  void move_matrix(const Operation& operation);

  // Images; in wave_image.cpp.
  void run_image(const Operation& operation);
  Texture texture_of(const Operand& handle, u32 lane) const;
  void query_image(const Operation& operation, Texture texture, u32 lane);
  void access_texel(const Operation& operation, const ImageOperands& operands, Texture texture,
                    u32 lane);
  void sample_image(const Operation& operation, const ImageOperands& operands, Texture texture,
                    u32 lane);
  Vector coordinate_of(const ImageOperands& operands, u32 dimensions, u32 lane,
                       Origin& origin) const;

  // Text; in wave_text.cpp.
  void report(Fault fault, u32 lane, const std::function<std::string()>& text,
              std::optional<Report::Note> note = {}, u64 needed_bytes = 0, u32 needed_elements = 0);
  std::string describe_lane(u32 lane) const;
  Report::Note describe_origin(Origin origin) const;
  void run_printf(const Operation& operation);
  void run_trace(const Operation& operation);
  std::string value_text(ir::TypeId type, const u32*& cells, u32 lane) const;

  Run& run_;
  u32 stage_;
  const Program& program_;
  Findings& findings_;
  Group* group_;
  u32 number_;
  u32 size_;
  Mask all_;

  std::vector<u32> cells_;
  std::vector<Mask> undefined_;        // by cell
  std::unique_ptr<Origin[]> origins_;  // like `cells_`; only those of undefined lanes mean anything
  std::vector<Mask> waiting_;          // by join
  std::vector<u32> calls_;             // the steps that made them
  u32 step_ = 0;
  u32 site_ = 0;
  u64 steps_ = 0;
  u32 atomics_ = 0;
  u32 last_barrier_ = 0;
  Mask active_ = 0, launched_ = 0, helpers_ = 0, killed_ = 0, traced_ = 0;
  Mask spread_for_ = 0;
  std::array<u32, kMostWaveSize> spread_{};  // all ones for each lane of `spread_for_`
};

}  // namespace shale::exec
