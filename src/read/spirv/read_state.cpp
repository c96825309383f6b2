#include "read/spirv/read_state.h"

#include <algorithm>

#include "base/text.h"
#include "ir/memory_decorations.h"

namespace shale::spirv {
namespace {

using namespace ir;

u64 key_of(const Annotations::Mark& mark) { return pair_key(mark.target, mark.member); }

// The writer derives these decorations from layouts and types, so the reader drops them.
bool is_made_by_writer(spv::Decoration kind) {
  using enum spv::Decoration;
  return kind == Offset || kind == RowMajor || kind == ColMajor || kind == MatrixStride ||
         kind == AliasedPointer || kind == RestrictPointer;
}

}  // namespace

Annotations::Annotations(const Binary& binary) : is_marked_(binary.id_bound()) {
  std::vector<const Instruction*> groups;
  for (const Instruction& inst : binary.instructions()) {
    switch (inst.op) {
      case Op::Name: names_[pair_key(inst[0], kWhole)] = inst.string(1); break;
      case Op::MemberName: names_[pair_key(inst[0], inst[1])] = inst.string(2); break;
      case Op::Decorate:
      case Op::DecorateId:
      case Op::DecorateString:
        marks_.push_back(
            {inst[0], kWhole, spv::Decoration{inst[1]}, inst.operands.subspan(2), &inst});
        break;
      case Op::MemberDecorate:
      case Op::MemberDecorateIdEXT:
      case Op::MemberDecorateString:
        marks_.push_back(
            {inst[0], inst[1], spv::Decoration{inst[2]}, inst.operands.subspan(3), &inst});
        break;
      case Op::GroupDecorate:
      case Op::GroupMemberDecorate: groups.push_back(&inst); break;
      default: break;
    }
  }
  const auto note_target = [&](u32 id) {
    if (id < is_marked_.size()) is_marked_[id] = true;
  };
  for (const Mark& mark : marks_) note_target(mark.target);
  if (!std::ranges::is_sorted(marks_, {}, key_of)) std::ranges::stable_sort(marks_, {}, key_of);
  std::vector<Mark> spread;
  for (const Instruction* use : groups) {
    const bool on_members = use->op == Op::GroupMemberDecorate;
    for (size_t at = 1; at < use->operands.size(); at += on_members ? 2 : 1) {
      for (Mark mark : of((*use)[0])) {
        mark.target = (*use)[at];
        mark.member = on_members ? (*use)[at + 1] : kWhole;
        spread.push_back(mark);
        note_target(mark.target);
      }
    }
  }
  if (spread.empty()) return;
  // A group may repeat a decoration that its target has already.
  marks_.insert(marks_.end(), spread.begin(), spread.end());
  std::ranges::stable_sort(marks_, {},
                           [](const Mark& mark) { return std::pair(key_of(mark), mark.kind); });
  const auto repeats = std::unique(marks_.begin(), marks_.end(), [](const Mark& a, const Mark& b) {
    return key_of(a) == key_of(b) && a.kind == b.kind && std::ranges::equal(a.words, b.words);
  });
  marks_.erase(repeats, marks_.end());
}

std::span<const Annotations::Mark> Annotations::search(u32 id, u32 member) const {
  const u64 key = pair_key(id, member);
  return {std::ranges::lower_bound(marks_, key, {}, key_of),
          std::ranges::upper_bound(marks_, key, {}, key_of)};
}

const Annotations::Mark* Annotations::find(u32 id, spv::Decoration kind, u32 member) const {
  for (const Mark& mark : of(id, member)) {
    if (mark.kind == kind) return &mark;
  }
  return nullptr;
}

u32 Annotations::number(u32 id, spv::Decoration kind, u32 member) const {
  const Mark* mark = find(id, kind, member);
  return mark == nullptr || mark->words.empty() ? 0 : mark->words[0];
}

std::string_view Annotations::name(u32 id, u32 member) const {
  const std::string_view* found = names_.find(pair_key(id, member));
  return found != nullptr ? *found : "";
}

TypeId ReadState::type(u32 id, const Instruction& user) const {
  if (id >= entries_.size() || entries_[id].type == TypeId::None)
    user.fail(formatted("%{} is not a type that can be used here", id));
  return entries_[id].type;
}

Value ReadState::global(u32 id, const Instruction& user) {
  const Instruction& source = binary.definition(id, user);
  if (entries_[id].value) return entries_[id].value;
  if (source.op == Op::Function) return module.function_operand(function_index(id, user));
  if (entries_[id].type != TypeId::None)
    return module.type_name(entries_[id].type, entries_[id].layout);
  user.unsupported(formatted("an Op{} as an operand of Op{} is not supported",
                             grammar_of(source.op).name(), grammar_of(user.op).name()));
}

ValueVector ReadState::global_operands(const GrammarEntry& grammar, std::span<const u32> words,
                                       const Instruction& user) {
  ValueVector operands;
  visit_operands(grammar, words, [&](spv::OperandKind kind, u32 word) {
    operands.push_back(is_id(kind) ? global(word, user) : module.literal(word));
  });
  return operands;
}

Decoration ReadState::decoration(const Annotations::Mark& mark) {
  const Instruction& source = *mark.source;
  const bool takes_ids = source.op == Op::DecorateId || source.op == Op::MemberDecorateIdEXT;
  const bool takes_strings =
      source.op == Op::DecorateString || source.op == Op::MemberDecorateString;
  ValueVector operands;
  for (size_t at = source.operands.size() - mark.words.size(); at < source.operands.size();) {
    operands.push_back(takes_strings ? module.string(source.string(at))
                       : takes_ids   ? global(source[at], source)
                                     : module.literal(source[at]));
    at += takes_strings ? words_in(source.string(at)) : 1;
  }
  return {mark.kind, module.keep(operands)};
}

void ReadState::read_decorations(u32 id, u32 member, u16& qualifiers,
                                 std::vector<Decoration>& others) {
  for (const Annotations::Mark& mark : annotations.of(id, member)) {
    qualifiers |= memory::qualifier_of(mark.kind);
    const bool is_variable_offset =
        mark.kind == spv::Decoration::Offset && member == Annotations::kWhole;
    if (is_variable_offset ||
        (memory::qualifier_of(mark.kind) == 0 && !is_made_by_writer(mark.kind)))
      others.push_back(decoration(mark));
  }
}

u32 ReadState::function_index(u32 id, const Instruction& user) {
  const Instruction& source = binary.definition(id, user);
  if (source.op != Op::Function) user.fail(formatted("%{} is not a function", id));
  if (entries_[id].function_plus_one == 0) {
    functions.push_back(&source);
    entries_[id].function_plus_one = size32(functions);
  }
  return entries_[id].function_plus_one - 1;
}

}  // namespace shale::spirv
