#include "support/opengl.h"

#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GLES3/gl32.h>

#include <algorithm>
#include <stdexcept>

namespace shale::test {
namespace {

constexpr GLsizei kTextBytes = 4096, kTextureSize = 8;

// The entry points of libGLESv2 call into the current context, even if that is a desktop one.
void use_context(bool is_es) {
  static EGLDisplay display =
      eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, nullptr, nullptr);
  static EGLContext contexts[2] = {};
  EGLContext& context = contexts[is_es ? 1 : 0];
  const EGLint attributes[] = {EGL_CONTEXT_MAJOR_VERSION, is_es ? 3 : 2, EGL_NONE};
  if (context == nullptr) eglInitialize(display, nullptr, nullptr);
  eglBindAPI(is_es ? EGL_OPENGL_ES_API : EGL_OPENGL_API);
  if (context == nullptr) context = eglCreateContext(display, nullptr, nullptr, attributes);
  if (context == nullptr || eglMakeCurrent(display, nullptr, nullptr, context) != EGL_TRUE)
    throw std::runtime_error("EGL gives no context without a surface; is Mesa installed?");
}

struct Shape {
  GLenum type;
  u32 columns, rows;
  char scalar;
};

Shape shape_of(GLenum type) {
  constexpr Shape kShapes[] = {{GL_FLOAT, 1, 1, 'f'},
                               {GL_FLOAT_VEC2, 1, 2, 'f'},
                               {GL_FLOAT_VEC3, 1, 3, 'f'},
                               {GL_FLOAT_VEC4, 1, 4, 'f'},
                               {GL_INT, 1, 1, 'i'},
                               {GL_INT_VEC2, 1, 2, 'i'},
                               {GL_INT_VEC3, 1, 3, 'i'},
                               {GL_INT_VEC4, 1, 4, 'i'},
                               {GL_BOOL, 1, 1, 'i'},
                               {GL_BOOL_VEC2, 1, 2, 'i'},
                               {GL_BOOL_VEC3, 1, 3, 'i'},
                               {GL_BOOL_VEC4, 1, 4, 'i'},
                               {GL_UNSIGNED_INT, 1, 1, 'u'},
                               {GL_UNSIGNED_INT_VEC2, 1, 2, 'u'},
                               {GL_UNSIGNED_INT_VEC3, 1, 3, 'u'},
                               {GL_UNSIGNED_INT_VEC4, 1, 4, 'u'},
                               {GL_FLOAT_MAT2, 2, 2, 'f'},
                               {GL_FLOAT_MAT2x3, 2, 3, 'f'},
                               {GL_FLOAT_MAT2x4, 2, 4, 'f'},
                               {GL_FLOAT_MAT3x2, 3, 2, 'f'},
                               {GL_FLOAT_MAT3, 3, 3, 'f'},
                               {GL_FLOAT_MAT3x4, 3, 4, 'f'},
                               {GL_FLOAT_MAT4x2, 4, 2, 'f'},
                               {GL_FLOAT_MAT4x3, 4, 3, 'f'},
                               {GL_FLOAT_MAT4, 4, 4, 'f'}};
  const Shape* found = std::ranges::find(kShapes, type, &Shape::type);
  if (found == std::end(kShapes)) throw std::runtime_error("a type that the tests cannot set");
  return *found;
}

void set_uniform(GLint location, Shape shape, const std::vector<double>& numbers) {
  constexpr PFNGLUNIFORM1FVPROC kFloats[] = {glUniform1fv, glUniform2fv, glUniform3fv,
                                             glUniform4fv};
  constexpr PFNGLUNIFORM1IVPROC kInts[] = {glUniform1iv, glUniform2iv, glUniform3iv, glUniform4iv};
  constexpr PFNGLUNIFORM1UIVPROC kUints[] = {glUniform1uiv, glUniform2uiv, glUniform3uiv,
                                             glUniform4uiv};
  constexpr PFNGLUNIFORMMATRIX2FVPROC kMatrices[3][3] = {
      {glUniformMatrix2fv, glUniformMatrix2x3fv, glUniformMatrix2x4fv},
      {glUniformMatrix3x2fv, glUniformMatrix3fv, glUniformMatrix3x4fv},
      {glUniformMatrix4x2fv, glUniformMatrix4x3fv, glUniformMatrix4fv}};
  const auto count = static_cast<GLsizei>(numbers.size() / shape.columns / shape.rows);
  const std::vector<float> floats(numbers.begin(), numbers.end());
  const std::vector<i64> whole(numbers.begin(), numbers.end());
  if (shape.columns != 1)
    return kMatrices[shape.columns - 2][shape.rows - 2](location, count, GL_FALSE, floats.data());
  if (shape.scalar == 'f') return kFloats[shape.rows - 1](location, count, floats.data());
  if (shape.scalar == 'i')
    return kInts[shape.rows - 1](location, count,
                                 std::vector<GLint>(whole.begin(), whole.end()).data());
  kUints[shape.rows - 1](location, count, std::vector<GLuint>(whole.begin(), whole.end()).data());
}

// The texture's pattern depends on the sampler's name, so that two samplers cannot be mistaken for
// each other.
void bind_texture(GLenum type, const std::string& name, GLint unit) {
  const bool is_cube = type == GL_SAMPLER_CUBE;
  const GLenum target = is_cube ? GL_TEXTURE_CUBE_MAP : GL_TEXTURE_2D;
  static GLuint textures[2][2][32];
  GLuint& texture = textures[eglQueryAPI() == EGL_OPENGL_API ? 0 : 1][is_cube ? 1 : 0][unit % 32];
  if (texture == 0) glGenTextures(1, &texture);
  glActiveTexture(GL_TEXTURE0 + unit);
  glBindTexture(target, texture);
  u64 state = std::hash<std::string>()(name);
  for (GLenum face = 0; face < (is_cube ? 6 : 1); ++face) {
    std::vector<u8> texels(size_t{kTextureSize} * kTextureSize * 4);
    for (u8& byte : texels) byte = static_cast<u8>((state = state * 6364136223846793005 + 1) >> 56);
    glTexImage2D(is_cube ? GL_TEXTURE_CUBE_MAP_POSITIVE_X + face : target, 0, GL_RGBA, kTextureSize,
                 kTextureSize, 0, GL_RGBA, GL_UNSIGNED_BYTE, texels.data());
  }
  glGenerateMipmap(target);
}

void fill_buffer(GLenum target, GLuint buffer, const std::vector<float>& floats) {
  glBindBuffer(target, buffer);
  glBufferData(target, static_cast<GLsizeiptr>(floats.size() * sizeof(float)), floats.data(),
               GL_STATIC_DRAW);
}

GLint count_of(GLuint program, GLenum what) {
  GLint count = 0;
  glGetProgramiv(program, what, &count);
  return count;
}

}  // namespace

GlProgram::GlProgram(const Sources& sources, bool is_es)
    : is_es_(is_es), has_patches_(sources.contains(Stage::TessEvaluation)) {
  constexpr GLenum kKinds[] = {GL_VERTEX_SHADER, GL_TESS_CONTROL_SHADER, GL_TESS_EVALUATION_SHADER,
                               GL_GEOMETRY_SHADER, GL_FRAGMENT_SHADER};
  use_context(is_es);
  program_ = glCreateProgram();
  std::string logs;
  char log[kTextBytes] = "";
  for (const auto& [stage, source] : sources) {
    const GLuint shader = glCreateShader(kKinds[raw(stage)]);
    const char* text = source.c_str();
    glShaderSource(shader, 1, &text, nullptr);
    glCompileShader(shader);
    glGetShaderInfoLog(shader, kTextBytes, nullptr, log);
    logs += log;
    glAttachShader(program_, shader);
    glDeleteShader(shader);
  }
  glLinkProgram(program_);
  if (count_of(program_, GL_LINK_STATUS) == GL_TRUE) return;
  glGetProgramInfoLog(program_, kTextBytes, nullptr, log);
  glDeleteProgram(program_);
  throw std::runtime_error("the driver says: " + logs + log);
}

GlProgram::~GlProgram() { glDeleteProgram(program_); }

void GlProgram::set_uniforms(const NamedNumbers& uniforms) const {
  for (GLint i = 0, unit = 0; i < count_of(program_, GL_ACTIVE_UNIFORMS); ++i) {
    char name[kTextBytes];
    GLint size = 0;
    GLenum type = 0;
    glGetActiveUniform(program_, i, kTextBytes, nullptr, &size, &type, name);
    const GLint location = glGetUniformLocation(program_, name);
    std::string plain = name;
    if (plain.ends_with("[0]")) plain.resize(plain.size() - 3);
    if (type == GL_SAMPLER_2D || type == GL_SAMPLER_CUBE) {
      for (GLint element = 0; element < size; ++element) {
        const std::string own = size == 1 ? plain : plain + '[' + std::to_string(element) + ']';
        bind_texture(type, own, unit);
        glUniform1i(glGetUniformLocation(program_, own.c_str()), unit++);
      }
    } else if (uniforms.contains(plain)) {
      set_uniform(location, shape_of(type), uniforms.at(plain));
    }
  }
}

void GlProgram::set_attributes(const GlDraw& draw) const {
  for (GLint i = 0; i < count_of(program_, GL_ACTIVE_ATTRIBUTES); ++i) {
    char name[kTextBytes];
    GLint size = 0;
    GLenum type = 0;
    glGetActiveAttrib(program_, i, kTextBytes, nullptr, &size, &type, name);
    if (!draw.attributes.contains(name)) continue;
    const Shape shape = shape_of(type);
    for (u32 column = 0; column < shape.columns; ++column) {
      float values[] = {0, 0, 0, 1};
      for (u32 row = 0; row < shape.rows; ++row)
        values[row] = static_cast<float>(draw.attributes.at(name).at(column * shape.rows + row));
      glVertexAttrib4fv(glGetAttribLocation(program_, name) + column, values);
    }
  }
}

std::vector<u8> GlProgram::draw(const GlDraw& draw) const {
  use_context(is_es_);
  const auto size = static_cast<GLsizei>(draw.size);
  GLuint framebuffer = 0, target = 0;
  glGenFramebuffers(1, &framebuffer);
  glGenRenderbuffers(1, &target);
  glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
  glBindRenderbuffer(GL_RENDERBUFFER, target);
  glRenderbufferStorage(GL_RENDERBUFFER, GL_RGBA8, size, size);
  glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, target);
  glViewport(0, 0, size, size);
  glClearColor(0.25F, 0.5F, 0.75F, 0);
  glClear(GL_COLOR_BUFFER_BIT);

  glUseProgram(program_);
  set_uniforms(draw.uniforms);
  set_attributes(draw);
  std::vector<GLuint> buffers(1);
  glGenBuffers(1, buffers.data());
  for (const auto& [name, numbers] : draw.uniforms) {
    const GLuint block = glGetUniformBlockIndex(program_, name.c_str());
    if (block == GL_INVALID_INDEX) continue;
    glGenBuffers(1, &buffers.emplace_back());
    fill_buffer(GL_UNIFORM_BUFFER, buffers.back(), {numbers.begin(), numbers.end()});
    glUniformBlockBinding(program_, block, block);
    glBindBufferBase(GL_UNIFORM_BUFFER, block, buffers.back());
  }
  const GLint position = std::max(glGetAttribLocation(program_, draw.position.c_str()), 0);
  fill_buffer(GL_ARRAY_BUFFER, buffers[0], {-1, -1, 0, 1, 3, -1, 0, 1, -1, 3, 0, 1});
  glVertexAttribPointer(position, 4, GL_FLOAT, GL_FALSE, 0, nullptr);
  glEnableVertexAttribArray(position);
  glDrawArrays(has_patches_ ? GL_PATCHES : GL_TRIANGLES, 0, 3);
  glDisableVertexAttribArray(position);

  std::vector<u8> pixels(size_t{draw.size} * draw.size * 4);
  glReadPixels(0, 0, size, size, GL_RGBA, GL_UNSIGNED_BYTE, pixels.data());
  glDeleteBuffers(static_cast<GLsizei>(buffers.size()), buffers.data());
  glDeleteRenderbuffers(1, &target);
  glDeleteFramebuffers(1, &framebuffer);
  if (const GLenum error = glGetError(); error != GL_NO_ERROR)
    throw std::runtime_error("OpenGL error " + std::to_string(error));
  return pixels;
}

}  // namespace shale::test
