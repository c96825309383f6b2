#include "support/random_program.h"

#include <random>
#include <utility>
#include <vector>

#include "base/text.h"

namespace shale::test {
namespace {

// Every random choice is made in a statement of its own, so that the program for a seed does not
// depend on the order in which a C++ compiler evaluates arguments.
class Generator {
 public:
  Generator(u32 seed, bool with_waves) : random_(seed), with_waves_(with_waves) {}

  std::string program() {
    std::string text = formatted(R"(#version 460
#extension GL_EXT_control_flow_attributes : require
{}layout(local_size_x = {}) in;
layout(binding = 0) buffer Src {{ uint src[]; }};
layout(binding = 1) buffer Dst {{ uint dst[]; }};
layout(binding = 1) buffer View {{ uvec4 view[]; }};
layout(binding = 2) uniform U {{ uvec4 u[3]; }};
shared uvec2 w[8][2];
#define L gl_LocalInvocationIndex
#define D(i) dst[L * 20u + 16u + (i)]
#define V view[L * 5u + 4u]
layout(constant_id = 0) const uint K = 3u;
struct S {{ uint a; uvec2 b; uint c[2]; }};
const uint T[4] = uint[](5u, 1u, 8u, 2u);
uint g = 1u;
uint h[2] = uint[](2u, 7u);
)",
                                 with_waves_ ? kWaveExtensions : "", kRandomProgramLanes);
    for (const u32 count = 1 + below(3); functions_ < count; ++functions_) {
      text +=
          formatted("uint f{}(uint x, inout uint y, inout uvec4 v) {{\n{}", functions_, kLocals);
      text += statements(3);
      text += expand("return @e + s.a;\n}\n");
      uses_waves_.push_back(std::exchange(has_used_waves_, false));
    }
    in_main_ = true;
    text += formatted(
        "void main() {}{{\nuint lane = gl_LocalInvocationIndex, x = src[lane], y = src[lane + "
        "8u];\nuvec4 v = uvec4(x, 2u, y, 4u);\nw[L][0] = v.xy; w[L][1] = v.zw;\n{}",
        with_waves_ ? "[[maximally_reconverges]] " : "", kLocals);
    text += statements(3);
    text += statements(3);
    u32 slot = 0;
    for (const char* value :
         {"x", "y", "z", "g", "h[0]", "h[1]", "v.x", "v.y", "v.z", "v.w", "s.a ^ s.b.x * 3u",
          "s.b.y", "s.c[0] ^ s.c[1] * 3u", "a[0] ^ a[1] * 3u", "a[2] ^ a[3] * 3u",
          "w[L][0].x ^ w[L][0].y * 3u ^ w[L][1].x * 5u ^ w[L][1].y * 7u"}) {
      text +=
          formatted("dst[lane * {}u + {}u] = {};\n", kRandomProgramOutputsPerLane, slot++, value);
    }
    return text + "}\n";
  }

 private:
  static constexpr const char* kLocals =
      "uint z = 3u; uint a[4] = uint[](x, 1u, y, 6u); S s = S(y, uvec2(1u, x), uint[](4u, 9u));\n";

  static constexpr const char* kWaveExtensions =
      "#extension GL_EXT_maximal_reconvergence : require\n"
      "#extension GL_KHR_shader_subgroup_arithmetic : require\n"
      "#extension GL_KHR_shader_subgroup_ballot : require\n"
      "#extension GL_KHR_shader_subgroup_vote : require\n";

  static constexpr const char* kTable =
      "{ uint t[3]; t[0] = @k; t[1] = 7u; t[2] = @k; if (@c) t[1] = 6u + @k; z ^= t[@e % 3u]; }";
  static constexpr const char* kNest =
      "{ uint t[2][3]; for (int n = 0; n < 6; n++) t[n & 1][n / 2] = @e + n; x += t[1][@i % 3u]; }";
  static constexpr const char* kSteady =
      "{ uint t = @k; for (float n = 0.0; n < 1.0 && @c; n += 0.25) if (t != 2u) t += @k; y ^= t; "
      "}";

  u32 below(u32 count) { return static_cast<u32>(random_() % count); }
  std::string one_of(std::initializer_list<const char*> choices) {
    return expand(choices.begin()[below(size32(choices))]);
  }

  // @e is an expression, @c a condition, @p an lvalue, @i an index and @k a small constant.
  std::string expand(std::string_view pattern) {
    std::string text;
    ++depth_;
    for (size_t at = 0; at < pattern.size(); ++at) {
      const char hole = pattern[at] == '@' ? pattern[++at] : '\0';
      text += hole == 'e'   ? expression()
              : hole == 'c' ? condition()
              : hole == 'p' ? place()
              : hole == 'i' ? index()
              : hole == 'k' ? formatted("{}u", below(5))
                            : std::string(1, pattern[at]);
    }
    --depth_;
    return text;
  }

  std::string counter() {
    return counters_.empty() ? expand("@k") : counters_[below(size32(counters_))];
  }
  std::string index() { return below(6) == 0 ? expand("@e") : counter(); }

  std::string place() {
    if (depth_ > 5) return "z";
    return one_of({"x",          "y",          "z",
                   "z",          "g",          "v.x",
                   "v.w",        "s.a",        "s.b.y",
                   "s.c[1]",     "a[2]",       "h[1]",
                   "a[@i % 4u]", "v[@i % 4u]", "s.c[@i % 2u]",
                   "h[@i % 2u]", "D(1u)",      "D(@i % 4u)",
                   "V.y",        "w[L][1].x",  "w[L][@i % 2u].x"});
  }

  std::string expression() {
    // K never stands alone: glslc writes invalid modules for some specialized expressions.
    if (depth_ > 3 || below(3) == 0)
      return below(5) == 0
                 ? counter()
                 : one_of({"@p", "@p", "@p", "@k", "((K < 2u ? K * 3u : K) + z)", "0xFFFFFFFFu"});
    // Vulkan does not say which lanes run a case together.
    if (with_waves_ && switches_ == 0 && below(12) == 0) {
      has_used_waves_ = true;
      return one_of({"subgroupAdd(@e)", "subgroupExclusiveAdd(@e)", "subgroupInclusiveXor(@e)",
                     "subgroupMax(@e)", "subgroupBallot(@c).x", "subgroupBroadcastFirst(@e)",
                     "uint(subgroupAny(@c))", "uint(subgroupElect())"});
    }
    return one_of({"(@e + @e)",
                   "(@e - @e)",
                   "(@e * @e)",
                   "(@e ^ @e)",
                   "(@e & @e)",
                   "(@e | @e)",
                   "(@e << (@e & 7u))",
                   "(@e >> (@e & 7u))",
                   "(@e / (@e | 1u))",
                   "(@e % (@e | 1u))",
                   "(@c ? @e : @e)",
                   "uint(@c)",
                   "min(@e, @e)",
                   "(~@e)",
                   "uint(int(@e) >> 2)",
                   "T[@i % 4u]",
                   "src[@e % 32u]",
                   "(v.zyx + @e).y",
                   "uvec4(v.yw, @e, @e).wzxy[@i % 4u]",
                   "uint(float(@e & 255u) * 0.5)",
                   "S(@e, v.xz, s.c).b.y",
                   "uint(findMSB(@e))",
                   "((@e + @k) - @k)",
                   "((@e >> @k) >> @k)",
                   "(@e / (@k + 1u))",
                   "uint(-int(@e) + int(@e))",
                   "u[@i % 3u].y",
                   "(u[1].zw + V.xy).y",
                   "(uvec4(v.xy, @k, @e).zwxy * uvec4(@k, u[0].xyz)).y",
                   "uint(abs(-vec3(uvec3(v.zx, @e) & 15u) * vec3(float(@e & 3u)) - vec3(@k)).z)"});
  }

  std::string condition() {
    if (depth_ > 3) return one_of({"(x & 1u) == 0u", "y > z", "true", "z == 3u"});
    return one_of({"(@e < @e)", "(@e % 3u == 1u)", "(@e != @k)", "(int(@e) <= int(@e))",
                   "(@c && @c)", "(@c || @c)", "!(@c)", "(v.xy == s.b)", "(s.c != h)", "(K > @k)",
                   "((@c) != (@c))"});
  }

  std::string statements(u32 budget) {
    std::string text;
    for (u32 count = 1 + below(3); count != 0; --count) text += statement(budget) + '\n';
    return text;
  }

  std::string block(u32 budget) {
    std::string text = "{\n" + statements(budget - 1);
    if (below(3) == 0) text += jump();
    return text + "}";
  }

  std::string jump() {
    const u32 choice = below(4);
    if (choice < 2 && (in_switch_ || !counters_.empty())) return "break;";
    if (choice == 2 && !counters_.empty()) return "continue;";
    return in_main_ ? "" : expand("return @e;");
  }

  std::string call() {
    const u32 callee = below(functions_);
    if (uses_waves_[callee] && switches_ != 0) return "z";
    has_used_waves_ = has_used_waves_ || uses_waves_[callee];
    const std::string name = formatted("f{}", callee);
    return name + one_of({"(@e, @p, v)", "(@e, z, v.wzyx)", "(x, x, v)", "(@k, g, v)"});
  }

  std::string statement(u32 budget) {
    const u32 choice = below(budget == 0 ? 4 : 10);
    if (choice == 3 && functions_ != 0 && counters_.size() < 2) {
      const std::string called = call();
      return below(3) == 0 ? expand("if (@c && ") + called + " % 2u == 0u) y++;"
                           : one_of({"z", "x", "s.a"}) + " += " + called + ';';
    }
    if (choice < 4) {
      return one_of({"@p = @e;", "@p += @e;", "@p ^= @e;", "@p++;", "v.zx = uvec2(@e, @e);",
                     "v = v.yzwx + @e;", "s.b = v.wy;", "s.c = h;",
                     "s = S(@e, s.b.yx, uint[](a[1], @e));",
                     "{ S t = s; t.c[@i % 2u] = @e; if (@c) s = t; }",
                     "{ uint t; if (@c) t = @e; else t = @k; y += t; }", "V = v.wzyx + @e;",
                     "v.yzw = V.xxz;", "w[L][@i % 2u] = v.zy;", "@p = @c ? @p : @k;",
                     "{ uvec4 t[3] = u; z += t[@i % 3u].z; }", kTable, kNest, kSteady});
    }
    if (choice == 9) return switch_statement(budget);
    if (choice > 6) return loop(budget);
    std::string text = expand("if (@c) ");
    text += block(budget);
    return below(2) == 0 ? text : text + " else " + block(budget);
  }

  std::string loop(u32 budget) {
    const std::string name = formatted("i{}", names_++);
    const std::string bound =
        below(4) == 0 ? counter() : one_of({"@k", "@k", "K", "(src[16] & 3u)"});
    const std::string hint = below(2) == 0 ? "" : "[[unroll]] ";
    const u32 form = below(4);
    counters_.push_back(name);
    const bool outer_switch = std::exchange(in_switch_, false);
    const std::string body = block(budget);
    in_switch_ = outer_switch;
    counters_.pop_back();
    if (form == 0)
      return formatted("{{ uint {0} = 0u; {1}do {2} while (++{0} < {3}); }}", name, hint, body,
                       bound);
    if (form == 1)
      return formatted("{{ uint {0} = 0u; {1}while (true) {{ if ({0}++ >= {3}) break; {2} }} }}",
                       name, hint, body, bound);
    return formatted("{1}for (uint {0} = 0u; {0} < {3}; {0}++) {2}", name, hint, body, bound);
  }

  std::string switch_statement(u32 budget) {
    std::string text =
        below(3) == 0 ? "switch (" + counter() + ") {\n" : expand("switch (@e % 5u) {\n");
    const bool outer_switch = std::exchange(in_switch_, true);
    ++switches_;
    const u32 cases = 1 + below(4), default_at = below(6);
    for (u32 i = 0; i < cases; ++i) {
      text += i == default_at ? "default: " : formatted("case {}u: ", i);
      text += statements(budget - 1);
      if (below(2) == 0) text += jump();
    }
    in_switch_ = outer_switch;
    --switches_;
    return text + "}";
  }

  std::mt19937 random_;
  bool with_waves_;
  bool has_used_waves_ = false;
  std::vector<bool> uses_waves_;  // by function
  u32 switches_ = 0;
  std::vector<std::string> counters_;
  u32 functions_ = 0;
  u32 names_ = 0;
  u32 depth_ = 0;
  bool in_main_ = false;
  bool in_switch_ = false;
};

}  // namespace

std::string random_program(u32 seed, bool with_waves) {
  return Generator(seed, with_waves).program();
}

}  // namespace shale::test
