#include "exec/wave/printing.h"

#include <algorithm>
#include <array>
#include <cstdio>
#include <string_view>

#include "base/text.h"
#include "job/numbers.h"

namespace shale::exec {
namespace {

// One conversion of a printf format, such as %-8.3v2f.
struct PrintfConversion {
  std::string flags;  // with the width and the precision
  char kind = '\0';   // '\0' if the text is not a valid conversion
};

// Removes a conversion from the start of `rest`, which follows a '%'.
PrintfConversion take_conversion(std::string_view& rest) {
  constexpr size_t kMostFlags = 8;
  const size_t flags = std::min(rest.find_first_not_of("-+ #.0123456789"), rest.size());
  const size_t at = std::min(rest.find_first_not_of("lv234", flags), rest.size());
  if (at == rest.size() || flags > kMostFlags ||
      std::string_view("diuoxXpaAeEfFgG").find(rest[at]) == std::string_view::npos)
    return {};
  PrintfConversion conversion{std::string(rest.substr(0, flags)), rest[at]};
  rest.remove_prefix(at + 1);
  if (conversion.kind == 'u' && rest.starts_with('l')) rest.remove_prefix(1);
  return conversion;
}

std::string convert(const PrintfConversion& conversion, u64 bits, Scalar scalar) {
  std::array<char, 512> text{};
  const char kind = conversion.kind;
  if (std::string_view("diuoxXp").find(kind) == std::string_view::npos) {
    const Scalar format = is_float(scalar)          ? scalar
                          : bit_width(scalar) == 64 ? Scalar::F64
                                                    : Scalar::F32;
    std::snprintf(text.data(), text.size(), ('%' + conversion.flags + kind).c_str(),
                  decode_float(bits, format));
  } else {
    const bool has_sign = (kind == 'd' || kind == 'i') && scalar != Scalar::Bool;
    const std::string format = kind == 'p' ? "%#llx" : '%' + conversion.flags + "ll" + kind;
    std::snprintf(text.data(), text.size(), format.c_str(),
                  has_sign ? static_cast<long long>(sign_extend(bits, scalar))
                           : static_cast<long long>(bits));
  }
  return text.data();
}

// Formats the value whose first cell is at `cells`, and moves `cells` past it.
std::string value_text(ir::TypeId id, const u32*& cells, u32 lane, const Specialized& constants,
                       const Registers& registers) {
  constexpr u32 kMostParts = 16;
  const ir::Types& types = constants.module().types;
  const ir::Type type = types[id];
  if (type.is(ir::TypeKind::Scalar) || type.is(ir::TypeKind::Pointer)) {
    const Scalar scalar = type.is(ir::TypeKind::Scalar) ? type.scalar : Scalar::U64;
    const TrackedValue value = registers.get({cells[0], cells[words_of(scalar) - 1], scalar}, lane);
    cells += words_of(scalar);
    return value.origin != 0 ? "undefined" : number_text(value.bits, scalar);
  }
  std::string text;
  for (u32 i = 0; i < constants.count(id); ++i) {
    const std::string part = value_text(types.part(id, i), cells, lane, constants, registers);
    if (i <= kMostParts) text += (i == 0 ? "" : ", ") + (i < kMostParts ? part : "...");
  }
  return formatted("({})", text);
}

}  // namespace

std::string format_printf(const Operation& operation, u32 lane, const Registers& registers,
                          FaultReporter& reporter) {
  // The instruction set, the instruction's number and the format come before the arguments.
  size_t next = 3;
  std::string line;
  for (std::string_view rest = operation.text; !rest.empty();) {
    const char c = rest[0];
    const bool is_escaped = rest.starts_with("%%");
    rest.remove_prefix(is_escaped ? 2 : 1);
    const PrintfConversion conversion = c == '%' && !is_escaped && next < operation.operands.size()
                                            ? take_conversion(rest)
                                            : PrintfConversion{};
    if (conversion.kind == '\0') {
      line += c;
      continue;
    }
    const Operand& argument = operation.operands[next++];
    reporter.check_defined(registers.origin_of(argument, lane), lane, "is printed");
    for (u32 i = 0; i < argument.size(); ++i) {
      if (i != 0) line += ", ";
      line += convert(conversion, registers.get(argument[i], lane).bits, argument.scalar);
    }
  }
  if (!line.ends_with('\n')) line += '\n';
  return line;
}

// The first operand is the value. The others are the indices for each "[{}]" in the name.
void describe_traced_value(const Operation& operation, u32 lane, const Specialized& constants,
                           const Registers& registers, TraceEvent& event) {
  const auto text_of = [&](const Operand& operand) {
    const u32* cells = operand.cells.data();
    return value_text(operand.type, cells, lane, constants, registers);
  };
  event.name = operation.text;
  if (!operation.operands.empty()) event.value = text_of(operation.operands[0]);
  size_t at = 0;
  for (size_t i = 1;
       i < operation.operands.size() && (at = event.name.find("[{}]", at)) != std::string::npos;
       ++i)
    event.name.replace(at + 1, 2, text_of(operation.operands[i]));
}

}  // namespace shale::exec
