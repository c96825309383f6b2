// What a wave has to say: reports, debugPrintfEXT and the trace.
#include <cstdio>

#include "base/text.h"
#include "exec/wave/wave.h"
#include "job/numbers.h"

namespace shale::exec {
namespace {

// One conversion of a format, such as %-8.3v2f.
struct Conversion {
  std::string flags;  // with the width and the precision
  char kind = '\0';
};

Conversion take_conversion(std::string_view& rest) {
  constexpr size_t kMostFlags = 8;
  const size_t flags = std::min(rest.find_first_not_of("-+ #.0123456789"), rest.size());
  const size_t at = std::min(rest.find_first_not_of("lv234", flags), rest.size());
  if (at == rest.size() || flags > kMostFlags ||
      std::string_view("diuoxXpaAeEfFgG").find(rest[at]) == std::string_view::npos)
    return {};
  Conversion conversion{std::string(rest.substr(0, flags)), rest[at]};
  rest.remove_prefix(at + 1);
  if (conversion.kind == 'u' && rest.starts_with('l')) rest.remove_prefix(1);
  return conversion;
}

std::string convert(const Conversion& conversion, u64 bits, Scalar scalar) {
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

std::string_view operation_name(Op op) {
  const std::string_view name = grammar_of(op).name();
  return name.starts_with("Glsl") ? name.substr(4) : name;
}

}  // namespace

std::string Wave::describe_lane(u32 lane) const {
  const auto [x, y, z] = places[lane];
  const Triple first = run_.job.first;
  switch (program_.interface->model) {
    case spv::ExecutionModel::Vertex: return formatted("lane {}, vertex {}", lane, x);
    case spv::ExecutionModel::Fragment:
      return formatted("lane {}, pixel ({}, {})", lane, first[0] + x, first[1] + y);
    default: return formatted("lane {}, invocation ({}, {}, {})", lane, x, y, z);
  }
}

// What a helper does is not reported, since it never leaves the shader.
void Wave::report(Fault fault, u32 lane, const std::function<std::string()>& text,
                  std::optional<Report::Note> note, u64 needed_bytes, u32 needed_elements) {
  // Once for a place in the source, however often it was inlined.
  const Loc loc = program_.sites[site_].loc;
  const u64 key = pair_key(loc != Loc::None ? raw(loc) : ~site_, raw(fault));
  if (has_lane(helpers_, lane) || std::exchange(findings_.reported[key], true)) return;
  const Report made{fault,
                    stage_,
                    loc,
                    formatted("{} ({})", text(), describe_lane(lane)),
                    std::move(note),
                    needed_bytes,
                    needed_elements};
  findings_.reports.push_back({findings_.unit, {key, made}});
  if (run_.settings.compares && !run_.settings.ignores_reports && !made.is_warning())
    throw RunStopped{};
}

Report::Note Wave::describe_origin(Origin origin) const {
  const Site& site = program_.sites[origin >> 3];
  const std::string name = site.name.empty() ? "a variable" : formatted("'{}'", site.name);
  const char* born = site.loc != Loc::None ? "it was born here" : "where it was born";
  const auto note = [&](const std::string& cause) {
    return Report::Note{site.loc, formatted("{}: {}", born, cause)};
  };
  switch (static_cast<Cause>(origin & 7)) {
    case Cause::Unset:
      if (site.op == Op::SpecConstantOp)
        return note("an operation on specialization constants is outside of its domain");
      return note(site.op == Op::Undef ? "OpUndef, or a value that was never given"
                                       : formatted("{} has not been given a value", name));
    case Cause::OutsideDomain:
      return note(formatted(
          "{} is undefined for these operands; --allow-undefined-math takes the usual result",
          operation_name(site.op)));
    case Cause::OutOfBounds: return note("a read out of bounds");
    case Cause::OutsideImage: return note("the texel or the level is out of bounds of the image");
    case Cause::InactiveLane:
      return note(formatted("{} reads a lane that is not active", operation_name(site.op)));
    case Cause::MissingNeighbour:
      return note(
          "a derivative needs the neighbouring invocations, and they did not all come here");
    default: return note(formatted("the vertex shader leaves {} undefined", name));
  }
}

void Wave::observe(Origin origin, u32 lane, std::string_view use, std::string_view name) {
  // A read out of bounds has had its report.
  if (origin == 0 || static_cast<Cause>(origin & 7) == Cause::OutOfBounds) return;
  // An output is observed when the shader ends, which is no place; its birth is then shown.
  const u32 site = std::exchange(site_, site_ != 0 ? site_ : origin >> 3);
  const bool at_birth = site == 0;
  Report::Note note = describe_origin(origin);
  if (at_birth) note.loc = Loc::None;
  report(
      Fault::UndefinedValue, lane,
      [&] {
        return name.empty() ? formatted("an undefined value {}", use)
                            : formatted("an undefined value {} '{}'", use, name);
      },
      std::move(note));
  site_ = site;
}

void Wave::run_printf(const Operation& operation) {
  constexpr size_t kFirstArgument = 3;
  for (const u32 lane : Lanes(active_ & ~helpers_)) {
    std::string line;
    size_t next = kFirstArgument;
    for (std::string_view rest = operation.text; !rest.empty();) {
      const char c = rest[0];
      const bool is_escaped = rest.starts_with("%%");
      rest.remove_prefix(is_escaped ? 2 : 1);
      const Conversion conversion = c == '%' && !is_escaped && next < operation.operands.size()
                                        ? take_conversion(rest)
                                        : Conversion{};
      if (conversion.kind == '\0') {
        line += c;
        continue;
      }
      const Operand& argument = operation.operands[next++];
      observe(origin_of(argument, lane), lane, "is printed");
      for (u32 i = 0; i < argument.size(); ++i)
        line += (i == 0 ? "" : ", ") +
                convert(conversion, get(argument[i], lane).bits, argument.scalar);
    }
    findings_.printed.emplace_back(findings_.unit, line.ends_with('\n') ? line : line + '\n');
  }
}

std::string Wave::value_text(ir::TypeId id, const u32*& cells, u32 lane) const {
  constexpr u32 kMostParts = 16;
  const ir::Types& types = program_.constants->module().types;
  const ir::Type type = types[id];
  if (type.is(ir::TypeKind::Scalar) || type.is(ir::TypeKind::Pointer)) {
    const Scalar scalar = type.is(ir::TypeKind::Scalar) ? type.scalar : Scalar::U64;
    const Datum datum = get({cells[0], cells[words_of(scalar) - 1], scalar}, lane);
    cells += words_of(scalar);
    return datum.origin != 0 ? "undefined" : number_text(datum.bits, scalar);
  }
  std::string text;
  for (u32 i = 0; i < program_.constants->count(id); ++i) {
    const std::string part = value_text(types.part(id, i), cells, lane);
    if (i <= kMostParts) text += (i == 0 ? "" : ", ") + (i < kMostParts ? part : "...");
  }
  return formatted("({})", text);
}

void Wave::run_trace(const Operation& operation) {
  constexpr size_t kMostEvents = 2'000'000;
  if ((active_ & traced_) == 0) return;
  findings_.trace_is_cut = findings_.trace.size() == kMostEvents;
  if (findings_.trace_is_cut) return;
  const u32 lane = lowest_lane(active_ & traced_);
  TraceEvent event{stage_, program_.sites[site_].loc, operation.text, {}};
  const auto text_of = [&](const Operand& operand) {
    const u32* cells = operand.cells.data();
    return value_text(operand.type, cells, lane);
  };
  if (!operation.operands.empty()) event.value = text_of(operation.operands[0]);
  size_t at = 0;
  for (size_t i = 1;
       i < operation.operands.size() && (at = event.name.find("[{}]", at)) != std::string::npos;
       ++i)
    event.name.replace(at + 1, 2, text_of(operation.operands[i]));
  findings_.trace.emplace_back(findings_.unit, std::move(event));
}

}  // namespace shale::exec
