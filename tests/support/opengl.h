#pragma once

#include <map>
#include <string>
#include <vector>

#include "target/stage.h"

// Draws through a real OpenGL or OpenGL ES driver, as an application would: all goes by name.
namespace shale::test {

using Sources = std::map<Stage, std::string>;
using NamedNumbers = std::map<std::string, std::vector<double>>;

struct GlDraw {
  std::string position = "position";  // the attribute that gets a triangle over the whole target
  NamedNumbers attributes;            // the same for each vertex
  // A sampler is given a texture of its kind with a fixed pattern, and needs no value. A block gets
  // its numbers as floats. As in OpenGL, what the program does not use is passed over.
  NamedNumbers uniforms;
  u32 size = 16;
};

// Throws std::runtime_error, with the driver's log.
class GlProgram {
 public:
  GlProgram(const Sources& sources, bool is_es);
  ~GlProgram();
  GlProgram(const GlProgram&) = delete;
  GlProgram& operator=(const GlProgram&) = delete;

  // RGBA, by rows.
  std::vector<u8> draw(const GlDraw& draw) const;

 private:
  void set_uniforms(const NamedNumbers& uniforms) const;
  void set_attributes(const GlDraw& draw) const;

  u32 program_ = 0;
  bool is_es_, has_patches_;
};

}  // namespace shale::test
