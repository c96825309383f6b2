// Compares a job's results with those that its file expects.
#include <algorithm>
#include <cmath>
#include <string>

#include "base/text.h"
#include "job/job_file.h"
#include "job/numbers.h"

namespace shale::jobs {
namespace {

bool is_near(u64 actual, u64 expected, Scalar format, const Expectation& rule) {
  const double a = decode_float(actual, format), e = decode_float(expected, format);
  if (std::isnan(a) || std::isnan(e)) return std::isnan(a) && std::isnan(e);
  const bool is_denormal = format == Scalar::F32
                               ? std::fpclassify(static_cast<float>(e)) == FP_SUBNORMAL
                               : format == Scalar::F64 && std::fpclassify(e) == FP_SUBNORMAL;
  if (a == e || (rule.may_flush && is_denormal && a == 0 && std::signbit(a) == std::signbit(e)))
    return true;
  if (rule.rule == Rule::Epsilon) return std::fabs(a - e) < rule.tolerance;
  if (rule.zero_tolerance > 0 && std::min(std::fabs(a), std::fabs(e)) <= rule.zero_tolerance)
    return std::fabs(a - e) <= rule.zero_tolerance;
  return static_cast<double>(ulps_between(actual, expected, format)) <= rule.tolerance;
}

std::string compare(const Resource& actual, const Resource& expected, const Expectation& rule) {
  if (actual.bytes.size() != expected.bytes.size())
    return formatted("has {} bytes, but '{}' has {}", actual.bytes.size(), expected.name,
                     expected.bytes.size());
  const Scalar scalar = expected.bytes.size() % stored_size(expected.format.scalar) == 0
                            ? expected.format.scalar
                            : Scalar::U8;
  const Scalar raw_scalar = scalar == Scalar::Bool ? Scalar::U32 : scalar;
  const size_t size = stored_size(scalar), count = expected.bytes.size() / size;
  std::string first;
  size_t wrong = 0;
  for (size_t i = 0; i < count; ++i) {
    const u64 a = load_bits(&actual.bytes[i * size], raw_scalar),
              e = load_bits(&expected.bytes[i * size], raw_scalar);
    if (a == e || (rule.rule != Rule::Exact && is_float(scalar) && is_near(a, e, scalar, rule)))
      continue;
    if (wrong++ == 0)
      first = formatted("has {} at index {}, where {} is expected", number_text(a, raw_scalar), i,
                        number_text(e, raw_scalar));
  }
  return wrong == 0 ? "" : formatted("{} ({} of {} values differ)", first, wrong, count);
}

}  // namespace

std::string check(const Job& job, const Expectation& expectation) {
  const std::string& name = job.resources[expectation.actual[0]].name;
  if (expectation.actual.size() != expectation.expected.size())
    return formatted("'{}' is an array of {}, but {} are expected", name, expectation.actual.size(),
                     expectation.expected.size());
  for (size_t i = 0; i < expectation.actual.size(); ++i) {
    const std::string fault = compare(job.resources[expectation.actual[i]],
                                      job.resources[expectation.expected[i]], expectation);
    if (!fault.empty())
      return formatted("'{}'{} {}", name, expectation.actual.size() > 1 ? formatted("[{}]", i) : "",
                       fault);
  }
  return {};
}

}  // namespace shale::jobs
