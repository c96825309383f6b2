#pragma once

#include "front/hlsl/builtins/emitter.h"
#include "front/hlsl/check/built_in_names.h"
#include "front/hlsl/check/checked_shader.h"
#include "front/hlsl/check/current_function.h"
#include "front/hlsl/check/records.h"
#include "front/hlsl/interface/resources.h"
#include "front/hlsl/interface/shader_interface.h"

// Forwards for code that does not yet take the checker's parts one by one.
namespace shale::hlsl {

struct ContextStorage {
  ContextStorage(Interner& interner, Diagnostics& sink, ir::Module& target, Context& context)
      : shader(interner, target), own_reporter(sink), own_resources(context) {}
  CheckedShader shader;
  Reporter own_reporter;
  Resources own_resources;
};

class Context : public ContextStorage, public ExprFactory {
 public:
  using Interpolant = hlsl::Interpolant;
  Context(const Options& chosen, Interner& interner, Diagnostics& sink, ir::Module& target)
      : ContextStorage(interner, sink, target, *this),
        ExprFactory(chosen, interner, own_reporter, target, shader.types, shader.arena,
                    own_resources),
        names(interner) {}

  Symbol* find_in(Scope* in, Name name) { return symbols.find_in(in, name); }
  Record& add_record(std::string_view name, Kind kind) { return types.add_record(name, kind); }
  void complete(Record& record) { complete_struct(*this, record); }
  static bool is_constant(const TypedExpr& term) { return hlsl::is_constant(term); }
  // `read` takes an Emitter and the operands' values. It runs only if the code is reached.
  template <class Read>
  TypedExpr expand(const Type* type, Loc loc, TypedExprs operands, Does does, Read read) {
    return attach(make(ExprKind::Expanded, type, loc, operands), does,
                  expansion(read, [](Emitter&, Values, Value) { return Value(); }));
  }
  // `write` also takes the new value.
  template <class Read, class Write>
  TypedExpr expand_place(ExprKind kind, const Type* type, Loc loc, TypedExprs operands, Read read,
                         Write write) {
    TypedExpr place =
        attach(make(kind, type, loc, operands), kind == ExprKind::View ? Does::Nothing : Does::Vary,
               expansion(read, write));
    if (!is_constant(place)) place.node->flags |= tree::expr_flag::kIsPlace;
    place.access = kind == ExprKind::View ? operands[0].access : Access::Writable;
    return place;
  }

  Value built_in(spv::BuiltIn kind, ir::TypeId type,
                 spv::StorageClass storage = spv::StorageClass::Input) {
    const ir::TypeId pointer = module.types.pointer(storage, type);
    Value& known = built_in_variables[pair_key(raw(kind), raw(pointer))];
    if (known) return known;
    ir::Declaration& made =
        module.add_variable(pointer, find_enumerant(spv::OperandKind::BuiltIn, raw(kind))->name());
    made.decorations.push_back(module.decoration(spv::Decoration::BuiltIn, raw(kind)));
    return known = made.value;
  }
  void forget_built_ins() { built_in_variables = {}; }
  const Type* pair_of(ir::TypeId first, ir::TypeId second) { return types.pair_of(first, second); }
  void require(spv::Capability capability) { module.capabilities.push_back(raw(capability)); }

  Interner& names;
  SymbolTable symbols{names, *this};
  CurrentFunction current;
  Scope* const built_ins = symbols.built_ins();
  Scope* const globals = symbols.globals();
  Function*& function = current.function_;
  u32& wave_uses = current.wave_uses_;
  decltype(ShaderInterface::modes)& modes = shader.interface.modes;
  decltype(ShaderInterface::task_payloads)& task_payloads = shader.interface.task_payloads;
  decltype(ShaderInterface::interpolants)& interpolants = shader.interface.interpolants;
  decltype(ShaderInterface::layouts)& layouts = shader.interface.layouts;
  decltype(ShaderInterface::variables_by_type)& variables_by_type =
      shader.interface.variables_by_type;
  decltype(ShaderInterface::built_in_variables)& built_in_variables =
      shader.interface.built_in_variables;
  decltype(ShaderInterface::stage_trees)& stage_trees = shader.interface.stage_trees;
  decltype(ShaderInterface::streams)& streams = shader.interface.streams;
  Function& initializer = shader.initializer;
  std::vector<Function*>& functions = shader.functions;
  std::vector<StaticInitializer>& statics = shader.statics;
  std::vector<Expr*>& calls_with_places = shader.calls_with_places;

 private:
  template <class Read, class Write>
  class Lambdas final : public tree::Expansion {
   public:
    Lambdas(Context& context, Read read, Write write)
        : context_(context), read_(read), write_(write) {}
    Value read(ir::Builder& builder, const Expr& expr, Values operands) const override {
      Emitter emitter(context_, builder, expr);
      return read_(emitter, operands);
    }
    Value write(ir::Builder& builder, const Expr& expr, Values operands,
                Value value) const override {
      Emitter emitter(context_, builder, expr);
      return write_(emitter, operands, value);
    }

   private:
    Context& context_;
    Read read_;
    Write write_;
  };

  template <class Read, class Write>
  const tree::Expansion* expansion(Read read, Write write) {
    using Made = Lambdas<Read, Write>;
    static_assert(std::is_trivially_destructible_v<Made>);
    return new (arena.allocate(sizeof(Made))) Made(*this, read, write);
  }

  TypedExpr attach(TypedExpr term, Does does, const tree::Expansion* made) {
    term.node->expansion = made;
    term.node->flags |= static_cast<u8>(does);
    return fold(term);
  }
};

inline Context& context_of(ExprFactory& exprs) { return static_cast<Context&>(exprs); }
inline const Type* type_named(Context& context, std::string_view built_in) {
  return type_named(context.symbols, built_in);
}

}  // namespace shale::hlsl
