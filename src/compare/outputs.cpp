#include "compare/outputs.h"

#include <algorithm>
#include <span>
#include <vector>

#include "base/text.h"
#include "exec/image.h"
#include "job/numbers.h"

namespace shale::compare {
namespace {

using namespace exec;

// The scalar that a byte belongs to.
struct Found {
  u64 offset;
  Scalar scalar;
  const BlockView* view = nullptr;
  size_t field = 0;
  std::optional<u64> element = {};
};

// If several blocks view the byte, one that has a float there is preferred, so that NaNs and the
// tolerance apply.
Found find_scalar(const Resource& resource, std::span<const BlockView* const> views, u64 byte) {
  const Scalar plain = resource.format.scalar;
  Found found{byte - byte % stored_size(plain), plain};
  for (const BlockView* view : views) {
    const BlockFields& block = view->fields;
    const bool in_array = block.stride != 0 && byte >= block.array_offset;
    const u64 start = in_array ? byte - (byte - block.array_offset) % block.stride : 0;
    const std::vector<Field>& fields = in_array ? block.element.list : block.fixed.list;
    const auto field = std::ranges::find_if(fields, [&](const Field& each) {
      return byte - start - each.offset < stored_size(each.scalar);
    });
    if (field == fields.end() ||
        start + field->offset + stored_size(field->scalar) > resource.bytes.size())
      continue;
    if (found.view != nullptr && (is_float(found.scalar) || !is_float(field->scalar))) continue;
    found = {start + field->offset, field->scalar, view,
             static_cast<size_t>(field - fields.begin()),
             in_array ? std::optional((byte - block.array_offset) / block.stride) : std::nullopt};
  }
  return found;
}

std::string name_in_block(const Resource& resource, const Found& found) {
  const BlockView& view = *found.view;
  const BlockFields named = fields_of(*view.constants, view.type, view.layout, view.name, true);
  if (!found.element)
    return formatted("'{}' in '{}'", named.fixed.names[found.field], resource.name);
  const std::string& inner = named.element.names[found.field];
  const bool needs_dot = !inner.empty() && inner[0] != '.' && inner[0] != '[';
  return formatted("'{}[{}]{}{}' in '{}'", named.array_name, *found.element, needs_dot ? "." : "",
                   inner, resource.name);
}

// Names a pixel in the coordinates that the shader sees.
std::string pixel_text(const Trial& trial, u64 texel) {
  const Job& job = trial.job;
  const u64 row = texel / job.width;
  const bool goes_up = trial.plan->pipelines[0].last().origin_is_lower_left;
  return formatted("pixel ({}, {})", job.first[0] + texel % job.width,
                   job.first[1] + (goes_up ? job.height - 1 - row : row));
}

std::string texel_text(const Resource& image, u64 texel) {
  const auto [width, height, layers] = stored_extent(image, image.size);
  return formatted(
      "texel ({}, {}{}){}", texel % width, texel / width % height,
      layers > 1 ? formatted(", {}", texel / width / height) : "",
      image.tile[0] != 0 ? formatted(" of its repeated {}x{} tile", width, height) : "");
}

std::string describe(const Trial& trial, u32 index, const Found& found, const Result& first,
                     const Result& second, Compared compared) {
  const Resource& resource = trial.job.resources[index];
  // A texel or a pixel is shown whole.
  const bool is_texel = trial.views[index].empty();
  const u64 texel = found.offset / resource.format.size(),
            start = is_texel ? texel * resource.format.size() : found.offset;
  const auto value = [&](const Result& result) {
    std::string text;
    const u32 count = is_texel ? resource.format.channels : 1;
    for (u64 at = start; at < start + u64{count} * stored_size(found.scalar);
         at += stored_size(found.scalar)) {
      const std::vector<u32>& marks = result.outcome.undefined[index];
      text += (text.empty() ? "" : ", ") +
              (compared == Compared::DefinedInFirst && !marks.empty() && marks[at] != 0
                   ? "undefined"
                   : number_text(load_bits(&result.job.resources[index].bytes[at], found.scalar),
                                 found.scalar));
    }
    return count == 1 ? text : formatted("({})", text);
  };
  const bool is_target = std::ranges::count(trial.job.targets, index, &Target::resource) != 0;
  const std::string where =
      found.view != nullptr ? name_in_block(resource, found)
      : !is_texel           ? formatted("byte {} of '{}'", found.offset, resource.name)
      : !resource.is_image()
          ? formatted("'{}' of {} {}", resource.name, is_target ? "vertex" : "element", texel)
          : formatted("'{}' at {}", resource.name,
                      is_target ? pixel_text(trial, texel) : texel_text(resource, texel));
  return formatted("{} is {} from the first and {} from the second", where, value(first),
                   value(second));
}

// Finds a pixel that only one of the shaders discards. `index` is the FragCoord target, which is
// written for every pixel that survives.
std::optional<Mismatch> find_discarded(const Trial& trial, u32 index, const Result& first,
                                       const Result& second) {
  const Resource& before = trial.job.resources[index];
  const auto is_drawn = [&](const Result& result, size_t at) {
    return load_bits(&result.job.resources[index].bytes[at], Scalar::F32) !=
           load_bits(&before.bytes[at], Scalar::F32);
  };
  for (size_t at = 0; at < before.bytes.size(); at += before.format.size()) {
    if (is_drawn(first, at) == is_drawn(second, at)) continue;
    return Mismatch{
        formatted("only the {} shader discards {}", is_drawn(first, at) ? "second" : "first",
                  pixel_text(trial, at / before.format.size())),
        index};
  }
  return std::nullopt;
}

// A built-in output that the first shader lacks has nothing to be compared with.
bool lacks_output(const Trial& trial, u32 resource) {
  const auto target = std::ranges::find(trial.job.targets, resource, &Target::resource);
  return target != trial.job.targets.end() && built_in_at(target->slot) &&
         target->slot != slot_of(spv::BuiltIn::FragDepth) &&
         std::ranges::count(trial.plan->interface(0).outputs, target->slot, &Varying::slot) == 0;
}

}  // namespace

std::optional<Mismatch> find_mismatch(const Trial& trial, const Result& first, const Result& second,
                                      u64 ulps, Compared compared) {
  const Target* drawn = find_by_slot(trial.job.targets, slot_of(spv::BuiltIn::FragCoord));
  for (u32 index = 0; index < trial.job.resources.size(); ++index) {
    const std::vector<u8>&a = first.job.resources[index].bytes,
          &b = second.job.resources[index].bytes;
    const std::vector<u32>&a_marks = first.outcome.undefined[index],
          &b_marks = second.outcome.undefined[index];
    if ((b_marks.empty() && a == b) || lacks_output(trial, index)) continue;
    for (u64 byte = 0; byte < a.size(); ++byte) {
      const bool a_is_undefined = !a_marks.empty() && a_marks[byte] != 0,
                 b_is_undefined = !b_marks.empty() && b_marks[byte] != 0;
      const bool is_lost = compared == Compared::DefinedInFirst && b_is_undefined;
      const bool is_compared =
          compared == Compared::DefinedInFirst
              ? !a_is_undefined
              : compared == Compared::All || (a_is_undefined && b_is_undefined);
      if ((a[byte] == b[byte] && !is_lost) || !is_compared) continue;
      const Found found = find_scalar(trial.job.resources[index], trial.views[index], byte);
      const u64 x = load_bits(&a[found.offset], found.scalar),
                y = load_bits(&b[found.offset], found.scalar);
      // With no tolerance the two zeros differ, but NaNs never do: GPUs keep no payload.
      const bool are_zeros = is_float(found.scalar) && decode_float(x, found.scalar) == 0;
      const bool is_near = is_float(found.scalar) && ulps_between(x, y, found.scalar) <= ulps &&
                           (ulps != 0 || !are_zeros);
      if (is_lost || !is_near)
        return Mismatch{describe(trial, index, found, first, second, compared), index};
    }
  }
  if (compared == Compared::UndefinedInBoth) return std::nullopt;
  if (drawn != nullptr) {
    if (std::optional<Mismatch> mismatch = find_discarded(trial, drawn->resource, first, second))
      return mismatch;
  }
  if (first.outcome.printed != second.outcome.printed)
    return Mismatch{"they print different text", {}};
  return std::nullopt;
}

}  // namespace shale::compare
