// GLSL's cooperative matrices and vectors, and its tensors.
#include "support/extensions.h"

namespace shale::test {
namespace {

std::string matrix_shader(const std::string& text) {
  return with_extensions(
      {"NV_cooperative_matrix2", "NV_cooperative_matrix_decode_vector", "EXT_buffer_reference",
       "EXT_long_vector", "EXT_shader_explicit_arithmetic_types",
       "QCOM_cooperative_matrix_conversion"},
      R"(
    layout(local_size_x_id = 0) in;
    layout(binding = 0) buffer Plain { float data[]; };
    layout(binding = 1) coherent buffer Ordered { float ordered[]; };
    layout(buffer_reference, buffer_reference_align = 4) buffer Block { float scale; };
    #define MATRIX(T, rows, columns, use) coopmat<T, gl_ScopeWorkgroup, rows, columns, gl_MatrixUse##use>
    #define TILE MATRIX(float, 32, 16, Accumulator)
  )" + text);
}

TEST(CooperativeMatrix2, LayoutsAndViewsKeepTheOrderOfTheirNumbers) {
  for (const std::string& text : assemblies("a.comp", matrix_shader(R"(void main() {
    tensorLayoutNV<2, gl_CooperativeMatrixClampModeConstantNV> shape = createTensorLayoutNV(2u, 1);
    shape = setTensorLayoutClampValueNV(setTensorLayoutDimensionNV(shape, 100, 200), 9);
    tensorViewNV<2, false, 1, 0> view = setTensorViewClipNV(createTensorViewNV(2, false, 1, 0), 5, 6, 7, 8);
    TILE m = TILE(0);
    coopMatLoadTensorNV(m, data, 4, sliceTensorLayoutNV(shape, -1, 32, 3, 16), view);
    coopMatStoreTensorNV(m, ordered, 8, shape);
  })"))) {
    EXPECT_EQ(operands_of(text, "OpTypeTensorLayoutNV"), "2 1");
    EXPECT_EQ(operands_of(text, "OpTypeTensorViewNV"), "2 % 1 0");
    EXPECT_EQ(operands_of(text, "OpTensorLayoutSetDimensionNV"), "% % 100 200");
    EXPECT_EQ(operands_of(text, "OpTensorLayoutSliceNV"), "% % 4294967295 32 3 16");
    EXPECT_EQ(operands_of(text, "OpTensorViewSetClipNV"), "% % 5 6 7 8");
    EXPECT_EQ(operands_of(text, "OpCooperativeMatrixLoadTensorNV"), "% % % % None TensorView %");
    EXPECT_THAT(operands_of(text, "OpCooperativeMatrixStoreTensorNV"),
                ::testing::MatchesRegex("% % % MakePointerAvailable.*NonPrivatePointer.* 5 None"));
  }
}

TEST(CooperativeMatrix2, CallbacksStayFunctionsAndSeeWhatMainStored) {
  for (const std::string& text : assemblies("a.comp", matrix_shader(R"(
    float bias;
    float biased(float x) { return x + bias; }
    float one(const in Block b, const in uint block[2], const in uint within[2]) { return biased(b.scale); }
    vector<float, 8> eight(const in Block b, const in uint block[2], const in uint within[2]) { return vector<float, 8>(b.scale); }
    int greater(const in int a, const in int b) { return a; }
    float greater(const in float a, const in float b) { return max(a, b); }
    float write(const in uint row, const in uint column, const in float x, const in float y, const in uint at) {
      return data[at + row] = x * y;
    }
    void main() {
      bias = 42.0;
      TILE m, unused;
      coopMatLoadTensorNV(m, data, 0, createTensorLayoutNV(2), one, eight);
      coopMatReduceNV(m, m, gl_CooperativeMatrixReduceColumnNV, greater);
      coopMatPerElementNV(unused, m, write, m, 77);
    })"))) {
    EXPECT_EQ(operands_of(text, "OpCooperativeMatrixLoadTensorNV"),
              "% % % % None DecodeFunc|DecodeVectorFunc % %");
    EXPECT_EQ(operands_of(text, "OpCooperativeMatrixReduce"), "% % Column %");
    EXPECT_EQ(operands_of(text, "OpCooperativeMatrixPerElementOp"), "% % % % 77");
    EXPECT_EQ(operands_of(text, "OpStore"), "% 42");
    EXPECT_GE(count(text, "OpFunctionEnd"), 5U);
    EXPECT_THAT(text, HasSubstr("FMax"));
    EXPECT_THAT(text, HasSubstr("\"SPV_NV_cooperative_matrix2\""));
  }
}

TEST(CooperativeMatrix2, ALoadFindsItsMatrixOnce) {
  const std::vector<std::string> texts = assemblies("a.comp", matrix_shader(R"(void main() {
    TILE tiles[2];
    uint i = 0;
    coopMatLoadTensorNV(tiles[i++], data, i += 10, createTensorLayoutNV(1));
    data[0] = i;
  })"));
  EXPECT_EQ(operands_of(texts.at(1), "OpStore"), "% 11");
}

TEST(CooperativeMatrix2, AnAccumulatorConvertsToAnotherUse) {
  for (const std::string& text : assemblies("a.comp", matrix_shader(R"(void main() {
    TILE m = TILE(data[0]);
    MATRIX(float, 16, 32, B) turned;
    coopMatTransposeNV(turned, m);
    data[1] = MATRIX(float, 32, 16, A)(m)[0] + MATRIX(float16_t, 32, 16, A)(m)[0] + MATRIX(int8_t, 32, 16, B)(m)[0] + turned[0];
  })"))) {
    EXPECT_EQ(count(text, "OpCooperativeMatrixConvert"), 1U);
    EXPECT_EQ(count(text, "OpTypeCooperativeMatrixKHR"), 5U);
    EXPECT_THAT(text, HasSubstr("OpCooperativeMatrixTransposeNV"));
  }
}

TEST(CooperativeMatrix2, MisuseIsRefused) {
  const std::pair<const char*, const char*> cases[] = {
      {"TILE m = TILE(MATRIX(float, 32, 16, A)(0));", "from an accumulator to another use"},
      {"createTensorLayoutNV(6);", "1 to 5 dimensions"},
      {"createTensorViewNV(2, true, 1, 1);", "each of its dimensions once"},
      {"sliceTensorLayoutNV(createTensorLayoutNV(2), 1, 2);", "4 more arguments"},
      {"TILE m; coopMatReduceNV(m, m, 1, copied);", "must be 'const in'"},
      {"TILE m; coopMatReduceNV(m, m, 4, missing);", "does not fit this reduction"},
      {"TILE m; coopMatReduceNV(m, m, 1, missing);", "declared but never defined"},
      {"TILE m; coopMatPerElementNV(m, m, copied);", "'float f(uint, uint, float)'"},
      {"TILE m; float a[4]; coopMatLoadTensorNV(m, a, 0, createTensorLayoutNV(1));", "in a buffer"},
      {"float a[8]; uint b[4]; bitcastQCOM(a, b);", "equally large"},
      {"float a[8], b[4]; extractSubArrayQCOM(a, 5, b);", "does not lie within"}};
  for (const auto& [statements, message] : cases) {
    expect_refusal("a.comp", matrix_shader(std::string(R"(
      float copied(float a, float b) { return a; }
      float missing(const in float a, const in float b);
      void main() {)") + statements + '}'),
                   message);
  }
}

TEST(CooperativeVectors, OperandsComeInTheOrderOfSpirv) {
  for (const std::string& text : assemblies("a.comp", with_extensions({"NV_cooperative_vector"}, R"(
    layout(binding = 0) buffer Weights { float data[]; };
    layout(constant_id = 0) const int kInputs = 8;
    void main() {
      coopvecNV<int, kInputs> x;
      coopvecNV<float, 3> y;
      coopVecLoadNV(x, data, 16);
      coopVecMatMulAddNV(y, x * 2, 5, data, 64, 3, data, 128, 1, 3, 8, 2, false, 32);
      y = max(y * 0.5, coopvecNV<float, 3>(0.0, vec2(1)));
      coopVecOuterProductAccumulateNV(y, y, data, 256, 48, 3, 1);
      coopVecStoreNV(y, data, 512);
    })"))) {
    EXPECT_EQ(operands_of(text, "OpCooperativeVectorLoadNV"), "% % 16");
    EXPECT_EQ(operands_of(text, "OpCooperativeVectorMatrixMulAddNV"),
              "% % 5 % 64 3 % 128 1 3 8 2 % 32 MatrixBSignedComponentsKHR");
    EXPECT_EQ(operands_of(text, "OpCooperativeVectorOuterProductAccumulateNV"), "% 256 % % 3 1 48");
    EXPECT_EQ(operands_of(text, "OpCooperativeVectorStoreNV"), "% 512 %");
    EXPECT_EQ(operands_of(text, "OpConstantCompositeReplicateEXT"), "% 2");
  }
}

std::string tensor_shader(const std::string& statements) {
  return with_extensions({"ARM_tensors"}, R"(
    layout(binding = 0) uniform tensorARM<float, 2> sheet;
    layout(binding = 1) uniform readonly tensorARM<float, 1> line;
    void main() {)" + statements + '}');
}

TEST(Tensors, AReadIsRepeatedAfterAWrite) {
  for (const std::string& text : assemblies("a.comp", tensor_shader(R"(
    float pair[2];
    for (int i = 0; i < 2; ++i) {
      tensorReadARM(sheet, uint[](0, 1), pair, gl_TensorOperandsOutOfBoundsValueARM, 7);
      tensorWriteARM(sheet, uint[](0, 1), pair[1] + tensorSizeARM(line, 0));
    })"))) {
    EXPECT_EQ(operands_of(text, "OpTensorReadARM"), "% % % OutOfBoundsValueARM 7");
    EXPECT_EQ(count(text, "OpTensorReadARM"), count(text, "OpTensorWriteARM"));
  }
}

TEST(Tensors, MisuseIsRefused) {
  expect_refusal("a.comp", tensor_shader("tensorWriteARM(line, uint[](0), 1.0);"), "readonly");
  expect_refusal("a.comp", tensor_shader("tensorWriteARM(sheet, uint[](0), 1.0);"), "uint[2]");
  expect_refusal("a.comp", tensor_shader("int x; tensorReadARM(line, uint[](0), x);"), "'float'");
  expect_refusal("a.comp", tensor_shader("tensorSizeARM(sheet, 2);"), "only 2 dimensions");
}

}  // namespace
}  // namespace shale::test
