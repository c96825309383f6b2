// The functions on storage images and subpass inputs.
#include <string_view>

#include "base/name_table.h"
#include "front/glsl/builtins/builtin_functions.h"
#include "front/glsl/check/expressions.h"
#include "front/glsl/check/extension_rules.h"

namespace shale::glsl {
namespace {

using spv::Dim;
using spv::ImageFormat;

struct ImageRow {
  std::string_view name;
  Op op;  // for signed integers
  Availability availability = {};
  Op for_unsigned = op;
  Op for_float = op;  // Nop if the function takes no float image
};

constexpr Availability kAtomics = since(0, 320, OES_shader_image_atomic),
                       kScopes = with(KHR_memory_scope_semantics),
                       kImageLevels = with(AMD_shader_image_load_store_lod);

constexpr ImageRow kImageRows[] = {
    {"imageSize", Op::ImageQuerySize, since(430, 310, ARB_shader_image_size)},
    {"imageSamples", Op::ImageQuerySamples, since(450, kNever, ARB_shader_texture_image_samples)},
    {"imageLoad", Op::ImageRead},
    {"subpassLoad", Op::ImageRead, always().in(stages::kFrag)},
    {"sparseImageLoadARB", Op::ImageSparseRead, with(ARB_sparse_texture2)},
    {"imageStore", Op::ImageWrite},
    {"imageLoadLodAMD", Op::ImageRead, kImageLevels},
    {"imageStoreLodAMD", Op::ImageWrite, kImageLevels},
    {"sparseImageLoadLodAMD", Op::ImageSparseRead, kImageLevels},
    {"imageAtomicAdd", Op::AtomicIAdd, kAtomics, Op::AtomicIAdd, Op::AtomicFAddEXT},
    {"imageAtomicMin", Op::AtomicSMin, kAtomics, Op::AtomicUMin, Op::AtomicFMinEXT},
    {"imageAtomicMax", Op::AtomicSMax, kAtomics, Op::AtomicUMax, Op::AtomicFMaxEXT},
    {"imageAtomicAnd", Op::AtomicAnd, kAtomics, Op::AtomicAnd, Op::Nop},
    {"imageAtomicOr", Op::AtomicOr, kAtomics, Op::AtomicOr, Op::Nop},
    {"imageAtomicXor", Op::AtomicXor, kAtomics, Op::AtomicXor, Op::Nop},
    {"imageAtomicCompSwap", Op::AtomicCompareExchange, kAtomics, Op::AtomicCompareExchange,
     Op::Nop},
    {"imageAtomicExchange", Op::AtomicExchange, kAtomics},
    {"imageAtomicLoad", Op::AtomicLoad, kScopes},
    {"imageAtomicStore", Op::AtomicStore, kScopes},
};
constexpr NameTable kImageTable(kImageRows);

class ImageCall {
 public:
  ImageCall(ExprBuilder& builder, const ImageRow& row, Exprs arguments, Loc loc)
      : builder_(builder),
        row_(row),
        loc_(loc),
        image_(arguments.empty() ? builder.poison() : arguments[0]),
        call_(builder, row.name, arguments, loc) {}

  Expr* check() {
    const Type type = types_.of(image_);
    if (!type.is(TypeKind::Image) || is_counter(type) || is_attachment(type)) return call_.refuse();
    shape_ = type.image();
    scalar_ = types_[type.element].scalar;
    op_ = is_float(scalar_) ? row_.for_float : is_signed(scalar_) ? row_.op : row_.for_unsigned;
    const bool is_subpass = shape_.dim == Dim::SubpassData;
    if (!shape_.storage || op_ == Op::Nop || is_subpass != (row_.name == "subpassLoad") ||
        (op_ == Op::ImageQuerySamples && !shape_.multisampled))
      return call_.refuse();
    if (op_ == Op::ImageQuerySize || op_ == Op::ImageQuerySamples) return query();

    const u32 count = shape_.dim == Dim::Cube ? 3 : size_count(shape_);
    const TypeId coordinates = ir::numeric_type(Scalar::I32, count);
    coordinate_ =
        is_subpass ? builder_.constant(module_.zero(coordinates), loc_) : call_.take(coordinates);
    if (shape_.multisampled) sample_ = call_.take(ir::kInt);
    if (row_.name.ends_with("LodAMD")) {
      if (shape_.multisampled || shape_.dim == Dim::Rect || shape_.dim == Dim::Buffer)
        return call_.refuse();
      level_ = call_.take(ir::kInt);
      module_.capabilities.push_back(raw(spv::Capability::ImageReadWriteLodAMD));
    }
    const bool reads = op_ != Op::ImageWrite && op_ != Op::AtomicStore;
    const bool writes = op_ != Op::ImageRead && op_ != Op::ImageSparseRead && op_ != Op::AtomicLoad;
    if (reads && (image_->memory & ir::memory::kWriteOnly) != 0)
      return builder_.fail(image_->loc, "this image is writeonly, so it cannot be read");
    if (writes && (image_->memory & ir::memory::kReadOnly) != 0)
      return builder_.fail(image_->loc, "this image is readonly, so it cannot be written");
    return row_.name.starts_with("imageAtomic") ? image_atomic() : load_or_store();
  }

 private:
  Expr* query() {
    if (!call_.finish()) return builder_.poison();
    Expr* result = builder_.operation(
        op_, ir::numeric_type(Scalar::I32, op_ == Op::ImageQuerySize ? size_count(shape_) : 1),
        loc_, {image_});
    result->precision = Precision::High;
    return result;
  }

  Expr* load_or_store() {
    const TypeId texel_type = ir::numeric_type(scalar_, 4);
    Expr* texel = op_ == Op::ImageWrite        ? call_.take(texel_type)
                  : op_ == Op::ImageSparseRead ? call_.take_output(texel_type)
                                               : nullptr;
    if (!call_.finish()) return builder_.poison();
    ExprVector operands{image_, coordinate_};
    Expr* selector = sample_ != nullptr ? sample_ : level_;
    if (op_ == Op::ImageWrite) {
      if (selector != nullptr)
        texel = sequence(builder_, selector = builder_.shared(selector), texel, loc_);
      operands.push_back(texel);
    }
    if (selector != nullptr)
      operands.append({{builder_.literal(raw(sample_ != nullptr ? spv::ImageOperands::Sample
                                                                : spv::ImageOperands::Lod)),
                        selector}});
    if (op_ == Op::ImageSparseRead) return sparse_operation(builder_, op_, texel, operands, loc_);
    Expr* result =
        builder_.operation(op_, op_ == Op::ImageWrite ? TypeId::Void : texel_type, loc_, operands);
    result->precision = image_->precision;
    return result;
  }

  Expr* image_atomic() {
    const ImageFormat format = shape_.format;
    const bool is_packed = (format == ImageFormat::Rg16f || format == ImageFormat::Rgba16f) &&
                           op_ != Op::AtomicLoad && op_ != Op::AtomicStore &&
                           env_.has(NV_shader_atomic_fp16_vector);
    const TypeId type = is_packed
                            ? ir::numeric_type(Scalar::F16, format == ImageFormat::Rg16f ? 2 : 4)
                            : ir::numeric_type(scalar_);
    const bool swaps = op_ == Op::AtomicCompareExchange;
    ExprVector rest;
    for (u32 i = op_ == Op::AtomicLoad ? 0 : swaps ? 2 : 1; i != 0; --i)
      rest.push_back(call_.take(type));
    const bool scoped = op_ == Op::AtomicLoad || op_ == Op::AtomicStore ||
                        (call_.remaining() != 0 && env_.has(kScopes));
    for (u32 i = scoped ? (swaps ? 5 : 3) : 0; i != 0; --i) rest.push_back(call_.take(ir::kInt));
    if (!call_.finish()) return builder_.poison();

    const Expr* root = root_of(image_);
    // An image parameter cannot state a format. Drivers still accept an atomic on such a parameter,
    // though glslang does not.
    const bool is_parameter = root != nullptr && root->is(ExprKind::Variable) &&
                              !root->variable->is_global && env_.options.tolerates_nonportable;
    if (!is_packed && format != ImageFormat::R32i && format != ImageFormat::R32ui &&
        format != ImageFormat::R32f && format != ImageFormat::R64i &&
        format != ImageFormat::R64ui && !(is_parameter && format == ImageFormat::Unknown)) {
      return builder_.fail(
          image_->loc,
          "an atomic operation needs an image of format r32i, r32ui, r32f, r64i or r64ui");
    }
    Expr* pointer = builder_.operation(Op::ImageTexelPointer,
                                       module_.types.pointer(spv::StorageClass::Image, type), loc_,
                                       {address_of(builder_, image_), coordinate_,
                                        sample_ != nullptr ? sample_ : builder_.uint_constant(0)});
    if (failed(pointer)) return pointer;
    pointer->memory = image_->memory & ir::memory::kVolatile;
    return atomic(builder_, op_, type, pointer, rest, loc_);
  }

  ExprBuilder& builder_;
  const Environment& env_ = builder_.env;
  TypeTable& types_ = builder_.types;
  ir::Module& module_ = builder_.module;
  const ImageRow& row_;
  Loc loc_;
  Expr* image_;
  ExpectedCall call_;
  ir::ImageShape shape_;
  Scalar scalar_ = Scalar::None;
  Op op_ = Op::Nop;
  Expr* coordinate_ = nullptr;
  Expr* sample_ = nullptr;
  Expr* level_ = nullptr;
};

}  // namespace

Expr* call_image_function(ExprBuilder& builder, std::string_view name, Exprs arguments, Loc loc) {
  const ImageRow* row = kImageTable.find(name);
  if (row == nullptr) return nullptr;
  return builder.env.require(row->availability, loc, name)
             ? ImageCall(builder, *row, arguments, loc).check()
             : builder.poison();
}

}  // namespace shale::glsl
