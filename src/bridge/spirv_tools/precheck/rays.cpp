// Checks the payloads, attributes and calls of the ray tracing stages.
#include "bridge/spirv_tools/precheck/state.h"

namespace shale::precheck {
namespace {

using namespace stages;

constexpr Stages kCalling = kTracing | kCallable;

constexpr RayData kRayData[] = {
    {StorageClass::RayPayloadKHR, kTracing, kTracing, false},
    {StorageClass::IncomingRayPayloadKHR, kOnRay & ~kIntersection, kRays, true},
    {StorageClass::HitAttributeKHR, kOnHit, kIntersection, true},
    {StorageClass::CallableDataKHR, kCalling, kCalling, false},
    {StorageClass::IncomingCallableDataKHR, kCallable, kCallable, true}};

void need_variable(State& state, u32 id, std::initializer_list<StorageClass> storages) {
  need(state.at(id).is == State::Is::Variable &&
       is_one_of(state.any_operand(id).storage(), storages));
}

void check_trace(State& state, const Instruction& inst) {
  constexpr u32 kFirstFlagOfAnExtension = 0x100;
  need_operands(inst, 11);
  need(state.is_in(kTracing) && state.any_operand(inst[0]).is(Op::TypeAccelerationStructureKHR));
  for (const u32 id : inst.operands.subspan(1, 5)) need(state.value(id).is_integer(1, 32));
  need(!state.is_constant(inst[1]) || state.literal(inst[1]) < kFirstFlagOfAnExtension);
  need(state.value(inst[6]).is_float(3, 32) && state.value(inst[7]).is_float(1, 32) &&
       state.value(inst[8]).is_float(3, 32) && state.value(inst[9]).is_float(1, 32));
  need_variable(state, inst[10],
                {StorageClass::RayPayloadKHR, StorageClass::IncomingRayPayloadKHR});
}

}  // namespace

const RayData& ray_data(const State& state, StorageClass storage) {
  const RayData* row = std::ranges::find(kRayData, storage, &RayData::storage);
  need(row != std::end(kRayData) && state.is_in(row->readers));
  return *row;
}

bool check_ray(State& state, const Instruction& inst) {
  switch (inst.op) {
    case Op::TraceRayKHR: check_trace(state, inst); return true;
    case Op::ReportIntersectionKHR:
      return inst.operands.size() == 2 && state.is_in(kIntersection) &&
             state.type(inst.type).is(Op::TypeBool) && state.value(inst[0]).is_float(1, 32) &&
             state.value(inst[1]).is_unsigned(1);
    case Op::ExecuteCallableKHR:
      need_variable(state, inst[1],
                    {StorageClass::CallableDataKHR, StorageClass::IncomingCallableDataKHR});
      return inst.operands.size() == 2 && state.is_in(kCalling) &&
             state.value(inst[0]).is_unsigned(1);
    default: return false;
  }
}

}  // namespace shale::precheck
