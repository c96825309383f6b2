// Draws through a real OpenGL or OpenGL ES driver. Like an application, it sets everything by name.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "target/stage.h"

namespace shale::test {

using Sources = std::map<Stage, std::string>;
using NamedNumbers = std::map<std::string, std::vector<double>>;

struct GlDraw {
  std::string position = "position";  // the attribute that receives a full-screen triangle
  NamedNumbers attributes;            // the same for each vertex
  // A sampler is given a texture of its kind with a fixed pattern, and needs no value. A block gets
  // its numbers as floats. As in OpenGL, a name that the program does not use is ignored.
  NamedNumbers uniforms;
  u32 size = 16;
};

// A linked program. If the driver refuses it, this throws std::runtime_error with the driver's log.
class GlProgram {
 public:
  GlProgram(const Sources& sources, bool is_es);
  ~GlProgram();
  GlProgram(const GlProgram&) = delete;
  GlProgram& operator=(const GlProgram&) = delete;

  // Returns the picture as RGBA bytes, row by row.
  std::vector<u8> draw(const GlDraw& draw) const;

 private:
  void set_uniforms(const NamedNumbers& uniforms) const;
  void set_attributes(const GlDraw& draw) const;

  u32 program_ = 0;
  bool is_es_, has_patches_;
};

}  // namespace shale::test
