#include "read/spirv/read_state.h"

#include <algorithm>

#include "base/text.h"
#include "ir/memory_decorations.h"

namespace shale::spirv {
namespace {

using namespace ir;

u64 key_of(const Annotations::Entry& entry) { return pair_key(entry.target, entry.member); }

// The writer derives these decorations from layouts and types, so the reader drops them.
bool is_made_by_writer(spv::Decoration kind) {
  using enum spv::Decoration;
  return kind == Offset || kind == RowMajor || kind == ColMajor || kind == MatrixStride ||
         kind == AliasedPointer || kind == RestrictPointer;
}

}  // namespace

Annotations::Annotations(const Binary& binary) : is_decorated_(binary.id_bound()) {
  std::vector<const Instruction*> groups;
  for (const Instruction& inst : binary.instructions()) {
    switch (inst.op) {
      case Op::Name: names_[pair_key(inst[0], kWhole)] = inst.string(1); break;
      case Op::MemberName: names_[pair_key(inst[0], inst[1])] = inst.string(2); break;
      case Op::Decorate:
      case Op::DecorateId:
      case Op::DecorateString:
        entries_.push_back(
            {inst[0], kWhole, spv::Decoration{inst[1]}, inst.operands.subspan(2), &inst});
        break;
      case Op::MemberDecorate:
      case Op::MemberDecorateIdEXT:
      case Op::MemberDecorateString:
        entries_.push_back(
            {inst[0], inst[1], spv::Decoration{inst[2]}, inst.operands.subspan(3), &inst});
        break;
      case Op::GroupDecorate:
      case Op::GroupMemberDecorate: groups.push_back(&inst); break;
      default: break;
    }
  }
  const auto note_target = [&](u32 id) {
    if (id < is_decorated_.size()) is_decorated_[id] = true;
  };
  for (const Entry& entry : entries_) note_target(entry.target);
  if (!std::ranges::is_sorted(entries_, {}, key_of)) std::ranges::stable_sort(entries_, {}, key_of);
  std::vector<Entry> spread;
  for (const Instruction* use : groups) {
    const bool on_members = use->op == Op::GroupMemberDecorate;
    for (size_t at = 1; at < use->operands.size(); at += on_members ? 2 : 1) {
      for (Entry entry : of((*use)[0])) {
        entry.target = (*use)[at];
        entry.member = on_members ? (*use)[at + 1] : kWhole;
        spread.push_back(entry);
        note_target(entry.target);
      }
    }
  }
  if (spread.empty()) return;
  // A group may repeat a decoration that its target has already.
  entries_.insert(entries_.end(), spread.begin(), spread.end());
  std::ranges::stable_sort(entries_, {},
                           [](const Entry& entry) { return std::pair(key_of(entry), entry.kind); });
  const auto repeats =
      std::unique(entries_.begin(), entries_.end(), [](const Entry& a, const Entry& b) {
        return key_of(a) == key_of(b) && a.kind == b.kind && std::ranges::equal(a.words, b.words);
      });
  entries_.erase(repeats, entries_.end());
}

std::span<const Annotations::Entry> Annotations::search(u32 id, u32 member) const {
  const u64 key = pair_key(id, member);
  return {std::ranges::lower_bound(entries_, key, {}, key_of),
          std::ranges::upper_bound(entries_, key, {}, key_of)};
}

const Annotations::Entry* Annotations::find(u32 id, spv::Decoration kind, u32 member) const {
  for (const Entry& entry : of(id, member)) {
    if (entry.kind == kind) return &entry;
  }
  return nullptr;
}

u32 Annotations::number(u32 id, spv::Decoration kind, u32 member) const {
  const Entry* entry = find(id, kind, member);
  return entry == nullptr || entry->words.empty() ? 0 : entry->words[0];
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

Decoration ReadState::decoration(const Annotations::Entry& entry) {
  const Instruction& source = *entry.source;
  const bool takes_ids = source.op == Op::DecorateId || source.op == Op::MemberDecorateIdEXT;
  const bool takes_strings =
      source.op == Op::DecorateString || source.op == Op::MemberDecorateString;
  ValueVector operands;
  for (size_t at = source.operands.size() - entry.words.size(); at < source.operands.size();) {
    operands.push_back(takes_strings ? module.string(source.string(at))
                       : takes_ids   ? global(source[at], source)
                                     : module.literal(source[at]));
    at += takes_strings ? words_in(source.string(at)) : 1;
  }
  return {entry.kind, module.keep(operands)};
}

void ReadState::read_decorations(u32 id, u32 member, u16& qualifiers,
                                 std::vector<Decoration>& others) {
  for (const Annotations::Entry& entry : annotations.of(id, member)) {
    qualifiers |= memory::qualifier_of(entry.kind);
    const bool is_variable_offset =
        entry.kind == spv::Decoration::Offset && member == Annotations::kWhole;
    if (is_variable_offset ||
        (memory::qualifier_of(entry.kind) == 0 && !is_made_by_writer(entry.kind)))
      others.push_back(decoration(entry));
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
