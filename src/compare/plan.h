#pragma once

#include <deque>
#include <initializer_list>
#include <string>
#include <vector>

#include "exec/executor.h"

// Matches the interfaces of two shaders, so that one job can serve both.
namespace shale::compare {

// A block through which a shader sees a buffer. Several blocks may share a binding.
struct BlockView {
  const jobs::Specialized* constants;
  ir::TypeId type;
  ir::LayoutId layout;
  std::string name;  // the prefix of its members' names
  exec::BlockFields fields;
};

// A resource that one or both of the shaders need.
struct Need {
  exec::Descriptor descriptor;
  jobs::Binding binding;  // with nothing bound yet; its name is unique
  std::vector<BlockView> views;
  bool has_sampler = false;
};

// Two shaders, decoded for one choice of specialization constants and wave size, and the union of
// their interfaces.
class Plan {
 public:
  // Throws jobs::Refusal.
  Plan(exec::Stage first, exec::Stage second, const jobs::Specializations& chosen, u32 lanes);

  const exec::Interface& interface(size_t side) const { return *pipelines[side].last().interface; }
  // Whether either shader has this input.
  bool reads(spv::BuiltIn built_in) const;
  // Whether either shader can tell which invocations share a wave.
  bool sees_waves() const;

  jobs::Specializations specializations;
  u32 wave_size;
  std::deque<exec::Pipeline> pipelines;
  std::vector<Need> needs;
  std::vector<exec::Varying> inputs, outputs;
  bool asks_sizes = false;  // a shader queries the size of a buffer or an image

 private:
  bool uses(std::initializer_list<Op> ops) const;
  void add_need(const exec::Descriptor& descriptor, size_t side);
  std::vector<Need>::iterator need_at_place_of(const exec::Descriptor& descriptor);
  bool has_registers_at(const exec::Descriptor& place) const;
};

BlockView view_of(const jobs::Specialized& constants, ir::TypeId type, ir::LayoutId layout,
                  std::string name = {});

}  // namespace shale::compare
