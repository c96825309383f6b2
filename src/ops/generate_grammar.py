"""Turns the SPIR-V grammar, recent.def and effects.def into constant C++ tables.

usage: generate_grammar.py GRAMMAR_DIR OUTPUT_DIR
"""

import json
import re
import sys
from pathlib import Path
from typing import Any

Row = dict[str, Any]
HERE = Path(__file__).parent

# The IR's own operations; ir/function.h describes them.
STRUCTURE_OPS = ["Block", "If", "Else", "Loop", "Continuing", "Case", "End", "Param",
                 "Exit", "Continue", "Repeat", "Fallthrough", "Call", "Raw", "RawExtended",
                 "Handle", "HandleTarget"]
NO_VERSION = 0xFF
DENSE_OPCODES = 404  # lower opcodes get a direct lookup table; extensions' opcodes are sparse


def definition_rows(name: str) -> list[list[str]]:
    lines = (HERE / name).read_text().splitlines()
    return [line.split() for line in lines if line.strip() and not line.startswith("#")]


def merge_aliases(rows: list[Row], name_key: str, value_key: str) -> list[Row]:
    """Old headers give an alias a row of its own; new ones list it under 'aliases'."""
    merged: dict[int, Row] = {}
    for row in rows:
        value = int(str(row[value_key]), 0)
        kept = merged.setdefault(value, {**row, "value": value, "names": []})
        kept["names"] += [row[name_key], *row.get("aliases", [])]
        for key in ("capabilities", "extensions"):
            kept[key] = list(dict.fromkeys(kept.get(key, []) + row.get(key, [])))
    return [merged[value] for value in sorted(merged)]


def add_recent(grammar: Row) -> None:
    kinds = {kind["kind"]: kind for kind in grammar["operand_kinds"]}
    for what, name, number, *rest in definition_rows("recent.def"):
        if what == "op":
            operands = [{"kind": word.rstrip("?*"), "quantifier": word[-1]} for word in rest[1:]]
            rows, key, number_key = grammar["instructions"], "opname", "opcode"
            name = "Op" + name
            row: Row = {"capabilities": rest[0].split("|"), "extensions": [], "operands": operands}
        else:
            if what not in kinds:
                category = "BitEnum" if number.startswith("0x") else "ValueEnum"
                kinds[what] = {"kind": what, "category": category, "enumerants": []}
                grammar["operand_kinds"].append(kinds[what])
            rows, key, number_key = kinds[what]["enumerants"], "enumerant", "value"
            row = {"extensions": [word for word in rest if word.startswith("SPV_")],
                   "parameters": [{"kind": word} for word in rest if word in kinds],
                   "capabilities": [w for w in rest if w not in kinds and "_" not in w]}
        known = [old for old in rows if int(str(old[number_key]), 0) == int(number, 0)]
        for old in known:
            old.update(capabilities=row["capabilities"], extensions=row["extensions"])
        if not any(name == old[key] or name in old.get("aliases", []) for old in known):
            rows.append({**row, key: name, number_key: number, "version": "None"})


def effect_of(names: list[str], grammar_class: str, rules: list[list[str]]) -> str:
    for effect, *patterns in rules:
        if any(p == f"class:{grammar_class}" or re.fullmatch(p, name)
               for p in patterns for name in names):
            return effect.capitalize()
    return "Writes"


def identifier(kind: str, name: str) -> str:
    return kind + name if name[0].isdigit() else name


class Tables:
    """Rows refer to names and lists by offset, so that the tables need no relocation."""

    def __init__(self, kinds: list[Row]) -> None:
        self.kind_index = {kind["kind"]: i for i, kind in enumerate(kinds)}
        self.capability = {name: row["value"]
                           for row in kinds[self.kind_index["Capability"]]["enumerants"]
                           for name in row["names"]}
        self.text: dict[str, int] = {"": 0}
        self.text_size = 1
        self.lists: list[int] = []

    def string(self, text: str) -> int:
        if text not in self.text:
            self.text[text] = self.text_size
            self.text_size += len(text) + 1
        return self.text[text]

    def add_list(self, items: list[int]) -> str:
        self.lists += items
        return f"{{{len(self.lists) - len(items)}, {len(items)}}}"

    def entry(self, name: str, row: Row, operands: list[Row]) -> str:
        """The initializer of a GrammarEntry."""
        capabilities = [self.capability[c] for c in row.get("capabilities", [])
                        if c in self.capability]
        extensions = sorted(row.get("extensions", []),
                            key=lambda e: ("_KHR_" not in e, "_EXT_" not in e))
        # Old headers leave the version out of some rows that only an extension provides.
        version = row.get("version", "None" if extensions else "1.0")
        minor = NO_VERSION if version == "None" else int(version[2])
        kinds = [self.kind_index[o["kind"]] | (0x100 if o.get("quantifier") == "*" else 0)
                 for o in operands]
        return (f"{{{row['value']}u, {self.string(name)}, {self.string(''.join(extensions[:1]))}, "
                f"{self.add_list(capabilities)}, {self.add_list(kinds)}, {minor}}}")


def operations(grammar: Row, glsl: Row) -> list[tuple[str, Row]]:
    """Core operations by opcode, then GLSL.std.450, then the IR's own."""
    result = [{"kind": "IdResultType"}, {"kind": "IdResult"}]
    found = [("Core", {**row, "names": [name[2:] for name in row["names"]]})
             for row in merge_aliases(grammar["instructions"], "opname", "opcode")]
    found += [("Glsl", {**row, "names": ["Glsl" + row["names"][0]],
                        "operands": result + row["operands"]})
              for row in merge_aliases(glsl["instructions"], "opname", "opcode")]
    return found + [("Ir", {"names": [name], "value": 0}) for name in STRUCTURE_OPS]


def header(ops: list[tuple[str, Row]], kinds: list[Row]) -> str:
    lines = ["#pragma once", '#include "base/integers.h"', "namespace shale {",
             "enum class Op : u16 {"]
    lines += [f"{name} = {i}," for i, (_, row) in enumerate(ops) for name in row["names"]]
    lines += ["};", f"constexpr u32 kOpCount = {len(ops)};", "namespace spv {",
              "enum class OperandKind : u8 {", *[kind["kind"] + "," for kind in kinds], "};"]
    for kind in kinds:
        if kind["enumerants"]:
            name = kind["kind"]
            lines.append(f"enum class {name} : u32 {{")
            lines += [f"{identifier(name, alias)} = {row['value']}u,"
                      for row in kind["enumerants"] for alias in row["names"]]
            lines += ["};",
                      f"constexpr OperandKind kind_of({name}) {{ return OperandKind::{name}; }}"]
    return "\n".join(lines + ["}", "}", ""])


def tables(ops: list[tuple[str, Row]], kinds: list[Row]) -> str:
    pool, rules = Tables(kinds), definition_rows("effects.def")
    enums = {kind["kind"] for kind in kinds if kind["enumerants"]}
    traits, entries, ranges = [], [], []
    for origin, row in ops:
        name, operands = row["names"][0], row.get("operands", [])
        used = [operand["kind"] for operand in operands]
        literal = next((kind for kind in used if kind in enums), "LiteralInteger")
        traits.append(f"{{{row['value']}, OpOrigin::{origin}, "
                      f"Effect::{effect_of(row['names'], row.get('class', ''), rules)}, "
                      f"{int('IdResultType' in used)}, spv::OperandKind::{literal}, "
                      f"{int('IdResult' in used)}, {int(all(k.startswith('Id') for k in used))}}},")
        entries.append(pool.entry(name, row, operands) + ",")
    for kind in kinds:
        ranges.append(f"{{{len(entries)}, {len(kind['enumerants'])}, "
                      f"{int(kind['category'] == 'BitEnum')}}},")
        entries += [pool.entry(row["names"][0], row, row.get("parameters", [])) + ","
                    for row in kind["enumerants"]]
    core = {row["value"]: i for i, (origin, row) in enumerate(ops) if origin == "Core"}
    by_opcode = [str(core.get(opcode, len(ops))) for opcode in range(DENSE_OPCODES)]
    return "\n".join([
        "const OpTraits kOpTraits[] = {", *traits, "};",
        f"constexpr u16 kByOpcode[] = {{{', '.join(by_opcode)}}};",
        "constexpr GrammarEntry kEntries[] = {", *entries, "};",
        "constexpr KindRange kKinds[] = {", *ranges, "};",
        f"constexpr u16 kLists[] = {{{', '.join(map(str, pool.lists))}}};",
        "constexpr char kText[] =", *[f'"{text}\\0"' for text in pool.text], ";", ""])


def main(grammar_dir: Path, output_dir: Path) -> None:
    grammar = json.loads((grammar_dir / "spirv.core.grammar.json").read_text())
    glsl = json.loads((grammar_dir / "extinst.glsl.std.450.grammar.json").read_text())
    add_recent(grammar)
    kinds = [{**kind, "enumerants": merge_aliases(kind.get("enumerants", []), "enumerant", "value")}
             for kind in grammar["operand_kinds"]]
    ops = operations(grammar, glsl)
    output_dir.mkdir(parents=True, exist_ok=True)
    (output_dir / "grammar_enums.h").write_text(header(ops, kinds))
    (output_dir / "grammar_tables.inc").write_text(tables(ops, kinds))


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
