#include "front/hlsl/interface/signature.h"

#include <algorithm>
#include <utility>

#include "front/hlsl/builtins/inline_spirv.h"

namespace shale::hlsl {
namespace {

using ir::SystemValue;

DiagnosticSite site_of_leaf(const StageTree& leaf) {
  return {leaf.declared->loc, DiagnosticId::Interface};
}

// A bool is passed between stages as a uint.
const Type* without_bools(Types& types, const Type* type) {
  if (type->is(Kind::Array))
    return types.array(without_bools(types, type->element), type->length());
  return type->is_numeric() && type->base == Base::Bool ? types.with_base(type, Base::Uint) : type;
}

// Whether the system value is per vertex. All others belong to a primitive or a patch, even inside
// an array of vertices.
bool belongs_to_vertex(SystemValue value) {
  return value == SystemValue::Position || value == SystemValue::PointSize ||
         value == SystemValue::ClipDistance || value == SystemValue::CullDistance;
}

// Whether the fixed-function pipeline produces or consumes the value. A render target is treated
// like an ordinary output.
bool is_for_pipeline(SystemValue value) {
  return value != SystemValue::None && value != SystemValue::Target;
}

}  // namespace

// Null for an ordinary value. Fails if the stage cannot have this input or output.
const SystemValueRow* Signature::find_system_value(const StageTree& leaf,
                                                   const std::string& name) const {
  using namespace stages;
  const Attribute* given = leaf.declared->attribute("vk::builtin");
  const std::string_view wanted =
      given != nullptr ? exprs_.string_in(*given) : std::string_view(name);
  bool is_known = given == nullptr && !is_system_value(leaf.semantic);
  if (is_known && (in(kBeforeRaster) || in(is_input_ ? kFrag : kMesh))) return nullptr;
  for (const SystemValueRow& row :
       given != nullptr ? vk_builtin_names() : system_value_semantics()) {
    if (row.name != wanted) continue;
    is_known = true;
    if (in(is_input_ ? row.inputs : row.outputs))
      return is_patch_constant(leaf) && belongs_to_vertex(row.value) ? nullptr : &row;
    if (in(is_input_ ? row.plain_inputs : row.plain_outputs)) return nullptr;
  }
  const std::string shown = given != nullptr ? std::string(wanted) : leaf.semantic.text();
  if (!is_known)
    exprs_.fail(site_of_leaf(leaf), "'{}' is not a {}", shown,
                given != nullptr ? "built-in that vk::builtin can name" : "system value");
  exprs_.fail(site_of_leaf(leaf), "'{}' cannot be an {} of a {} shader{}", shown, direction(),
              info(stage_).description, in(kFrag) && !is_input_ ? "; a colour is SV_Target" : "");
}

void Signature::check_system_value(const StageTree& leaf, const SystemValueRow& row) const {
  const Type* scalars = leaf.type->without_arrays();
  const bool is_position = row.value == SystemValue::Position;
  const bool fits = scalars->is_arithmetic() &&
                    (row.size == 0 || leaf_count(leaf.type) <= row.size) &&
                    (!is_position || leaf.type->size() == row.size) &&
                    is_float(scalars->base) == is_float(row.base) &&
                    (!is_position || bit_width(scalar_of(scalars->base)) == 32) &&
                    (row.value != SystemValue::HelperInvocation || scalars->base == Base::Bool);
  if (!fits) {
    exprs_.fail({leaf.declared->loc, DiagnosticId::TypeMismatch}, "'{}' cannot be '{}'; it is '{}'",
                leaf.semantic.text(), name_of(leaf.type),
                name_of(exprs_.types.scalar_or_vector(row.base, std::max<u32>(row.size, 1))));
  }
  if (leaf.declared->attribute("vk::location") != nullptr &&
      leaf.declared->attribute("vk::builtin") != nullptr)
    exprs_.fail(site_of_leaf(leaf), "a built-in cannot have vk::location");
  if (row.size != 0 && is_system_value(leaf.semantic) &&
      leaf.semantic.index > (row.value == SystemValue::Barycentrics ? 1 : 0))
    exprs_.fail(site_of_leaf(leaf), "'{}' cannot have the index {}", leaf.semantic.name,
                leaf.semantic.index);
}

void Signature::check_render_target(const StageTree& leaf) const {
  const Type* element = leaf.type->without_arrays();
  const bool takes_several_registers =
      element->is(Kind::Matrix) &&
      (is_row_major(exprs_.options, leaf.declared->type->without_arrays()) ? element->rows
                                                                           : element->columns) > 1;
  if (takes_several_registers || bit_width(scalar_of(element->base)) == 64)
    exprs_.fail({leaf.declared->loc, DiagnosticId::TypeMismatch},
                "a render target cannot hold '{}'", name_of(element));
  if (leaf.semantic.index > 7)
    exprs_.fail(site_of_leaf(leaf), "the last render target is SV_Target7");
}

void Signature::check_interpolation(const StageTree& leaf, bool is_system_value) const {
  if (!leaf.declared->has(modifier::kInterpolation & ~modifier::kFlat)) return;
  if (leaf.declared->has(modifier::kFlat))
    exprs_.fail(site_of_leaf(leaf), "nointerpolation does not go with a kind of interpolation");
  const auto is_discrete = [](const Type* part) {
    return !is_float(part->base) || part->base == Base::Double;
  };
  if (is_input_ && in(stages::kFrag) && !is_system_value && holds(leaf.type, is_discrete))
    exprs_.fail(site_of_leaf(leaf), "'{}' cannot be interpolated; only nointerpolation fits it",
                name_of(leaf.type));
}

void Signature::check_unique(const Leaf& leaf) const {
  const StageTree& tree = *leaf.tree;
  // Both functions of a hull shader may ask for the same system value.
  if (leaf.system_value != SystemValue::None && is_input_ && in(stages::kTesc) &&
      tree.vertices == 0)
    return;
  for (const Leaf& other : leaves_) {
    if (other.name == leaf.name && other.tree->semantic.index == tree.semantic.index &&
        other.stream == leaf.stream && is_patch_constant(*other.tree) == is_patch_constant(tree))
      exprs_.fail(site_of_leaf(tree), "the {} semantic '{}' is used twice", direction(),
                  tree.semantic.text());
  }
}

void Signature::add(StageTree& tree, std::optional<u32> stream) {
  for (StageTree* part : tree.parts) add(*part, stream);
  if (!tree.is_leaf()) return;
  if (tree.semantic.written.empty())
    exprs_.fail(site_of_leaf(tree), "the {} '{}' needs a semantic", direction(),
                exprs_.text(tree.declared->name));
  if (holds_object(tree.type))
    exprs_.fail({tree.declared->loc, DiagnosticId::TypeMismatch}, "an {} cannot be '{}'",
                direction(), name_of(tree.type));
  Leaf leaf{&tree, lower_case(tree.semantic.name), SystemValue::None, stream};
  // A pixel shader may share the mesh shader's struct. A primitive that reaches it was not culled,
  // so this input has no variable and reads as false.
  if (is_input_ && in(stages::kFrag) && leaf.name == "sv_cullprimitive") return;
  if (const SystemValueRow* row = find_system_value(tree, leaf.name)) {
    leaf.system_value = row->value;
    row->value == SystemValue::Target ? check_render_target(tree) : check_system_value(tree, *row);
  }
  check_interpolation(tree, is_for_pipeline(leaf.system_value));
  check_unique(leaf);
  leaves_.push_back(std::move(leaf));
}

void Signature::add_mesh_indices(StageTree& tree) {
  leaves_.push_back({&tree, "", SystemValue::PrimitiveIndices, {}});
}

void Signature::declare_variable(const Leaf& leaf) {
  StageTree& tree = *leaf.tree;
  ir::Module& module = exprs_.module;
  const bool is_ordinary = !is_for_pipeline(leaf.system_value);
  const Type* stored = is_ordinary ? without_bools(exprs_.types, tree.type) : tree.type;
  if (leaf.system_value == SystemValue::PrimitiveIndices)
    stored = exprs_.types.with_base(stored, Base::Uint);
  if (is_ordinary && holds(stored, [](const Type* part) { return part->base == Base::Bool; }))
    exprs_.fail({tree.declared->loc, DiagnosticId::Unsupported},
                "an array of structs that is an {} cannot hold a bool", direction());
  if (is_input_ && !is_ordinary && !belongs_to_vertex(leaf.system_value)) tree.vertices = 0;
  const bool is_interpolant = is_ordinary && is_input_ && in(stages::kFrag);
  tree.is_read_per_vertex =
      is_interpolant && lowering_.interpolants.is_read_per_vertex(*tree.declared);

  const u32 vertices = tree.is_read_per_vertex ? 3 : tree.vertices;
  ir::Declaration& variable = module.add_variable(
      module.types.pointer(is_input_ ? spv::StorageClass::Input : spv::StorageClass::Output,
                           vertices != 0 ? module.array_type(stored->ir, vertices) : stored->ir),
      exprs_.keep(formatted("{}.var.{}", is_input_ ? "in" : "out", tree.semantic.text())));
  tree.variable = variable.value;
  const Type* element = stored->without_arrays();
  if (is_ordinary && element->is_numeric() && is_min_precision(element->base))
    variable.decorations.push_back({spv::Decoration::RelaxedPrecision, {}});
  if (is_interpolant) lowering_.interpolants.set_variable(*tree.declared, variable.value);
}

ir::StageVariable Signature::record_of(const Leaf& leaf) const {
  const StageTree& tree = *leaf.tree;
  const Declared& declared = *tree.declared;
  const auto has = [&](u32 modifier) { return (tree.modifiers & modifier) != 0; };
  ir::StageVariable record;
  record.name = exprs_.text(declared.name);
  record.loc = declared.loc;
  record.semantic = tree.semantic;
  record.system_value = leaf.system_value;
  record.type = exprs_.resources.source_type_of(tree.type, declared.loc);
  record.vertices = tree.is_read_per_vertex ? 3 : tree.vertices;
  record.interpolation = {has(modifier::kFlat), has(modifier::kNoPerspective),
                          has(modifier::kCentroid), has(modifier::kSample)};
  record.stream = leaf.stream;
  record.is_patch_constant =
      is_patch_constant(tree) &&
      (leaf.system_value == SystemValue::None || leaf.system_value == SystemValue::TessFactor ||
       leaf.system_value == SystemValue::InsideTessFactor);
  record.is_per_primitive = has(modifier::kPrimitives);
  record.is_read_per_vertex = tree.is_read_per_vertex;
  record.is_precise = has(modifier::kPrecise);
  record.is_out_parameter = declared.has(modifier::kOut);
  record.variable = tree.variable;
  if (declared.attributes == nullptr) return record;

  record.has_vk_builtin = declared.attribute("vk::builtin") != nullptr;
  if (const Attribute* given = declared.attribute("vk::location"))
    record.vk_location = exprs_.number_in(*given);
  if (const Attribute* given = declared.attribute("vk::index")) {
    record.vk_index = exprs_.number_in(*given);
    record.vk_index_loc = given->loc;
  }
  add_raw_decorations(exprs_, declared, record.vk_decorations);
  add_raw_requirements(exprs_, declared.attributes);
  return record;
}

std::vector<ir::StageVariable> Signature::declare_variables() {
  std::vector<ir::StageVariable> records;
  records.reserve(leaves_.size());
  for (const Leaf& leaf : leaves_) {
    declare_variable(leaf);
    records.push_back(record_of(leaf));
  }
  return records;
}

bool Signature::has(SystemValue value) const {
  return std::ranges::count(leaves_, value, &Leaf::system_value) != 0;
}

bool Signature::is_per_sample() const {
  return has(SystemValue::SampleIndex) || std::ranges::any_of(leaves_, [](const Leaf& leaf) {
           return (leaf.tree->modifiers & modifier::kSample) != 0;
         });
}

}  // namespace shale::hlsl
