#include "spirv/places.h"

#include <algorithm>
#include <charconv>
#include <deque>
#include <utility>

#include "base/hash.h"

namespace shale::spirv {
namespace {

// Instruction numbers in NonSemantic.Shader.DebugInfo.100.
constexpr u32 kDebugSource = 35, kDebugSourceContinued = 102, kDebugLine = 103, kDebugNoLine = 104;

class SourceLines {
 public:
  SourceLines(const Binary& binary, SourceManager& sources) : binary_(binary), sources_(sources) {}

  void apply(std::span<Loc> locations) {
    Loc current = Loc::None;
    for (const Instruction& inst : binary_.instructions()) {
      const u32 debug = debug_number(inst);
      if (inst.op == Op::Source && inst.operands.size() > 3) start_text(inst[2], inst.string(3));
      if (debug == kDebugSource && inst.operands.size() > 3)
        start_text(inst[2], string(inst[3], inst));
      if (inst.op == Op::SourceContinued && !files_.empty()) files_.back().text += inst.string(0);
      if (debug == kDebugSourceContinued && !files_.empty())
        files_.back().text += string(inst[2], inst);

      if (inst.op == Op::Line) current = locate(inst[0], inst[1], inst[2], inst);
      if (debug == kDebugLine)
        current = locate(binary_.definition(inst[2], inst)[2], number(inst[3], inst),
                         number(inst[5], inst), inst);
      if (inst.op == Op::NoLine || debug == kDebugNoLine || inst.op == Op::FunctionEnd)
        current = Loc::None;
      if (current != Loc::None) locations[inst.position] = current;
    }
  }

 private:
  struct File {
    u32 path;  // the id of the OpString with its path
    std::string text;
    FlatMap<std::string_view> lines;
    bool is_added = false;
  };

  // The number of a debug instruction, or 0 for any other instruction.
  u32 debug_number(const Instruction& inst) const {
    const Instruction* set = inst.op == Op::ExtInst ? binary_.find(inst[0]) : nullptr;
    return set != nullptr && set->op == Op::ExtInstImport &&
                   set->string(0).starts_with("NonSemantic.Shader.DebugInfo")
               ? inst[1]
               : 0;
  }
  std::string_view string(u32 id, const Instruction& user) const {
    return binary_.definition(id, user).string(0);
  }
  u32 number(u32 id, const Instruction& user) const { return binary_.definition(id, user)[0]; }
  void start_text(u32 path, std::string_view text) {
    files_.push_back({path, std::string(text), {}});
  }

  File& file_named(u32 path, const Instruction& user) {
    auto file = std::ranges::find(files_, path, &File::path);
    if (file == files_.end()) file = files_.insert(file, {path, {}, {}});
    if (std::exchange(file->is_added, true)) return *file;
    std::string_view rest = sources_.store_text(std::move(file->text));
    sources_.add_file(std::string(string(path, user)), rest, Loc::None);
    for (u32 line = 1; !rest.empty(); ++line) {
      const std::string_view text = rest.substr(0, rest.find('\n'));
      rest.remove_prefix(std::min(text.size() + 1, rest.size()));
      file->lines[line] = text;
      constexpr std::string_view kDirective = "#line ";
      if (text.starts_with(kDirective) &&
          std::from_chars(text.data() + kDirective.size(), text.data() + text.size(), line).ec ==
              std::errc())
        --line;
    }
    return *file;
  }

  // Each line is added to `sources_` as a file of its own, because the module may lack the text
  // around it.
  Loc locate(u32 path, u32 line, u32 column, const Instruction& user) {
    const std::string_view* known = file_named(path, user).lines.find(line);
    const std::string_view text = known != nullptr ? *known : "";
    Loc& start = starts_[pair_key(path, line)];
    if (start == Loc::None) {
      start = sources_.add_file(std::string(string(path, user)), text, Loc::None).start;
      sources_.add_line_directive(start, line, {});
    }
    const size_t wanted = column != 0 ? column - 1 : text.find_first_not_of(" \t");
    return start + static_cast<u32>(std::min(wanted, text.size()));
  }

  const Binary& binary_;
  SourceManager& sources_;
  std::deque<File> files_;
  FlatMap<Loc> starts_;
};

}  // namespace

Listing scan_assembly(std::string_view text) {
  Listing listing;
  std::string_view before[2];
  for (size_t at = 0; (at = text.find_first_not_of(" \t\n", at)) < text.size();) {
    size_t end = at + 1;
    if (text[at] == ';') {
      at = text.find('\n', at);
      continue;
    }
    if (text[at] == '"') {
      for (; end < text.size() && text[end] != '"'; ++end) end += text[end] == '\\' ? 1 : 0;
      ++end;
    } else {
      end = text.find_first_of(" \t\n;", at);
    }
    const std::string_view word = text.substr(at, end - at);
    if (word.size() > 2 && word.starts_with("Op") && word[2] >= 'A' && word[2] <= 'Z') {
      const std::string_view result = before[1] == "=" ? before[0] : "";
      listing.lines.push_back(
          {static_cast<u32>((result.empty() ? word : result).data() - text.data()), result});
    }
    before[0] = std::exchange(before[1], word);
    at = end;
  }
  return listing;
}

void apply_source_lines(const Binary& binary, SourceManager& sources, std::span<Loc> locations) {
  SourceLines(binary, sources).apply(locations);
}

}  // namespace shale::spirv
