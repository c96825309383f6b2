"""Expands a file of generic built-in signatures into the tables of signatures.h.

usage: generate_signatures.py DEFINITIONS OUTPUT
The definition file describes its own syntax.
"""

import itertools
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

# In the order of shale::Scalar. The offsets below must match the fixed ids of ir::TypeId.
SCALARS = ("bool i8 u8 i16 u16 i32 u32 i64 u64 f16 f32 f64 "
           "bf16 e4m3 e5m2 e2m1 e3m2 e2m3 ue8m0 mxint8").split()
FIRST_VECTOR = 2
FIRST_MATRIX = FIRST_VECTOR + 4 * len(SCALARS)
RAY_STATES = {"query": FIRST_MATRIX + 29, "hitNV": FIRST_MATRIX + 30, "hitEXT": FIRST_MATRIX + 31}
LOCATIONS = {"payload": "@", "callable": "^", "attribute": "%"}
NAMED_TYPES = {"void": 1, "accel": FIRST_MATRIX + 28, **RAY_STATES,
               **dict.fromkeys(LOCATIONS, FIRST_VECTOR + 4 * SCALARS.index("i32"))}
RESULT_BIT = 15
RECIPE_KINDS = {"&": "Address", "*": "Splat", "?": "BoolAsUint", "@": "RayPayload",
                "^": "CallableData", "%": "HitObjectAttribute"}
SIZES = {"N": "1234", "V": "234", "C": "234", "R": "234"}
SIGNATURE = re.compile(r"(\S+) (\S+)\((.*?)\)(?: T=(\S+))? = (?:(\w+):)?([\w|]+)(?:\((.*)\))?")


def type_id(pattern: str, scalar: str, sizes: dict[str, str]) -> int:
    if pattern in NAMED_TYPES:
        return NAMED_TYPES[pattern]
    base, _, shape = pattern.partition(".")
    if base.endswith("T"):
        base = base[:-1] + scalar[len(base) - 1:]
    numbers = [int(sizes.get(size, size)) for size in (shape or "1").split("x")]
    if len(numbers) == 1:
        return FIRST_VECTOR + 4 * SCALARS.index(base) + numbers[0] - 1
    columns, rows = numbers
    kind = SCALARS.index(base) - SCALARS.index("f16")
    return FIRST_MATRIX + kind * 9 + (columns - 2) * 3 + rows - 2


def operation(choices: str, scalar: str) -> str:
    """Chooses from float|signed|unsigned|bool. A shorter list repeats its last entry."""
    options = choices.split("|")
    wanted = 3 if scalar == "bool" else {"i": 1, "u": 2}.get(scalar[:1], 0)
    return options[min(wanted, len(options) - 1)]


def usual_operand(index: int, pattern: str) -> str:
    prefix = "&" if pattern in RAY_STATES else LOCATIONS.get(pattern, "")
    return prefix + chr(ord("a") + index)


def recipe(word: str) -> str:
    if word == "device":
        kind, number = "DeviceScope", 0
    elif word[-1].isalpha() and not word.startswith("0x"):
        kind = RECIPE_KINDS.get(word[0], "Argument")
        number = ord(word[-1]) - ord("a")
    else:
        kind, number = "Literal" if word[0] == "#" else "Uint", int(word.lstrip("#"), 0)
    return f"{{OperandRecipe::Kind::{kind}, {number}}},"


@dataclass
class Tables:
    sets: dict[str, list[str]] = field(default_factory=dict)
    conditions: list[str] = field(default_factory=list)
    recipes: list[str] = field(default_factory=list)
    functions: dict[str, dict[tuple[int, ...], str]] = field(
        default_factory=lambda: defaultdict(dict))

    def scalars(self, text: str) -> list[str]:
        return [s for word in text.split(",") for s in self.sets.get(word, [word])]

    def add_signature(self, line: str) -> None:
        match = SIGNATURE.fullmatch(line)
        if not match:
            sys.exit(f"cannot read this signature: {line}")
        result, name, listed, generic, form, choices, operands = match.groups()
        parameters = [parameter.split() for parameter in listed.split(",") if parameter]
        masks = [sum(1 << i for i, words in enumerate(parameters) if mode in words)
                 for mode in ("out", "ref", "const")]
        patterns = [words[-1] for words in parameters]
        masks.append(sum(1 << i for i, pattern in [*enumerate(patterns), (RESULT_BIT, result)]
                         if pattern.endswith((".N", ".V"))))
        if operands is None:
            operands = " ".join(usual_operand(i, pattern) for i, pattern in enumerate(patterns))
        first_recipe = len(self.recipes)
        self.recipes += [recipe(word) for word in operands.split()]
        shapes = "".join(pattern.partition(".")[2] for pattern in [result, *patterns])
        letters = [letter for letter in SIZES if letter in shapes]
        for scalar in self.scalars(generic or "f32"):
            for chosen in itertools.product(*(SIZES[letter] for letter in letters)):
                sizes = dict(zip(letters, chosen))
                types = tuple(type_id(pattern, scalar, sizes) for pattern in patterns)
                self.functions[name].setdefault(types, (
                    f"{{{type_id(result, scalar, sizes)}, {len(types)}, "
                    f"{{{', '.join(map(str, types))}}}, {len(self.conditions) - 1}, "
                    f"u8(Form::{form or 'Plain'}), {len(operands.split())}, {first_recipe}, "
                    f"{', '.join(map(str, masks))}, Op::{operation(choices, scalar)}}},"))

    def add_line(self, line: str) -> None:
        keyword, _, rest = line.partition(" ")
        if keyword == "set":
            name, members = rest.split()
            self.sets[name] = self.scalars(members)
        elif keyword == "when":
            self.conditions.append(rest + ",")
        elif braces := re.search(r"\{(.*?)\}", line):
            # All lists in braces on one line advance together.
            for i in range(len(braces[1].split(","))):
                self.add_line(nth_alternatives(line, i))
        else:
            self.add_signature(line)

    def text(self) -> str:
        overloads: list[str] = []
        rows = []
        for name, signatures in self.functions.items():
            rows.append(f'{{"{name}", {len(overloads)}, {len(signatures)}}},')
            overloads += signatures.values()
        return "\n".join(["constexpr Availability kConditions[] = {", *self.conditions, "};",
                          "constexpr OperandRecipe kRecipes[] = {", *self.recipes, "};",
                          "constexpr Overload kOverloads[] = {", *overloads, "};",
                          "constexpr FunctionRow kFunctions[] = {", *rows, "};", ""])


def nth_alternatives(line: str, index: int) -> str:
    return re.sub(r"\{(.*?)\}", lambda found: found[1].split(",")[index].strip(), line)


def read_lines(path: Path) -> Iterator[str]:
    """Yields the lines without comments, with continuations joined and includes expanded."""
    for line in re.sub(r"\n +", " ", path.read_text("utf-8")).splitlines():
        if line.startswith("include "):
            yield from read_lines(path.parent / line.split()[1])
        elif line.strip() and not line.startswith("#"):
            yield " ".join(line.split())


def main(definitions: Path, output: Path) -> None:
    tables = Tables()
    for line in read_lines(definitions):
        tables.add_line(line)
    output.parent.mkdir(parents=True, exist_ok=True)
    output.write_text(tables.text())


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
