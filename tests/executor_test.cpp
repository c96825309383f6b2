// Waves, work groups and the reports of undefined behaviour. Arithmetic is covered by every test
// that calls expect_values.
#include "support/running.h"

namespace shale::test {
namespace {

class Executor : public Running {
 protected:
  // Runs the shader with and without optimizing, checks that both agree, and returns `dst`.
  std::string values(const std::string& text, u32 count, const std::string& flags = "") const {
    write_compute("a.comp", text);
    const std::string command = formatted("run a.comp --buffer dst=uint[{}] {}", count, flags),
                      out = output_of(command);
    EXPECT_EQ(output_of(command + " -O"), out);
    const size_t start = out.find("uint): ") + 7;
    return out.substr(start, out.find('\n', start) - start);
  }

  void expect_report(const std::string& text, std::initializer_list<const char*> parts,
                     const std::string& flags = "") const {
    write_compute("a.comp", text);
    expect_messages("run a.comp --buffer dst=uint[64] " + flags, 1, parts);
  }
};

TEST_F(Executor, LanesDivergeAndReconverge) {
  EXPECT_EQ(values(R"(layout(local_size_x = 4) in;
    uint count() { return subgroupBallotBitCount(subgroupBallot(true)); }
    uint early() { if (id == 0u) return 9u; return count(); }
    void main() {
      uint r = id < 1u ? count() : count() + 10u;
      for (uint i = 0u; i < id; i++) { if (i == 1u) continue; r = r * 10u + count(); }
      dst[id] = r; dst[4u + id] = early(); dst[8u + id] = count();
    })",
                   12),
            "1 133 133 1331 9 3 3 3 4 4 4 4");
}

TEST_F(Executor, LanesThatFallIntoACaseJoinThoseThatJumpedThere) {
  EXPECT_EQ(values(R"(layout(local_size_x = 4) in;
    void main() { switch (id) { case 0u: dst[0] = subgroupAdd(1u); case 1u: case 2u: dst[id] += subgroupAdd(10u); break; default: dst[3] = subgroupAdd(7u); } })",
                   4),
            "31 30 30 7");
}

TEST_F(Executor, WavesHaveAnySizeFrom4To128) {
  const std::string text = R"(layout(local_size_x = 130) in;
    void main() {
      uint sum = subgroupAdd(1u), last = subgroupBallotFindMSB(subgroupBallot(true));
      if (id == 0u) { dst[0] = sum; dst[1] = gl_NumSubgroups; dst[2] = last; dst[3] = subgroupBallotBitCount(gl_SubgroupGtMask); }
      if (id == 129u) { dst[4] = sum; dst[5] = gl_SubgroupID; }
    })";
  EXPECT_EQ(values(text, 6), "32 5 31 31 2 4");
  EXPECT_EQ(values(text, 6, "--wave-size 4"), "4 33 3 3 2 32");
  EXPECT_EQ(values(text, 6, "--wave-size 128"), "128 2 127 127 2 1");
}

TEST_F(Executor, SubgroupOperationsGiveWhatTheDeviceGives) {
  write_compute("a.comp", R"(layout(local_size_x = 4) in;
    uint n = id * 40u;
    void put(uint x) { dst[n++] = x; }
    void put(bool x) { put(uint(x)); }
    void put(float x) { put(floatBitsToUint(x)); }
    void main() {
      uint x = id * id + 3u; int s = 1 - int(id); float f = float(s) * 1.5;
      put(subgroupMul(x)); put(subgroupInclusiveAdd(x)); put(subgroupExclusiveMul(x)); put(subgroupExclusiveMin(x));
      put(uint(subgroupMin(s))); put(uint(subgroupExclusiveMax(s))); put(subgroupAdd(f)); put(subgroupExclusiveMin(f)); put(subgroupMax(f));
      put(subgroupAnd(x)); put(subgroupOr(x)); put(subgroupExclusiveXor(x)); put(subgroupXor(id == 1u));
      put(subgroupAll(x > 2u)); put(subgroupAny(x > 20u)); put(subgroupAllEqual(vec2(1, f))); put(subgroupAllEqual(x / 100u)); put(subgroupElect());
      uvec4 ballot = subgroupBallot(id != 1u);
      put(ballot.x); put(subgroupBallotExclusiveBitCount(ballot)); put(subgroupBallotInclusiveBitCount(ballot)); put(subgroupInverseBallot(ballot));
      put(subgroupBallotBitExtract(ballot, 3u - id)); put(subgroupBallotFindLSB(ballot & 14u)); put(gl_SubgroupLeMask.x);
      put(subgroupBroadcast(x, 2u)); put(subgroupShuffle(x, 3u - id)); put(subgroupShuffleXor(x, 1u));
      uint up = subgroupShuffleUp(x, 1u), down = subgroupShuffleDown(x, 2u);
      put(id > 0u ? up : 0u); put(id < 2u ? down : 0u);
      put(subgroupQuadBroadcast(x, 1u)); put(subgroupQuadSwapHorizontal(x)); put(subgroupQuadSwapVertical(x)); put(subgroupQuadSwapDiagonal(x));
      put(subgroupBroadcastFirst(x));
    })");
  const std::string command = "run a.comp --buffer dst=uint[160]", out = output_of(command);
  EXPECT_THAT(out, HasSubstr("1008 3 1 4294967295 4294967294 2147483648"));
  if (!driver_reconverges()) GTEST_SKIP() << "it needs a current lavapipe";
  EXPECT_EQ(output_of(command + " --device"), out);
}

TEST_F(Executor, ClustersAndWideNumbersCrossLanes) {
  EXPECT_EQ(values(R"(layout(local_size_x = 4) in;
    void main() { dst[id] = subgroupClusteredAdd(id + 1u, 2u); dst[4u + id] = uint(subgroupShuffleXor(double(id) * 1e10lf, 3u) / 1e10lf); })",
                   8),
            "3 3 7 7 3 2 1 0");
}

TEST_F(Executor, BarriersOrderSharedMemoryAcrossWaves) {
  EXPECT_EQ(values(R"(layout(local_size_x = 128) in;
    shared uint sums[128];
    void step(uint stride) { if (id < stride) sums[id] += sums[id + stride]; barrier(); }
    void main() {
      sums[id] = id + gl_WorkGroupID.x; barrier();
      for (uint stride = 64u; stride != 0u; stride /= 2u) step(stride);
      if (id == 0u) dst[gl_WorkGroupID.x] = sums[0];
    })",
                   3, "--groups 3 --wave-size 8"),
            "8128 8256 8384");
}

TEST_F(Executor, AtomicsHoldAcrossThreadsAndTheirResultsDoNotDependOnThem) {
  EXPECT_EQ(values("layout(local_size_x = 64) in; void main() { atomicAdd(dst[0], 1u); "
                   "atomicMax(dst[1], gl_GlobalInvocationID.x); }",
                   2, "--groups 500 --threads 4"),
            "32000 31999");
  EXPECT_EQ(values("void main() { dst[1u + atomicAdd(dst[0], 1u)] = gl_WorkGroupID.x; }", 7,
                   "--groups 6 --threads 4"),
            "6 0 1 2 3 4 5");
  EXPECT_EQ(values(R"(shared int s; void main() {
    s = 5; dst[0] = uint(atomicMin(s, -2)); dst[1] = atomicCompSwap(dst[2], 0u, 7u); dst[3] = atomicCompSwap(dst[2], 0u, 9u); dst[4] = uint(atomicExchange(s, 1) + 3); })",
                   5),
            "5 0 7 7 1");
}

TEST_F(Executor, AWaveThatSpinsLetsTheOthersRun) {
  EXPECT_EQ(values("layout(local_size_x = 64) in; void main() { if (id == 63u) atomicOr(dst[0], "
                   "5u); if (id == 0u) { while (atomicOr(dst[0], 0u) == 0u) {} dst[1] = 1u; } }",
                   2),
            "5 1");
}

TEST_F(Executor, ALoadedValueOutlivesChangesToItsVariable) {
  EXPECT_EQ(values(R"(uvec2 g = uvec2(1, 2);
    uint bump() { return ++g.x; }
    void main() {
      uvec3 v = uvec3(dst[0] + 1u, 2, 3); v = v.zxy; v.xy = v.yx;
      uint a[2] = uint[](4u, 5u), old = a[0]; a[dst[0]] = 6u;
      uint x = 1u, y = 2u; for (uint i = dst[0]; i < 3u; i++) { uint t = x; x = y; y = t; }
      dst[1] = v.x * 100u + v.y * 10u + v.z; dst[2] = old * 10u + a[0]; dst[3] = g.x * 10u + bump(); dst[4] = x * 10u + y;
    })",
                   5),
            "0 132 46 12 21");
}

TEST_F(Executor, OperationsWithTwoResultsAndNarrowTypes) {
  EXPECT_EQ(values(R"(void main() {
    uint z = dst[0], carry, high, low; int e; float whole;
    dst[1] = uaddCarry(0xFFFFFFFFu + z, 3u, carry); dst[2] = carry; umulExtended(0x80000000u + z, 6u, high, low); dst[3] = high;
    dst[4] = uint(frexp(24.0 + float(z), e) * 100.0); dst[5] = uint(e); dst[6] = uint(modf(2.25 + float(z), whole) * 100.0 + whole);
    dst[7] = uint(uint8_t(z + 250u) + uint8_t(10)); dst[8] = uint(float16_t(z + 2048u) + float16_t(1)); dst[9] = uint((uint64_t(z + 3u) << 40) >> 39);
  })",
                   10),
            "0 2 1 3 75 5 27 4 2048 6");
}

TEST_F(Executor, CooperativeMatricesMultiply) {
  folder.write("a.comp", R"(#version 460
    #extension GL_KHR_cooperative_matrix : require
    #extension GL_KHR_memory_scope_semantics : require
    layout(local_size_x = 4) in;
    layout(binding = 0) buffer B { float m[]; };
    void main() {
      coopmat<float, gl_ScopeSubgroup, 2, 3, gl_MatrixUseA> a; coopmat<float, gl_ScopeSubgroup, 3, 2, gl_MatrixUseB> b;
      coopMatLoad(a, m, 0, 3, gl_CooperativeMatrixLayoutRowMajor); coopMatLoad(b, m, 0, 3, gl_CooperativeMatrixLayoutColumnMajor);
      coopMatStore(coopMatMulAdd(a, b, coopmat<float, gl_ScopeSubgroup, 2, 2, gl_MatrixUseAccumulator>(0.5)) * 2.0, m, 6, 2, gl_CooperativeMatrixLayoutRowMajor);
    })");
  EXPECT_EQ(output_of("run a.comp --wave-size 4 --buffer m=float[10]:1,2,3,4,5,6"),
            "B (0.0, float): 1 2 3 4 5 6 29 65 65 155\n");
  expect_messages("run a.comp --buffer m=float[10]", 1, {"needs every lane"});
}

TEST_F(Executor, ReportsAnUndefinedValueAtItsUseAndItsOrigin) {
  expect_report(
      "layout(local_size_x = 4) in; void main() {\nuint x;\nif (id != 2u) x = 1u;\nuint y = x + "
      "1u;\ndst[id] = y; }",
      {"a.comp:5:", "an undefined value is stored to 'dst' (lane 2, invocation (2, 0, 0))",
       "a.comp:2:", "born here: 'x' has not been given a value"});
  expect_report("void main() {\nbool b;\nif (b) dst[0] = 1u; }",
                {"a.comp:3:", "decides a branch", "a.comp:2:"});
  expect_report("void main() {\nuint i;\ndst[i] = 1u; }", {"a.comp:3:", "is used as an index"});
  expect_report("shared uint s[2];\nvoid main() { s[0] = 1u;\ndst[0] = s[1]; }",
                {"a.comp:3:", "'s' has not been given a value"});
  expect_report("uint f(uint x) {\nif (x > 0u) return 1u; }\nvoid main() { dst[0] = f(dst[1]); }",
                {"a.comp:3:", "is stored"});
  expect_report(
      "layout(local_size_x = 4) in; void main() { if (id < 2u)\ndst[id] = subgroupShuffle(id, 3u); "
      "}",
      {"a.comp:2:", "reads a lane that is not active"});
  expect_report("void main() {\nuint x = 7u / dst[1];\ndst[0] = x; }",
                {"a.comp:3:", "a.comp:2:", "UDiv is undefined"});
}

TEST_F(Executor, SaysNothingOfAnUndefinedValueThatIsNotObserved) {
  EXPECT_EQ(values(R"(struct S { uint a, b; }; shared S copy;
    void main() {
      uint x; uvec2 v; S s; bool b;
      v.x = 2u; s.a = 3u; copy = s;
      float bad = sqrt(-1.0 - float(dst[0]));
      dst[1] = dst[0] == 0u ? 1u : x; dst[2] = (v + 1u).x; dst[3] = copy.a; dst[4] = x & dst[0]; dst[5] = uint(mix(bad, 4.0, dst[0] == 0u));
    })",
                   6),
            "0 1 3 3 0 4");
}

TEST_F(Executor, TakesUndefinedMathAsUsualOnRequest) {
  const char* text = "void main() { dst[0] = uint(isnan(sqrt(-1.0 - float(dst[1])))); }";
  expect_report(text, {"Sqrt is undefined", "--allow-undefined-math"});
  EXPECT_EQ(values(text, 2, "--allow-undefined-math"), "1 0");
}

TEST_F(Executor, ReportsAccessesOutOfBoundsAndGoesOn) {
  expect_report(
      "layout(local_size_x = 4) in; void main() { uint a[3] = uint[](1u, 2u, 3u);\ndst[id] = "
      "a[id]; }",
      {"a.comp:2:", "index 3 is out of bounds of 'a', which has 3 elements (lane 3"});
  EXPECT_THAT(shale("run a.comp --buffer dst=uint[4]").out, HasSubstr("1 2 3 0"));
  expect_report(
      "void main() {\ndst[64] = 1u; }",
      {"a.comp:2:", "'dst' is out of bounds: it takes bytes 256 to 259, but there are 256"});
  expect_report("void main() { dst[int(dst[0]) - 1] = 1u; }",
                {"index -1 is out of bounds of 'dst'"});
  expect_report("shared uint s[2][2]; void main() { s[0][dst[0] + 2u] = 1u; }",
                {"index 2 is out of bounds of 's'"});
  expect_report("void main() { uvec2 v = uvec2(1); dst[0] = (v + 1u)[dst[1] + 2u]; }",
                {"index 2 is out of bounds of a vector"});
}

TEST_F(Executor, EachLaneLoadsItsOwnScalarsOfAnyWidth) {
  write_compute("a.comp", R"(layout(local_size_x = 4) in;
    struct Item { uint8_t a; uint8_t b; uint16_t c; uint d; uint64_t e; };
    layout(binding = 1) buffer Source { Item items[]; };
    void main() {
      if (id == 1u) return;
      Item item = items[id == 0u ? 1u : 3u - id];
      dst[id * 5u] = item.a; dst[id * 5u + 1u] = item.b; dst[id * 5u + 2u] = item.c;
      dst[id * 5u + 3u] = item.d; dst[id * 5u + 4u] = uint(item.e >> 32) * 10u + uint(item.e);
    })");
  EXPECT_THAT(
      output_of("run a.comp --buffer dst=uint[20] --buffer 0.1=uint:197121,4,6,5,590087,7,3,2"),
      HasSubstr("7 1 9 7 23 0 0 0 0 0 7 1 9 7 23 1 2 3 4 56"));
}

TEST_F(Executor, FindsTheOneLaneThatIsOutOfBounds) {
  const std::string start = "layout(local_size_x = 4) in; shared uint s[4]; void main() { ";
  expect_report(start + "dst[id] = dst[id + 61u]; }", {"bytes 256 to 259", "lane 3"});
  expect_report(start + "dst[id] = dst[int(id) - 1]; }", {"index -1 is out", "lane 0"});
  expect_report(start + "s[id + 1u] = 1u; }", {"index 4 is out of bounds of 's'", "lane 3"});
  // Multiplied by the stride, this index wraps around to 0.
  expect_report(start + "dst[id] = dst[id == 2u ? 0x40000000u : 0u]; }",
                {"out of bounds", "lane 2"});
  expect_report(start + "uint i; if (id != 1u) i = id; dst[id] = dst[i]; }",
                {"undefined", "lane 1"});
}

TEST_F(Executor, ReportsBarriersUnderDivergence) {
  expect_report("layout(local_size_x = 8) in; void main() { if (id < 5u)\nbarrier(); }",
                {"a.comp:2:", "under divergence", "lane 5, invocation (5, 0, 0) does not"});
  expect_report("layout(local_size_x = 64) in; void main() { if (id >= 32u) return;\nbarrier(); }",
                {"a.comp:2:", "under divergence", "invocation (32, 0, 0) has finished"});
  expect_report(
      "layout(local_size_x = 64) in; void main() { if (id < 32u)\nbarrier(); else\nbarrier(); }",
      {"a.comp:2:", "a.comp:3:", "waits here instead"});
  expect_report(
      "layout(local_size_x = 64) in; void f() { barrier(); } void main() { if (id < 32u) f(); else "
      "f(); }",
      {"under divergence"});
}

TEST_F(Executor, ReportsRacesOnSharedMemory) {
  const auto with = [](const char* between) {
    return formatted(
        "layout(local_size_x = 64) in; shared uint s[64]; void main() {{\ns[id] = id; {}\ndst[id] "
        "= s[id ^ N]; }}",
        between);
  };
  expect_report(with(""),
                {"a.comp:3:", "a race on shared memory: this reads 's'",
                 "a.comp:2:", "local invocation 1 wrote it here"},
                "-DN=1u");
  EXPECT_EQ(values(with("subgroupBarrier();"), 64, "-DN=1u").substr(0, 7), "1 0 3 2");
  expect_report(with("subgroupBarrier();"), {"a race on shared memory"}, "-DN=32u");
  expect_report("layout(local_size_x = 2) in; shared uint s; void main() { s = id; }",
                {"this writes 's', which another invocation wrote"});
  expect_report(
      "layout(local_size_x = 64) in; shared uint s; void main() { s = 1u; barrier(); dst[id] = s; "
      "if (id == 40u) s = 2u; }",
      {"which another invocation read"});
  expect_report(
      "layout(local_size_x = 2) in; shared uint s; void main() { s = 0u; barrier(); atomicAdd(s, "
      "1u); dst[id] = s; }",
      {"a race"});
  EXPECT_EQ(values("layout(local_size_x = 64) in; shared uint s; void main() { s = 0u; barrier(); "
                   "atomicAdd(s, 1u); barrier(); dst[0] = s; }",
                   1, "--groups 3"),
            "64");
}

TEST_F(Executor, StopsAtAStepLimitThatCanBeRaised) {
  const char* text =
      "void main() { uint x = 0u;\nfor (uint i = 0u; i < 100000u; i++) x += i;\ndst[0] = x; }";
  expect_report(text, {"a.comp:2:", "has not finished after 1000 steps", "--max-steps"},
                "--max-steps 1000 --groups 50");
  EXPECT_EQ(values(text, 1, "--max-steps 10000000"), "704982704");
  expect_report("void main() { while (true) dst[0]++; }", {"has not finished"},
                "--wave-size 4 --max-steps 5000000");
}

TEST_F(Executor, RefusesOtherStagesByName) {
  folder.write(
      "a.geom",
      "#version 460\nlayout(points) in; layout(points, max_vertices = 1) out; void main() {}");
  folder.write("a.tese", "#version 460\nlayout(triangles) in; void main() {}");
  folder.write("a.rgen", "#version 460\n#extension GL_EXT_ray_tracing : require\nvoid main() {}");
  folder.write("a.mesh",
               "#version 460\n#extension GL_EXT_mesh_shader : require\nlayout(triangles, "
               "max_vertices = 3, max_primitives = 1) out; void main() {}");
  expect_messages("run a.geom", 2, {"geometry shaders cannot be run"});
  expect_messages("run a.tese", 2, {"tessellation shaders cannot be run"});
  expect_messages("run a.rgen", 2, {"ray tracing shaders cannot be run"});
  expect_messages("diff a.mesh a.mesh", 2, {"mesh shaders cannot be run"});
}

}  // namespace
}  // namespace shale::test
