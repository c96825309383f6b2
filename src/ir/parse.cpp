// Parses the IR's text form.
#include <algorithm>
#include <charconv>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "base/limits.h"
#include "base/text.h"
#include "ir/text.h"

namespace shale::ir {
namespace {

struct ParseError {
  std::string message;
};

// Splits the text into words, numbers and punctuation. A `;` starts a comment.
class Cursor {
 public:
  explicit Cursor(std::string_view text) : rest_(text) {}

  u32 line() const { return line_; }
  char peek() {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r"), rest_.size()));
    if (rest_.starts_with(';')) rest_.remove_prefix(std::min(rest_.find('\n'), rest_.size()));
    return rest_.empty() ? '\0' : rest_[0];
  }
  bool accept(char mark) {
    if (peek() != mark) return false;
    rest_.remove_prefix(1);
    line_ += mark == '\n' ? 1 : 0;
    return true;
  }
  void expect(char mark) {
    if (!accept(mark))
      throw ParseError{mark == '\n' ? "expected the end of the line"
                                    : formatted("expected '{}'", mark)};
  }
  void skip_lines() {
    while (accept('\n')) {
    }
  }

  std::string_view peek_word() {
    peek();
    return rest_.substr(0, rest_.find_first_of(" \t\r\n,:<>[]{}=;\""));
  }
  std::string_view word() {
    const std::string_view found = peek_word();
    if (found.empty()) throw ParseError{"expected a word or a number"};
    rest_.remove_prefix(found.size());
    return found;
  }
  bool accept(std::string_view keyword) { return peek_word() == keyword && !word().empty(); }

  template <class Number = u32>
  static Number to_number(std::string_view text, auto... base) {
    Number value{};
    const auto [end, error] =
        std::from_chars(text.data(), text.data() + text.size(), value, base...);
    if (error != std::errc() || end != text.data() + text.size())
      throw ParseError{formatted("'{}' is not a number", text)};
    return value;
  }
  static double to_double(std::string_view text) {
    double value = 0;
    if (parse_double(text, value) != text.size())
      throw ParseError{formatted("'{}' is not a number", text)};
    return value;
  }
  u32 number() { return to_number(word()); }
  u32 number_after(std::string_view keyword) { return accept(keyword) ? number() : 0; }

  std::string string() {
    expect('"');
    std::string text;
    while (!rest_.starts_with('"')) {
      if (rest_.size() < 2 || (rest_[0] == '\\' && rest_.size() < 3))
        throw ParseError{"this string is never closed"};
      text += rest_[0] == '\\' ? static_cast<char>(to_number(rest_.substr(1, 2), 16)) : rest_[0];
      rest_.remove_prefix(rest_[0] == '\\' ? 3 : 1);
    }
    rest_.remove_prefix(1);
    return text;
  }

 private:
  std::string_view rest_;
  u32 line_ = 1;
};

class Parser {
 public:
  Parser(Cursor& in, Module& module) : in_(in), module_(module), types_(module.types) {}

  void parse() {
    for (in_.skip_lines(); in_.peek() != '\0'; in_.skip_lines()) {
      if (in_.accept('$')) {
        parse_struct();
      } else if (in_.accept('!')) {
        parse_layout();
      } else if (in_.accept('@')) {
        parse_global();
      } else {
        parse_keyword_line(in_.word());
      }
    }
  }

 private:
  std::string_view name() { return module_.text_of(module_.string(in_.string())); }

  template <class Enum>
  Enum enumerant() {
    const std::string_view word = in_.word();
    const std::span<const GrammarEntry> all = enumerants(kind_of(Enum{}));
    const auto found = std::ranges::find(all, word, &GrammarEntry::name);
    return Enum{found != all.end() ? found->value : Cursor::to_number(word)};
  }

  Op operation() {
    static const auto kByName = [] {
      std::unordered_map<std::string_view, Op> ops;
      for (u32 i = 0; i < kOpCount; ++i)
        ops[grammar_of(static_cast<Op>(i)).name()] = static_cast<Op>(i);
      return ops;
    }();
    const std::string_view word = in_.word();
    if (const auto found = kByName.find(word); found != kByName.end()) return found->second;
    throw ParseError{formatted("'{}' is not an operation", word)};
  }

  template <class T>
  T defined(const FlatMap<T>& known, char sigil) {
    const u32 number = in_.number();
    if (const T* found = known.find(number)) return *found;
    throw ParseError{formatted("{}{} is not defined", sigil, number)};
  }
  LayoutId layout() {
    in_.expect('!');
    return defined(layouts_, '!');
  }
  TypeId structure() {
    TypeId& id = structs_[in_.number()];
    return id != TypeId::None ? id : id = types_.add_struct("");
  }

  TypeId numbers_type(std::string_view word) {
    const std::string_view base = word.substr(0, word.find('x'));
    const auto* found = std::ranges::find(kScalarNames, base);
    if (found == std::end(kScalarNames)) throw ParseError{formatted("'{}' is not a type", word)};
    const auto scalar = static_cast<Scalar>(found - kScalarNames);
    if (word == base) return numeric_type(scalar);
    const std::string_view sizes = word.substr(base.size() + 1),
                           first = sizes.substr(0, sizes.find('x'));
    const u32 rows = Cursor::to_number(first),
              columns = first == sizes ? 1 : Cursor::to_number(sizes.substr(first.size() + 1));
    if (rows >= 2 && rows <= 4 && first == sizes) return numeric_type(scalar, rows);
    if (rows < 2 || rows > 4 || columns < 2 || columns > 4 || !is_float(scalar) ||
        is_storage_float(scalar))
      throw ParseError{formatted("'{}' is not a type", word)};
    return matrix_type(scalar, columns, rows);
  }

  TypeId type() {
    if (in_.accept('$')) return structure();
    const std::string_view word = in_.word();
    for (const auto& [id, spelling] : kNamedTypes) {
      if (word == spelling) return id;
    }
    if (!in_.accept('<')) return numbers_type(word);
    enter();
    const TypeId id = compound_type(word);
    --depth_;
    in_.expect('>');
    return id;
  }

  TypeId compound_type(std::string_view word) {
    if (word == "raw") {
      const u32 opcode = in_.number();
      return types_.raw_type(opcode, in_.accept(',') ? list() : ValueVector());
    }
    if (word == "ptr") {
      const auto storage = enumerant<spv::StorageClass>();
      in_.expect(',');
      const TypeId pointee = type();
      return types_.pointer(storage, pointee, in_.accept(',') ? layout() : LayoutId::None);
    }
    const TypeId element = type();
    if (word == "sampled") return types_.sampled_image(element);
    if (word == "array" && in_.peek() == '>') return types_.runtime_array(element);
    in_.expect(',');
    if (word == "cooperative") return types_.cooperative_matrix(element, list());
    if (word == "array") return module_.array_type(element, constant());
    if (word == "long_vector" || word == "cooperative_vector") {
      const Value length = constant();
      return types_.long_vector(
          word == "long_vector" ? TypeKind::LongVector : TypeKind::CooperativeVector,
          types_[element].scalar, length,
          module_.is_constant(length) ? static_cast<u32>(module_[length].bits) : 0);
    }
    if (word != "image" || !types_[element].is(TypeKind::Scalar))
      throw ParseError{formatted("'{}' is not a type", word)};
    ImageShape shape;
    shape.dim = enumerant<spv::Dim>();
    in_.expect(',');
    shape.format = enumerant<spv::ImageFormat>();
    while (in_.accept(',')) image_property(shape, in_.word()) = true;
    return types_.image(types_[element].scalar, shape);
  }

  static bool& image_property(ImageShape& shape, std::string_view word) {
    if (word == "depth") return shape.depth;
    if (word == "arrayed") return shape.arrayed;
    if (word == "multisampled") return shape.multisampled;
    if (word == "storage") return shape.storage;
    if (word == "external") return shape.external;
    if (word == "rectangle") return shape.was_rectangle;
    if (word == "yuv") return shape.yuv;
    if (word == "pixel_local") return shape.pixel_local;
    throw ParseError{formatted("'{}' is not a property of an image", word)};
  }

  TypeId type_after_colon() {
    in_.expect(':');
    return type();
  }

  void enter() {
    if (++depth_ > limits::kTypeDepth * 2) throw ParseError{"this is nested too deeply"};
  }

  ValueVector list() {
    ValueVector values;
    if (std::string_view("\n:]}").find(in_.peek()) != std::string_view::npos) return values;
    enter();
    do {
      values.push_back(value());
    } while (in_.accept(','));
    --depth_;
    return values;
  }

  Value constant() {
    const Value found = value();
    if (!module_.is_constant_or_specialized(found)) throw ParseError{"expected a constant"};
    return found;
  }

  Value value() {
    if (in_.accept('#')) return module_.literal(in_.number());
    if (in_.accept('%')) return defined(locals_, '%');
    if (in_.accept('@')) return defined(globals_, '@');
    if (in_.peek() == '"') return module_.string(in_.string());
    if (in_.accept('{')) {
      const ValueVector parts = list();
      in_.expect('}');
      if (!std::all_of(parts.begin(), parts.end(),
                       [&](Value part) { return module_.is_constant(part); }))
        throw ParseError{"expected constants"};
      return module_.composite(type_after_colon(), parts);
    }
    const std::string_view word = in_.word();
    if (word == "function") return module_.function_operand(in_.number());
    const TypeId id = type_after_colon();
    if (word == "undef") return module_.undef(id);
    if (word == "null") return module_.zero(id);
    if (word == "type") return module_.type_name(id);
    const Scalar scalar = types_[id].scalar;
    if (!types_[id].is(TypeKind::Scalar)) throw ParseError{"a number must have a scalar type"};
    if (word.starts_with("0x"))
      return module_.scalar(scalar, Cursor::to_number<u64>(word.substr(2), 16));
    if (is_float(scalar))
      return module_.scalar(scalar, encode_float(Cursor::to_double(word), scalar));
    return module_.scalar(scalar, is_signed(scalar) ? static_cast<u64>(Cursor::to_number<i64>(word))
                                                    : Cursor::to_number<u64>(word));
  }

  // `[Kind operands] ...`
  template <class Item>
  void parse_bracketed(std::vector<Item>& items) {
    while (in_.accept('[')) {
      const auto kind = enumerant<decltype(Item::kind)>();
      items.push_back({kind, module_.keep(list())});
      in_.expect(']');
    }
  }

  void expect_definition(std::string_view keyword) {
    in_.expect('=');
    if (!in_.accept(keyword)) throw ParseError{formatted("expected '{}'", keyword)};
  }

  void parse_struct() {
    const TypeId id = structure();
    expect_definition("struct");
    Struct declared{name(), {}, in_.accept("block"), in_.number_after("align")};
    in_.expect('{');
    for (in_.skip_lines(); !in_.accept('}'); in_.skip_lines()) {
      Member member{name(), type_after_colon(), static_cast<u16>(in_.number_after("memory")), {}};
      parse_bracketed(member.decorations);
      declared.members.push_back(std::move(member));
    }
    types_.struct_of(id) = std::move(declared);
    types_.complete_struct(id);
  }

  void parse_layout() {
    const u32 number = in_.number();
    expect_definition("layout");
    Layout parsed{in_.number_after("size"),
                  in_.number_after("align"),
                  in_.number_after("stride"),
                  in_.accept("row_major"),
                  in_.accept("block"),
                  in_.accept("spread"),
                  in_.accept("holds_spread"),
                  in_.accept("text"),
                  in_.accept("of") ? layout() : LayoutId::None,
                  {}};
    while (in_.accept("at")) parsed.fields.push_back({in_.number(), layout()});
    layouts_[number] = module_.layouts.add(std::move(parsed));
  }

  void parse_global() {
    const u32 number = in_.number();
    in_.expect('=');
    if (in_.accept("spec")) {
      const Op op = operation();
      const ValueVector operands = list();
      const TypeId id = type_after_colon();
      const Value result =
          module_.spec_operation(op, id, operands, in_.accept('=') ? constant() : Value());
      globals_[number] = result;
      return;
    }
    const bool is_variable = in_.word() == "variable";
    const std::string_view text = name();
    const TypeId id = type_after_colon();
    const Value initial = in_.accept('=') ? constant() : Value();
    if (!is_variable && !initial) throw ParseError{"a constant needs a default"};
    Declaration& declared =
        is_variable ? module_.add_variable(id, text) : module_.add_spec_constant(initial, text);
    if (is_variable) declared.initializer = initial;
    declared.keep = in_.accept("keep");
    declared.in_heap = in_.peek_word() == "heap";
    declared.heap_stride = in_.number_after("heap");
    declared.memory = static_cast<u16>(in_.number_after("memory"));
    parse_bracketed(declared.decorations);
    globals_[number] = declared.value;
  }

  void parse_keyword_line(std::string_view keyword) {
    if (keyword == "module") {
      module_.spirv_minor = in_.number_after("spirv");
      module_.storage_only = in_.number_after("storage_only");
      module_.vulkan_memory_model = in_.accept("vulkan_memory_model");
      module_.storage_buffer_class = in_.accept("storage_buffer_class");
    } else if (keyword == "capability") {
      module_.capabilities.push_back(raw(enumerant<spv::Capability>()));
    } else if (keyword == "extension") {
      module_.extensions.push_back(name());
    } else if (keyword == "entry") {
      module_.entry_points.push_back({enumerant<spv::ExecutionModel>(),
                                      name(),
                                      in_.number_after("function"),
                                      {},
                                      in_.accept("size") ? constant() : Value()});
      parse_bracketed(module_.entry_points.back().modes);
    } else if (keyword == "function") {
      parse_function();
    } else {
      throw ParseError{formatted("a line cannot start with '{}'", keyword)};
    }
  }

  void parse_function() {
    Function& function = module_.functions.emplace_back(Function{name(),
                                                                 type_after_colon(),
                                                                 in_.number_after("control"),
                                                                 in_.accept("must_inline"),
                                                                 {},
                                                                 {}});
    std::vector<std::pair<u32, u32>> open;  // each construct's first and latest marker
    in_.expect('{');
    for (in_.skip_lines(); !in_.accept('}'); in_.skip_lines()) {
      const u32 at = function.size();
      function.insts.push_back(instruction(function));
      Inst& inst = function.insts.back();
      if (opens_construct(inst.op)) {
        open.emplace_back(at, at);
      } else if (is_marker(inst.op)) {
        if (open.empty()) throw ParseError{"no construct is open here"};
        inst.set_link(open.back().first);
        function.insts[std::exchange(open.back().second, at)].set_link(at);
        if (inst.op == Op::End) open.pop_back();
      }
    }
    if (!open.empty()) throw ParseError{"a construct has no End"};
    locals_ = {};
  }

  Inst instruction(Function& function) {
    const bool is_named = in_.accept('%');
    const u32 number = is_named ? in_.number() : 0;
    if (is_named) in_.expect('=');
    Inst inst;
    inst.op = operation();
    while (in_.accept('+')) {
      const auto* flag = std::ranges::find(kFlagNames, in_.word());
      if (flag == std::end(kFlagNames)) throw ParseError{"there is no such flag"};
      inst.flags |= static_cast<u16>(1U << (flag - kFlagNames));
    }
    const ValueVector operands = list();
    inst.first_operand = function.operand_arena.copy<Value>(operands).data();
    inst.count = operands.size();
    if (in_.accept(':')) inst.type = type();
    in_.expect('\n');
    if (is_named) locals_[number] = Value::local(function.size());
    return inst;
  }

  Cursor& in_;
  Module& module_;
  Types& types_;
  FlatMap<TypeId> structs_;
  FlatMap<LayoutId> layouts_;
  FlatMap<Value> globals_, locals_;
  u32 depth_ = 0;
};

}  // namespace

std::string parse(std::string_view text, Module& module) {
  Cursor cursor(text);
  try {
    Parser(cursor, module).parse();
    return {};
  } catch (const ParseError& error) {
    return formatted("line {}: {}", cursor.line(), error.message);
  }
}

}  // namespace shale::ir
