// The graphics pipeline: it shades vertices, rasterizes their triangles, shades the pixels and
// writes the targets.
#include <algorithm>
#include <array>
#include <memory>
#include <optional>
#include <utility>
#include <variant>
#include <vector>

#include "base/text.h"
#include "eval/nan.h"
#include "exec/pipelines/pipelines.h"
#include "exec/pipelines/triangle.h"
#include "exec/wave/wave.h"
#include "job/numbers.h"

namespace shale::exec {
namespace {

using spv::BuiltIn;

// The scheduler of a draw. Its waves share nothing, so there is no other wave to wait for at a
// barrier or to yield to.
void run_to_end(Wave& wave) {
  while (!std::holds_alternative<WaveFinished>(wave.resume())) continue;
}

Slot component_slot(const Varying& varying, u32 component) {
  return Slot{raw(varying.slot) + component * words_of(varying.format.scalar)};
}

ScalarCells cells_of(const Varying& varying, u32 first_cell, u32 component) {
  const u32 words = words_of(varying.format.scalar), low = first_cell + component * words;
  return {low, low + words - 1, varying.format.scalar};
}

u32 channel_of(Slot start, const Varying& varying, u32 component) {
  return (raw(varying.slot) - raw(start)) / words_of(varying.format.scalar) + component;
}

u64 fetch_attribute(const Job& job, const Attribute& attribute, const Varying& input, u32 vertex,
                    u32 component) {
  const std::vector<u8>& bytes = job.resources[attribute.resource].bytes;
  const u64 offset = attribute.offset + u64{attribute.stride} * vertex;
  if (offset + attribute.format.size() > bytes.size())
    throw Refusal::mismatch(
        formatted("the data for the input '{}' ends before vertex {}", input.name, vertex));
  if (attribute.format.is_real() != is_float(input.format.scalar))
    throw Refusal::mismatch(formatted("the input '{}' is {}, but its data is {}", input.name,
                                      scalar_name(input.format.scalar),
                                      scalar_name(attribute.format.scalar)));
  return read_channel(&bytes[offset], attribute.format,
                      channel_of(attribute.slot, input, component), input.format.scalar);
}

// Writes one lane's outputs to a texel of each target.
void write_targets(Run& run, Wave& wave, u32 lane, u64 texel) {
  const Program& program = run.programs.back();
  for (size_t i = 0; i < program.output_cells.size(); ++i) {
    const Varying& output = program.interface->outputs[i];
    const Target* target = find_by_slot(run.job.targets, output.slot);
    if (target == nullptr) continue;
    Memory& memory = run.memories[target->resource];
    const Format format = memory.resource->format;
    for (u32 k = 0;
         k < output.format.channels && channel_of(target->slot, output, k) < format.channels; ++k) {
      const u32 channel = channel_of(target->slot, output, k), size = stored_size(format.scalar);
      const TrackedValue value =
          wave.registers().get(cells_of(output, program.output_cells[i], k), lane);
      write_channel(memory.bytes->data() + texel * format.size(), format, channel,
                    output.format.scalar, value.bits);
      // A shader need not write the members of gl_PerVertex other than the position.
      const bool is_optional = built_in_at(output.slot) &&
                               output.slot != slot_of(BuiltIn::Position) && run.job.width == 0;
      if (!run.settings.compares && !is_optional)
        wave.reporter().check_defined(value.origin, lane, "leaves the shader in", output.name);
      if (!memory.origins.empty())
        std::fill_n(memory.origins.data() + texel * format.size() + u64{channel} * size, size,
                    value.origin);
    }
  }
}

// The vertex data that goes to the rasterizer: a row for each vertex, and a column for each scalar.
class Vertices {
 public:
  Vertices(std::vector<Varying> varyings, u32 count) : varyings_(std::move(varyings)) {
    for (const Varying& varying : varyings_) {
      for (u32 k = 0; k < varying.format.channels; ++k)
        columns_[raw(component_slot(varying, k))] = width_++;
    }
    data_.resize(size_t{width_} * count);
  }

  const std::vector<Varying>& varyings() const { return varyings_; }
  const u32* column_of(Slot slot) const { return columns_.find(raw(slot)); }
  TrackedValue* row(u32 vertex) { return data_.data() + size_t{vertex} * width_; }
  const TrackedValue* row(u32 vertex) const { return data_.data() + size_t{vertex} * width_; }

 private:
  std::vector<Varying> varyings_;
  FlatMap<u32> columns_;
  u32 width_ = 0;
  std::vector<TrackedValue> data_;
};

u64 vertex_input(const Job& job, const Varying& input, u32 vertex, u32 wave_size, u32 component) {
  const std::optional<BuiltIn> kind = built_in_at(input.slot);
  if (const Attribute* attribute = find_by_slot(job.attributes, input.slot))
    return fetch_attribute(job, *attribute, input, vertex, component);
  if (!kind)
    throw Refusal::mismatch(formatted("nothing is given for the input '{}' at location {}",
                                      input.name, slot_text(input.slot)));
  if (kind == BuiltIn::VertexIndex || kind == BuiltIn::VertexId) return vertex;
  if (kind == BuiltIn::InstanceIndex) return job.instance;
  if (kind == BuiltIn::BaseInstance) return job.base_instance();
  if (kind == BuiltIn::InstanceId) return job.instance - job.base_instance();
  if (kind == BuiltIn::BaseVertex || kind == BuiltIn::DrawIndex) return 0;
  if (const std::optional<u32> common =
          common_built_in(*kind, wave_size, vertex % wave_size, component))
    return *common;
  throw Refusal{formatted("the input {} cannot be run in a vertex shader", slot_text(input.slot))};
}

void shade_vertices(Run& run, Wave& wave, u32 first, Vertices& vertices) {
  const Program& program = run.programs[0];
  const u32 wave_size = program.constants->wave_size();
  const u32 lanes = std::min(wave_size, run.job.vertex_count - first);
  const std::vector<Varying>&inputs = program.interface->inputs,
        &outputs = program.interface->outputs;
  for (u32 lane = 0; lane < lanes; ++lane) {
    wave.position(lane) = {first + lane, 0, 0};
    for (size_t i = 0; i < inputs.size(); ++i) {
      for (u32 k = 0; k < inputs[i].format.channels; ++k)
        wave.registers().set(cells_of(inputs[i], program.input_cells[i], k), lane,
                             {vertex_input(run.job, inputs[i], first + lane, wave_size, k)});
    }
  }
  wave.start(LaneMask::first(lanes));
  run_to_end(wave);
  for (const u32 lane : Lanes(wave.survivors())) {
    if (run.programs.size() == 1) write_targets(run, wave, lane, first + lane);
    TrackedValue* next = vertices.row(first + lane);
    for (size_t i = 0; i < outputs.size(); ++i) {
      for (u32 k = 0; k < outputs[i].format.channels; ++k, ++next) {
        *next = wave.registers().get(cells_of(outputs[i], program.output_cells[i], k), lane);
        if (run.programs.size() > 1 && outputs[i].slot == slot_of(BuiltIn::Position))
          wave.reporter().check_defined(next->origin, lane, "leaves the shader in",
                                        outputs[i].name);
      }
    }
  }
}

// With no vertex shader, the attributes are the fragment shader's inputs.
Vertices take_attributes(const Job& job, const Interface& fragment) {
  std::vector<Varying> varyings{{"Position", slot_of(BuiltIn::Position), {Scalar::F32, 4}, {}}};
  for (const Varying& input : fragment.inputs) {
    if (!built_in_at(input.slot) || find_by_slot(job.attributes, input.slot) != nullptr)
      varyings.push_back(input);
  }
  Vertices vertices(varyings, job.vertex_count);
  for (u32 vertex = 0; vertex < job.vertex_count; ++vertex) {
    TrackedValue* next = vertices.row(vertex);
    for (const Varying& input : varyings) {
      const Attribute* attribute = find_by_slot(job.attributes, input.slot);
      if (attribute == nullptr)
        throw Refusal::mismatch(formatted("nothing is given for the input '{}' at location {}",
                                          input.name, slot_text(input.slot)));
      for (u32 k = 0; k < input.format.channels; ++k)
        *next++ = {fetch_attribute(job, *attribute, input, vertex, k)};
    }
  }
  return vertices;
}

// Rasterizes and shades a band of rows, which is one thread's unit of work. A wave holds quads of
// only one triangle, and triangles go in order, so later triangles overwrite earlier ones.
class RowBand {
 public:
  static constexpr u32 kRows = 16;

  RowBand(Run& run, ThreadResults& results, const Vertices& vertices,
          const std::vector<Triangle>& triangles)
      : run_(run),
        program_(run.programs.back()),
        vertices_(vertices),
        triangles_(triangles),
        wave_(run, size32(run.programs) - 1, results) {
    for (Slot slot = slot_of(BuiltIn::ClipDistance); vertices.column_of(slot) != nullptr;
         slot = Slot{raw(slot) + 4})
      clip_columns_.push_back(*vertices.column_of(slot));
  }

  void run(u32 band) {
    for (primitive_ = 0; primitive_ < triangles_.size(); ++primitive_) {
      const Triangle& triangle = triangles_[primitive_];
      for (u32 y = std::max(triangle.top & ~1U, band * kRows);
           y < std::min(triangle.bottom, (band + 1) * kRows); y += 2) {
        for (u32 x = triangle.left & ~1U; x < triangle.right; x += 2) add_quad(x, y);
      }
      shade();
    }
  }

 private:
  // With no weights the input is flat, and takes the first vertex's value.
  TrackedValue interpolate(u32 column, Scalar scalar, const Vector* weights) const {
    const TrackedValue corners[] = {vertices_.row(primitive_ * 3)[column],
                                    vertices_.row(primitive_ * 3 + 1)[column],
                                    vertices_.row(primitive_ * 3 + 2)[column]};
    if (weights == nullptr) return corners[0];
    const Origin origin = corners[0].origin | corners[1].origin | corners[2].origin;
    if (corners[0].bits == corners[1].bits && corners[0].bits == corners[2].bits)
      return {corners[0].bits, origin};
    double sum = 0;
    for (size_t i = 0; i < 3; ++i) sum += (*weights)[i] * decode_float(corners[i].bits, scalar);
    return {eval::encode_canonical(sum, scalar), origin};
  }

  bool is_clipped(const Triangle::Point& point) const {
    return std::ranges::any_of(clip_columns_, [&](u32 column) {
      return decode_float(interpolate(column, Scalar::F32, &point.perspective).bits, Scalar::F32) <
             0;
    });
  }

  void add_quad(u32 left, u32 top) {
    LaneMask covered;
    for (u32 lane = lanes_; lane < lanes_ + 4; ++lane) {
      const u32 x = left + lane % 2, y = top + lane / 2 % 2;
      wave_.position(lane) = {x, y, 0};
      points_[lane] = triangles_[primitive_].at(x, y);
      if (points_[lane].is_covered && x < run_.job.width && y < run_.job.height &&
          !is_clipped(points_[lane]))
        covered |= LaneMask::of(lane);
    }
    if (covered.none()) return;
    covered_ |= covered;
    lanes_ += 4;
    if (lanes_ == program_.constants->wave_size()) shade();
  }

  std::array<double, 4> coordinates(u32 lane) const {
    const double centre = program_.centre_is_integer ? 0 : 0.5;
    const auto [x, y, z] = wave_.position(lane);
    const double row = program_.origin_is_lower_left ? run_.job.height - 1.0 - y : y;
    return {run_.job.first[0] + centre + x, run_.job.first[1] + centre + row, points_[lane].depth,
            points_[lane].inverse_w};
  }

  void write_coordinates(u32 lane, u64 texel) const {
    Resource& target = run_.job.resources[coordinates_->resource];
    for (u32 i = 0; i < target.format.channels; ++i)
      write_channel(&target.bytes[texel * target.format.size()], target.format, i, Scalar::F64,
                    encode_float(coordinates(lane)[i], Scalar::F64));
  }

  u64 built_in(const Varying& input, u32 lane, u32 component) const {
    const Triangle::Point& point = points_[lane];
    const auto real = [](double value) { return eval::encode_canonical(value, Scalar::F32); };
    switch (const BuiltIn kind = *built_in_at(input.slot)) {
      case BuiltIn::FragCoord: return real(coordinates(lane).at(component));
      case BuiltIn::FrontFacing: return u64{triangles_[primitive_].faces_front()};
      case BuiltIn::HelperInvocation: return u64{!covered_.has(lane)};
      case BuiltIn::SampleMask: return u64{covered_.has(lane)};
      case BuiltIn::PrimitiveId: return primitive_;
      case BuiltIn::BaryCoordKHR: return real(point.perspective.at(component));
      case BuiltIn::BaryCoordNoPerspKHR: return real(point.linear.at(component));
      case BuiltIn::PointCoord:
      case BuiltIn::SamplePosition: return real(0.5);
      case BuiltIn::FragSizeEXT:
      case BuiltIn::FragInvocationCountEXT: return 1;
      case BuiltIn::SampleId:
      case BuiltIn::Layer:
      case BuiltIn::ViewportIndex:
      case BuiltIn::ClipDistance:
      case BuiltIn::CullDistance:
      case BuiltIn::ShadingRateKHR: return 0;
      default:
        if (const std::optional<u32> common =
                common_built_in(kind, program_.constants->wave_size(), lane, component))
          return *common;
        throw Refusal{
            formatted("the input {} cannot be run in a fragment shader", slot_text(input.slot))};
    }
  }

  void set_input(size_t index, u32 component) {
    const Varying& input = program_.interface->inputs[index];
    const u32* column = vertices_.column_of(component_slot(input, component));
    const Origin missing = origin_at(program_.input_sites[index], Cause::NotFromVertex);
    for (u32 lane = 0; lane < lanes_; ++lane) {
      const Vector* weights = input.is_flat           ? nullptr
                              : input.has_perspective ? &points_[lane].perspective
                                                      : &points_[lane].linear;
      const TrackedValue value =
          column != nullptr         ? interpolate(*column, input.format.scalar, weights)
          : built_in_at(input.slot) ? TrackedValue{built_in(input, lane, component)}
                                    : TrackedValue{0, missing};
      wave_.registers().set(cells_of(input, program_.input_cells[index], component), lane,
                            {value.bits, value.origin != 0 ? missing : 0});
    }
  }

  bool is_masked_out(u32 lane) const {
    const std::vector<Varying>& outputs = program_.interface->outputs;
    const auto mask = std::ranges::find(outputs, slot_of(BuiltIn::SampleMask), &Varying::slot);
    if (mask == outputs.end()) return false;
    const u32 cell = program_.output_cells[static_cast<size_t>(mask - outputs.begin())];
    return (wave_.registers().words(cell)[lane] & 1) == 0;
  }

  void shade() {
    if (lanes_ == 0) return;
    for (size_t i = 0; i < program_.input_cells.size(); ++i) {
      for (u32 k = 0; k < program_.interface->inputs[i].format.channels; ++k) set_input(i, k);
    }
    const LaneMask lanes = LaneMask::first(std::exchange(lanes_, 0));
    wave_.start(lanes, lanes & ~std::exchange(covered_, {}));
    run_to_end(wave_);
    for (const u32 lane : Lanes(wave_.survivors())) {
      if (is_masked_out(lane)) continue;
      const u64 texel = u64{wave_.position(lane)[1]} * run_.job.width + wave_.position(lane)[0];
      write_targets(run_, wave_, lane, texel);
      if (coordinates_ != nullptr) write_coordinates(lane, texel);
    }
  }

  Run& run_;
  const Program& program_;
  const Vertices& vertices_;
  const std::vector<Triangle>& triangles_;
  Wave wave_;
  const Target* coordinates_ = find_by_slot(run_.job.targets, slot_of(BuiltIn::FragCoord));
  std::vector<u32> clip_columns_;
  std::array<Triangle::Point, kMostWaveSize> points_{};
  u32 primitive_ = 0;
  u32 lanes_ = 0;
  LaneMask covered_;
};

void prepare_targets(Run& run) {
  const Interface& last = *run.programs.back().interface;
  const u64 texels = last.model == spv::ExecutionModel::Vertex
                         ? run.job.vertex_count
                         : u64{run.job.width} * run.job.height;
  std::vector<Varying> outputs = last.outputs;
  outputs.push_back({"FragCoord", slot_of(BuiltIn::FragCoord), {Scalar::F32, 4}, {}});
  for (const Varying& output : outputs) {
    const Target* target = find_by_slot(run.job.targets, output.slot);
    if (target == nullptr) continue;
    const Resource& resource = run.job.resources[target->resource];
    if (resource.bytes.size() < texels * resource.format.size())
      throw Refusal::mismatch(
          formatted("the target '{}' is too small for {} texels", resource.name, texels));
    if (resource.format.is_real() != is_float(output.format.scalar))
      throw Refusal::mismatch(
          formatted("the output '{}' is {}, which its target '{}' does not hold", output.name,
                    scalar_name(output.format.scalar), resource.name));
    if ((run.settings.compares || run.job.width == 0) && output.variable)
      run.memories[target->resource].origins.resize(resource.bytes.size());
  }
}

bool is_culled(const Vertices& vertices, u32 first) {
  for (Slot slot = slot_of(BuiltIn::CullDistance); vertices.column_of(slot) != nullptr;
       slot = Slot{raw(slot) + 4}) {
    const auto is_outside = [&](u32 corner) {
      return decode_float(vertices.row(first + corner)[*vertices.column_of(slot)].bits,
                          Scalar::F32) < 0;
    };
    if (is_outside(0) && is_outside(1) && is_outside(2)) return true;
  }
  return false;
}

std::vector<Triangle> assemble(const Job& job, const Vertices& vertices) {
  const u32* position = vertices.column_of(slot_of(BuiltIn::Position));
  if (position == nullptr) throw Refusal::mismatch("the vertex shader does not write a position");
  std::vector<Triangle> triangles;
  for (u32 first = 0; first + 2 < job.vertex_count; first += 3) {
    std::array<ClipPosition, 3> corners{};
    for (u32 i = 0; i < 12; ++i)
      corners[i / 4][i % 4] =
          decode_float(vertices.row(first + i / 4)[*position + i % 4].bits, Scalar::F32);
    triangles.emplace_back(corners, job);
    if (is_culled(vertices, first)) triangles.back().bottom = 0;
  }
  return triangles;
}

}  // namespace

void run_draw(Run& run) {
  const Interface& first = *run.programs[0].interface;
  const bool has_vertex_shader = first.model == spv::ExecutionModel::Vertex;
  if (run.job.needs_device())
    throw Refusal{
        "points, lines, patches, depth tests and multisampling cannot be run without a device"};
  prepare_targets(run);
  Vertices vertices = has_vertex_shader ? Vertices(first.outputs, run.job.vertex_count)
                                        : take_attributes(run.job, first);
  const u32 wave_size = run.programs[0].constants->wave_size();
  const auto start_vertices = [&](ThreadResults& results) -> Worker {
    return [&, wave = std::make_shared<Wave>(run, 0, results)](u64 unit) {
      shade_vertices(run, *wave, static_cast<u32>(unit) * wave_size, vertices);
    };
  };
  if (has_vertex_shader &&
      (!run_units(run, 0, round_up(run.job.vertex_count, wave_size) / wave_size, start_vertices) ||
       run.programs.size() == 1))
    return;
  const std::vector<Triangle> triangles = assemble(run.job, vertices);
  run_units(
      run, size32(run.programs) - 1, round_up(run.job.height, RowBand::kRows) / RowBand::kRows,
      [&](ThreadResults& results) -> Worker {
        return [band = std::make_shared<RowBand>(run, results, vertices, triangles)](u64 unit) {
          band->run(static_cast<u32>(unit));
        };
      });
}

}  // namespace shale::exec
