#include "cli/data_syntax.h"

#include <optional>
#include <utility>
#include <vector>

#include "job/numbers.h"
#include "job/pictures.h"
#include "source/files.h"

namespace shale::cli {
namespace {

using namespace jobs;

constexpr options::Choice<Format> kTypes[] = {{"bool", {Scalar::Bool}},
                                              {"int", {Scalar::I32}},
                                              {"uint", {Scalar::U32}},
                                              {"float", {Scalar::F32}},
                                              {"double", {Scalar::F64}},
                                              {"half", {Scalar::F16}},
                                              {"int8", {Scalar::I8}},
                                              {"uint8", {Scalar::U8}},
                                              {"int16", {Scalar::I16}},
                                              {"uint16", {Scalar::U16}},
                                              {"int64", {Scalar::I64}},
                                              {"uint64", {Scalar::U64}},
                                              {"bfloat16", {Scalar::BF16}},
                                              {"unorm8", {Scalar::U8, 1, true}},
                                              {"snorm8", {Scalar::I8, 1, true}},
                                              {"unorm16", {Scalar::U16, 1, true}},
                                              {"snorm16", {Scalar::I16, 1, true}},
                                              {"int32", {Scalar::I32}},
                                              {"uint32", {Scalar::U32}},
                                              {"float16", {Scalar::F16}},
                                              {"float32", {Scalar::F32}},
                                              {"float64", {Scalar::F64}},
                                              {"rgba8", {Scalar::U8, 4, true}}};

// Accepts a name from the table, with or without `_t`, or one with channels: float4, uint16x2,
// ivec3.
std::optional<Format> find_type(std::string_view name) {
  if (name.ends_with("_t")) name.remove_suffix(2);
  for (const auto& [known, format] : kTypes) {
    if (known == name) return format;
  }
  if (name.size() < 2 || name.back() < '2' || name.back() > '4') return std::nullopt;
  const std::string_view base =
      name.substr(0, name.size() - (name[name.size() - 2] == 'x' ? 2 : 1));
  std::optional<Format> format = find_type(base == "vec"    ? "float"
                                           : base == "ivec" ? "int"
                                           : base == "uvec" ? "uint"
                                           : base == "dvec" ? "double"
                                                            : base);
  if (!format || format->channels != 1) return std::nullopt;
  format->channels = static_cast<u32>(name.back() - '0');
  return format;
}

std::vector<u8> bytes_of(std::string_view values, Scalar scalar) {
  if (values.starts_with('@')) {
    const std::string file = read_or_refuse(std::string(values.substr(1)));
    return {file.begin(), file.end()};
  }
  std::vector<u8> bytes;
  for (const std::string_view value : split(values, ',')) {
    bytes.resize(bytes.size() + stored_size(scalar));
    store_bits(&bytes[bytes.size() - stored_size(scalar)], scalar, parse_value(value, scalar));
  }
  return bytes;
}

Resource read_picture(const std::string& path) {
  try {
    return jobs::decode_png(read_or_refuse(path));
  } catch (const jobs::FileError& error) {
    throw UsageError{formatted("'{}': {}", path, error.message)};
  }
}

}  // namespace

u64 parse_value(std::string_view text, Scalar scalar) {
  const std::optional<u64> bits = parse_number(text, scalar);
  if (!bits)
    throw UsageError{formatted("'{}' is not a value of the type {}", text, scalar_name(scalar))};
  return *bits;
}

std::string read_or_refuse(const std::string& path) {
  FileContents file = read_file(path);
  if (file.error != 0)
    throw UsageError{formatted("cannot read '{}': {}", path, describe_file_error(file.error))};
  return std::move(file.bytes);
}

Resource parse_data(std::string_view text, Format implied, bool is_image) {
  const std::string_view head = text.substr(0, text.starts_with('@') ? 0 : text.find(':')),
                         name = head.substr(0, head.find('['));
  const std::optional<Format> format = name.empty() ? implied : find_type(name);
  if (!format && is_image) return read_picture(std::string(text));
  if (!format && text == name) return {{}, implied, bytes_of(text, implied.scalar)};
  if (!format) options::choose("a buffer's type", name, kTypes);
  Resource data{{}, *format, {}};
  if (head != text)
    data.bytes = bytes_of(text.substr(text.starts_with('@') ? 0 : head.size() + 1), format->scalar);
  if (name == head) {
    if (is_image || head == text)
      throw UsageError{formatted("'{}' needs a size, as in {}[{}]", text, type_text(*format),
                                 is_image ? "8x8" : "64")};
    return data;
  }
  if (!head.ends_with(']')) throw UsageError{formatted("'{}' lacks a ']'", text)};
  const Triple size = options::parse_triple(
      "a size", head.substr(name.size() + 1, head.size() - name.size() - 2), is_image ? 1 : 0);
  constexpr double kMostBytes = 1 << 30;
  const double bytes = 1.0 * size[0] * size[1] * size[2] * format->size();
  if (bytes > kMostBytes)
    throw UsageError{formatted("'{}' is more than the 1 GiB that a resource can have", head)};
  if (static_cast<double>(data.bytes.size()) > bytes)
    throw UsageError{formatted("there is more data than fits into {}", head)};
  data.bytes.resize(static_cast<size_t>(bytes));
  if (is_image) data.size = size;
  return data;
}

std::string type_text(Format format) {
  std::string name(scalar_name(format.scalar));
  for (auto type = std::rbegin(kTypes); type != std::rend(kTypes); ++type) {
    if (type->value == Format{format.scalar, 1, format.normalized}) name = type->name;
  }
  return format.channels == 1
             ? name
             : formatted("{}{}{}", name, name.back() <= '9' ? "x" : "", format.channels);
}

}  // namespace shale::cli
