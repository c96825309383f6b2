#include "ir/interface.h"

#include <utility>

#include "base/text.h"

namespace shale::ir {

std::string Semantic::text() const {
  return index == 0 ? std::string(written) : formatted("{}{}", name, index);
}

SourceTypeId Interface::add(SourceType type) {
  types.push_back(std::move(type));
  return SourceTypeId{size32(types) - 1};
}

SourceTypeId Interface::without_arrays(SourceTypeId id) const {
  while ((*this)[id].is(SourceType::Kind::Array)) id = (*this)[id].element;
  return id;
}

std::string Interface::spelling_of(SourceTypeId id) const {
  const SourceType& leaf = (*this)[without_arrays(id)];
  std::string text(leaf.name);
  if (leaf.is(SourceType::Kind::Matrix)) text += formatted("{}x{}", leaf.rows, leaf.columns);
  if (leaf.is(SourceType::Kind::Vector)) text += formatted("{}", leaf.columns);
  for (; (*this)[id].is(SourceType::Kind::Array); id = (*this)[id].element)
    text += formatted("[{}]", (*this)[id].length);
  return text;
}

}  // namespace shale::ir
