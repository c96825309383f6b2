#include "eval/scalar.h"

#include <gmock/gmock.h>

#include <cmath>

namespace shale {
namespace {

TEST(NarrowFloats, EveryValueSurvivesDecodingAndEncoding) {
  for (const Scalar format : {Scalar::F16, Scalar::BF16, Scalar::E4M3, Scalar::E5M2, Scalar::E2M1,
                              Scalar::E3M2, Scalar::E2M3, Scalar::UE8M0}) {
    for (u64 bits = 0; bits < u64{1} << bit_width(format); ++bits) {
      const double value = decode_float(bits, format);
      if (std::isnan(value)) continue;
      ASSERT_EQ(encode_float(value, format), bits) << value;
    }
  }
}

TEST(NarrowFloats, RoundToNearestEven) {
  EXPECT_EQ(encode_float(2049, Scalar::F16), 0x6800);
  EXPECT_EQ(encode_float(2051, Scalar::F16), 0x6802);
  EXPECT_EQ(encode_float(65519, Scalar::F16), 0x7BFF);
  EXPECT_EQ(encode_float(65520, Scalar::F16), 0x7C00);
  EXPECT_EQ(encode_float(0x1p-25, Scalar::F16), 0);
  EXPECT_EQ(encode_float(0x1.8p-24, Scalar::F16), 2);
  EXPECT_EQ(encode_float(-1.0, Scalar::BF16), 0xBF80);
  EXPECT_EQ(decode_float(0x7E, Scalar::E4M3), 448);
  EXPECT_EQ(decode_float(0x7B, Scalar::E5M2), 57344);
  EXPECT_EQ(decode_float(0x7, Scalar::E2M1), 6);
}

TEST(NarrowFloats, MicroscalingFormatsHaveTheRangesOfTheirStandard) {
  EXPECT_EQ(decode_float(0x1F, Scalar::E3M2), 28);
  EXPECT_EQ(decode_float(0x01, Scalar::E3M2), 0.0625);
  EXPECT_EQ(decode_float(0x3F, Scalar::E2M3), -7.5);
  EXPECT_EQ(encode_float(1000, Scalar::E2M3), 0x1F);
  EXPECT_EQ(decode_float(0, Scalar::UE8M0), 0x1p-127);
  EXPECT_EQ(encode_float(3.9, Scalar::UE8M0), 128);
  EXPECT_TRUE(std::isnan(decode_float(0xFF, Scalar::UE8M0)));
  EXPECT_EQ(decode_float(0xC0, Scalar::MXInt8), -1);
  EXPECT_EQ(encode_float(-100, Scalar::MXInt8), 0x81);
}

}  // namespace
}  // namespace shale
