#include "compare/inputs.h"

#include <algorithm>
#include <string>
#include <utility>

#include "base/text.h"
#include "compare/built_ins.h"
#include "exec/image.h"
#include "job/numbers.h"

namespace shale::compare {
namespace {

using namespace exec;

// A block with more scalars than this is mostly treated as bulk data, not as parameters.
constexpr size_t kMostParameters = 256;

void fill_data(Trial& trial, u32 index, ValueSource& values, const Style& style) {
  Resource& resource = trial.job.resources[index];
  const auto put = [&](size_t offset, Scalar scalar) {
    store_bits(&resource.bytes[offset], scalar, values.value(scalar, style, true));
  };
  for (const BlockView* view : trial.views[index]) {
    const BlockFields& block = view->fields;
    for (size_t at = block.array_offset;
         block.stride != 0 && at + block.stride <= resource.bytes.size(); at += block.stride) {
      for (const Field& field : block.element.list) put(at + field.offset, field.scalar);
    }
    if (block.stride != 0) return;
  }
  if (!trial.views[index].empty()) return;
  // Make some images mostly one colour, to reach code that tests neighbouring texels for equality.
  const Format format = resource.format;
  const bool is_plain = resource.is_image() && values.random.one_in(6);
  for (size_t at = 0; at < resource.bytes.size(); at += stored_size(format.scalar)) {
    if (is_plain && at >= format.size() && !values.random.one_in(32)) {
      std::copy_n(&resource.bytes[at % format.size()], stored_size(format.scalar),
                  &resource.bytes[at]);
    } else {
      put(at, format.scalar);
    }
  }
}

Triple any_groups(Random& random) {
  return {random.pick({1U, 1U, 2U, 3U}), random.pick({1U, 1U, 2U, 3U}),
          random.pick({1U, 1U, 1U, 2U, 3U})};
}

Sampler any_sampler(std::string name, Random& random) {
  Sampler sampler{std::move(name)};
  sampler.mag_linear = sampler.min_linear = !random.one_in(4);
  sampler.mip_linear = !random.one_in(4);
  sampler.wrap = random.pick({Wrap::Repeat, Wrap::Repeat, Wrap::Mirror, Wrap::Clamp});
  sampler.comparison = random.pick({Comparison::Less, Comparison::GreaterEqual});
  return sampler;
}

class Generator {
 public:
  Generator(Trial& trial, ValueSource& values)
      : trial_(trial),
        job_(trial.job),
        plan_(*trial.plan),
        values_(values),
        random_(values.random),
        data_bytes_(trial.sizes.data_bytes) {}

  void run() {
    job_.specializations = plan_.specializations;
    job_.wave_size = plan_.wave_size;
    job_.robust_images = random_.one_in(2);
    side_ = random_.pick({4U, 8U, 16U, 16U, 32U});
    if (has_long_arrays()) side_ = 2;
    has_mips_ = random_.one_in(2);
    follows_picture_ = !random_.one_in(3);
    for (const Need& need : plan_.needs) taken_names_.push_back(need.binding.name);
    for (const Need& need : plan_.needs) bind(need);
    for (size_t i = 0; i < pending_.size(); ++i) add_referenced(pending_[i]);
    if (plan_.interface(0).model == spv::ExecutionModel::GLCompute) {
      job_.groups = any_groups(random_);
    } else {
      add_draw();
    }
    choose_position(trial_, values_, trial_.sizes.is_large);
  }

 private:
  struct Pending {
    u32 resource;
    Field field;
    const Specialized* constants;
    bool shares_target;
  };

  // Long arrays get tiny images, so that filling them and writing the job stay quick.
  bool has_long_arrays() const { return trial_.sizes.array_elements > kUsualArrayElements; }

  std::string unique(std::string name) {
    while (std::ranges::count(taken_names_, name) != 0) name += '_';
    return taken_names_.emplace_back(std::move(name));
  }

  u32 add(Resource resource, std::vector<const BlockView*> views = {}) {
    trial_.views.push_back(std::move(views));
    const u32 index = job_.add(std::move(resource));
    fill_data(trial_, index, values_, trial_.style);
    return index;
  }

  void add_parameter(u32 resource, u32 offset, Scalar scalar) {
    store_bits(&job_.resources[resource].bytes[offset], scalar,
               values_.value(scalar, trial_.style, false));
    trial_.parameters.push_back({resource, offset, scalar});
  }

  // Chooses the size of a runtime array or a texel buffer. It varies only if a shader queries
  // sizes.
  u64 array_bytes(u32 stride) {
    constexpr u32 kMostBytes = 1 << 18;
    if (!trial_.sizes.is_large || !plan_.asks_sizes || data_bytes_ > kMostBytes ||
        random_.one_in(2))
      return round_up(data_bytes_, u64{stride} * 4);
    return u64{stride} *
           std::max(values_.coordinate(data_bytes_ / stride, kMostBytes / stride), 1U);
  }

  u32 add_block(const std::string& name, std::vector<const BlockView*> views, bool is_referenced) {
    u64 size = 0;
    Scalar scalar = views[0]->fields.common_scalar();
    for (const BlockView* view : views) {
      const BlockFields& block = view->fields;
      size =
          std::max<u64>({size, block.fixed_size,
                         block.stride == 0 ? 0 : block.array_offset + array_bytes(block.stride)});
      if (block.common_scalar() != scalar) scalar = Scalar::U32;
    }
    // A shader may add offsets to a buffer reference, so its target gets the full size.
    if (is_referenced) size = std::max<u64>(size, data_bytes_);
    const u32 index =
        add({name, {scalar}, std::vector<u8>(round_up(size, std::max(stored_size(scalar), 4U)))},
            views);
    FlatMap<bool> is_filled;
    for (const BlockView* view : views) {
      const BlockFields& block = view->fields;
      for (const Field& field : block.fixed.list) {
        if (std::exchange(is_filled[field.offset], true)) continue;
        const bool is_address =
            field.scalar == Scalar::U64 && plan_.interface(0).writes_through_references;
        if (field.reference != ir::TypeId::None || is_address) {
          pending_.push_back({index, field, view->constants, is_referenced});
        } else if (block.fixed.list.size() <= kMostParameters ||
                   static_cast<size_t>(&field - block.fixed.list.data()) < kMostParameters / 4) {
          add_parameter(index, field.offset, field.scalar);
        } else {
          store_bits(&job_.resources[index].bytes[field.offset], field.scalar,
                     values_.value(field.scalar, trial_.style, true));
        }
      }
      for (const Field& field : view == views[0] ? block.element.list : std::vector<Field>()) {
        for (u32 at = block.array_offset;
             field.reference != ir::TypeId::None && at + block.stride <= size; at += block.stride)
          pending_.push_back(
              {index, {at + field.offset, field.scalar, field.reference}, view->constants, true});
      }
    }
    return index;
  }

  // Gives a buffer reference a target. References in arrays and in other targets share one target
  // for each type, so that a recursive type needs only a finite number.
  void add_referenced(Pending pending) {
    const u64 key = pair_key(pending.constants == plan_.pipelines[0].last().constants ? 0 : 1,
                             raw(pending.field.reference));
    const u32* known = pending.shares_target ? shared_targets_.find(key) : nullptr;
    u32 target = known != nullptr ? *known : 0;
    if (pending.field.reference == ir::TypeId::None) {
      target = add({unique("referenced"), {}, std::vector<u8>(data_bytes_)});
    } else if (known == nullptr) {
      const ir::Type pointer = pending.constants->module().types[pending.field.reference];
      trial_.referenced_views.push_back(std::make_shared<BlockView>(
          view_of(*pending.constants, pointer.element, pointer.layout())));
      target = add_block(unique("referenced"), {trial_.referenced_views.back().get()}, true);
      if (pending.shares_target) shared_targets_[key] = target;
    }
    job_.references.push_back({pending.resource, pending.field.offset, target});
  }

  // Gives an image a realistic size, filled by repeating a small tile. The tile's sides are primes,
  // so that no usual stride lands on the same texel again. A storage image gets a larger tile, with
  // room for the writes of a few work groups.
  void enlarge(Resource& image, ir::ImageShape shape) {
    constexpr u32 kMostLayers = 2048;
    const bool is_cube = shape.dim == spv::Dim::Cube, is_row = shape.dim == spv::Dim::Dim1D;
    const bool is_deep = shape.dim == spv::Dim::Dim3D || (shape.arrayed && !is_cube);
    image.tile = is_row          ? Triple{1021, 1, 3}
                 : is_cube       ? Triple{5, 5, image.size[2]}
                 : shape.storage ? Triple{37, 29, 3}
                                 : Triple{13, 11, 3};
    if (has_long_arrays() && !is_cube && !shape.storage) image.tile = {3, is_row ? 1U : 2U, 3};
    for (size_t axis = 0; axis < (is_row ? 1 : 2); ++axis) {
      const u32 side = trial_.sizes.picture[axis];
      image.size[axis] =
          follows_picture_ ? side : std::max(values_.coordinate(side, kMostSide), 1U);
    }
    if (is_cube) image.size[1] = image.size[0];
    if (is_deep)
      image.size[2] = std::max(values_.coordinate(trial_.sizes.picture[2], kMostLayers), 1U);
  }

  Resource image_for(const Need& need) {
    const Descriptor& descriptor = need.descriptor;
    const ir::ImageShape shape = descriptor.shape;
    Resource image{need.binding.name,
                   format_of(shape.format)
                       .value_or(Format{descriptor.sampled,
                                        descriptor.is_compared ? 1U : descriptor.most_channels}),
                   {}};
    if (descriptor.is_texel_buffer()) {
      image.bytes.resize(array_bytes(image.format.size()));
      return image;
    }
    const bool is_volume = shape.dim == spv::Dim::Dim3D, is_cube = shape.dim == spv::Dim::Cube;
    const u32 side = is_volume || is_cube                 ? std::min(side_, 8U)
                     : shape.dim == spv::Dim::SubpassData ? std::max(side_, 8U)
                                                          : side_;
    // The image is not square, so that a shader that swaps the axes gives different results.
    image.size = {is_cube ? side : side + 2, shape.dim == spv::Dim::Dim1D ? 1 : side,
                  is_volume ? side : (is_cube ? 6 : 1) * (shape.arrayed ? 3U : 1U)};
    image.samples = shape.multisampled ? 4 : 1;
    if (trial_.sizes.is_large && shape.dim != spv::Dim::SubpassData) enlarge(image, shape);
    if (trial_.sizes.is_large && shape.multisampled) image.samples = random_.pick({2U, 4U, 8U, 8U});
    if (has_mips_ && !shape.storage && !shape.multisampled)
      image.levels = full_level_count(image.size, is_volume);
    image.bytes.resize(image_bytes(image, is_volume));
    return image;
  }

  void bind(const Need& need) {
    Binding binding = need.binding;
    const u32 most = trial_.sizes.array_elements;
    const u32 count = need.descriptor.count == 0 ? most : std::min(need.descriptor.count, most);
    std::vector<const BlockView*> views;
    views.reserve(need.views.size());
    for (const BlockView& view : need.views) views.push_back(&view);
    for (u32 i = 0; i < count && need.descriptor.kind != DescriptorKind::Sampler; ++i) {
      const size_t parameters = trial_.parameters.size();
      binding.resources.push_back(views.empty() ? add(image_for(need))
                                                : add_block(binding.name, views, false));
      // The extra elements of a long array add no parameters, so that the trial can inherit those
      // of a trial with arrays of the usual length.
      if (i >= kUsualArrayElements) trial_.parameters.resize(parameters);
    }
    if (need.has_sampler) {
      binding.sampler = size32(job_.samplers);
      job_.samplers.push_back(any_sampler(binding.name, random_));
    }
    job_.bindings.push_back(std::move(binding));
  }

  // Gives each corner of the triangle its own depth and w, without moving it on the screen.
  void tilt(Resource& corners) {
    for (size_t at = 0; at < corners.bytes.size(); at += corners.format.size()) {
      u8* corner = &corners.bytes[at];
      const double w = random_.pick({0.125, 0.5, 1.0, 2.0, 16.0, 256.0});
      const double tilted[] = {read_real(corner, corners.format, 0) * w,
                               read_real(corner, corners.format, 1) * w, random_.fraction() * w, w};
      std::ranges::copy(pack(tilted, Scalar::F32), corner);
    }
  }

  void add_draw() {
    const bool is_fragment = plan_.interface(0).model == spv::ExecutionModel::Fragment;
    if (is_fragment) {
      job_.width = random_.pick({2U, 4U, 5U, 8U});
      job_.height = random_.pick({2U, 3U, 4U});
      if (const auto& window = trial_.sizes.window) {
        job_.width = (*window)[0];
        job_.height = (*window)[1];
      }
      job_.width = std::min(job_.width, trial_.sizes.picture[0]);
      job_.height = std::min(job_.height, trial_.sizes.picture[1]);
      taken_names_.emplace_back("Position");
      const double depth = random_.fraction();
      add_full_screen_triangle(job_, depth, !random_.one_in(3));
      if (random_.one_in(3)) tilt(job_.resources.back());
      trial_.views.emplace_back();
    } else {
      job_.vertex_count = random_.pick({1U, 3U, 4U, 8U});
    }
    for (const Varying& input : plan_.inputs) {
      const std::optional<spv::BuiltIn> kind = built_in_at(input.slot);
      if (kind && !is_given_by_attribute(input.slot)) continue;
      const u32 size = stored_size(input.format.scalar),
                count = input.format.channels * job_.vertex_count;
      job_.add_attribute(input.slot,
                         {unique(input.name), input.format, std::vector<u8>(size_t{size} * count)});
      trial_.views.emplace_back();
      if (kind) continue;
      for (u32 i = 0; i < count; ++i)
        add_parameter(job_.attributes.back().resource, i * size, input.format.scalar);
      // Sometimes make the input equal at all corners. Otherwise the interpolated value would never
      // equal one of the shader's constants exactly.
      std::vector<u8>& bytes = job_.resources.back().bytes;
      for (size_t at = is_fragment && random_.one_in(4) ? input.format.size() : bytes.size();
           at < bytes.size(); ++at)
        bytes[at] = bytes[at - input.format.size()];
    }
    for (const Varying& output : plan_.outputs) {
      const Triple size = is_fragment ? Triple{job_.width, job_.height, 1} : Triple{};
      job_.targets.push_back(
          {output.slot,
           add({unique(output.name), output.format,
                std::vector<u8>(size_t{output.format.size()} *
                                (is_fragment ? job_.width * job_.height : job_.vertex_count)),
                size})});
      // Fill it with a negative coordinate, so that pixels that were not drawn can be recognized.
      if (output.slot == slot_of(spv::BuiltIn::FragCoord))
        std::ranges::fill(job_.resources.back().bytes, 0xC0);
    }
  }

  Trial& trial_;
  Job& job_;
  const Plan& plan_;
  ValueSource& values_;
  Random& random_;
  u32 data_bytes_;
  u32 side_ = 0;
  bool has_mips_ = false;
  bool follows_picture_ = false;  // all large images have the picture's size
  std::vector<std::string> taken_names_;
  std::vector<Pending> pending_;
  FlatMap<u32> shared_targets_;
};

}  // namespace

Trial generate(const std::shared_ptr<const Plan>& plan, ValueSource& values, const Style& style,
               const Sizes& sizes) {
  Trial trial{plan, style, {}, {}, {}, {}, sizes};
  Generator(trial, values).run();
  return trial;
}

void mutate(Trial& trial, ValueSource& values) {
  Random& random = values.random;
  Job& job = trial.job;
  const Style style = values.any_style();
  const bool has_new_groups = random.one_in(4) && job.vertex_count == 0;
  if (has_new_groups) job.groups = any_groups(random);
  // Work groups far from the origin usually index past the end of their buffers, so a small compute
  // trial moves less often.
  const bool moves = random.one_in(job.vertex_count == 0 && !trial.sizes.is_large ? 8 : 3);
  if (has_new_groups || moves) choose_position(trial, values, moves && !random.one_in(4));
  if (moves && random.one_in(2)) return;
  if (!job.bindings.empty() && (random.one_in(3) || trial.parameters.empty())) {
    const bool all = random.one_in(2);
    const Binding* chosen = &job.bindings[random.below(job.bindings.size())];
    for (const Binding& binding : job.bindings) {
      for (const u32 resource : all || &binding == chosen ? binding.resources : std::vector<u32>())
        fill_data(trial, resource, values, style);
    }
  }
  for (u32 count = trial.parameters.empty()
                       ? 0
                       : random.pick({1U, 1U, 2U, 4U, size32(trial.parameters) / 4});
       count != 0; --count) {
    const auto [resource, offset, scalar] = trial.parameters[random.below(trial.parameters.size())];
    store_bits(&job.resources[resource].bytes[offset], scalar, values.value(scalar, style, false));
  }
}

void inherit(Trial& trial, const Trial& other) {
  if (trial.sizes.is_large == other.sizes.is_large && trial.job.vertex_count == 0) {
    trial.job.groups = other.job.groups;
    trial.job.first = other.job.first;
    trial.job.total_groups = other.job.total_groups;
  }
  if (trial.sizes.picture == other.sizes.picture && trial.job.width == other.job.width &&
      trial.job.height == other.job.height && trial.job.width != 0)
    trial.job.first = other.job.first;
  trial.job.robust_images = other.job.robust_images;
  for (size_t i = 0; i < std::min(trial.parameters.size(), other.parameters.size()); ++i) {
    const Trial::Parameter &to = trial.parameters[i], &from = other.parameters[i];
    if (to.scalar != from.scalar || to.offset != from.offset) return;
    store_bits(&trial.job.resources[to.resource].bytes[to.offset], to.scalar,
               load_bits(&other.job.resources[from.resource].bytes[from.offset], from.scalar));
  }
}

}  // namespace shale::compare
