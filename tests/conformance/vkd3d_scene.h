#pragma once

#include "conformance/suite.h"

namespace shale::test {

// The resources and the shaders of one vkd3d test file, as its sections set them up. The methods
// throw jobs::Refusal for what a job cannot express.
class Scene {
 public:
  // The size is that of the default render target.
  Scene(u32 width, u32 height, bool on_device);

  // The flags that shift each register class to the bindings that the scene uses.
  static Flags binding_flags();

  // `kind` is srv, uav, rtv, dsv, vb, sampler or input.
  void declare(const std::string& kind, u32 slot, const Texts& lines);
  void set_shader(const std::string& stage, Words module) { shaders_[stage] = std::move(module); }
  // Runs a line of a [test] section that is not a probe.
  void perform(const Texts& words);
  // Returns why the probe fails, or an empty string.
  std::string probe(const std::string& line) const;

 private:
  struct Element {
    u32 buffer;
    jobs::Format format;
    std::string semantic;
  };

  void declare_sampler(u32 slot, const Texts& lines);
  void bind(u32 binding, jobs::Binding wanted);
  u32 place(const std::string& name, jobs::Resource resource);
  std::vector<Words> linked_stages();
  void bind_views(const exec::Interface& interface);
  void attach_targets(const exec::Interface& interface);
  void perform_draw(const Texts& words);
  void draw(const std::vector<u32>& order, const std::vector<Element>& layout);

  bool on_device_;
  jobs::Job job_;
  std::map<std::string, u32> resources_;  // by names such as "uav 1"
  std::map<std::string, Words> shaders_;
  std::vector<Element> layout_;
};

}  // namespace shale::test
