"""Checks that a folder under src/ includes only from itself and from rows above its own.

A main.cpp puts a program together, and may include from any.

usage: check_layers.py SRC
"""

import re
import sys
from pathlib import Path

ROWS = [
    ["base"],
    ["source"],
    ["ops"],
    ["eval"],
    ["ir"],
    ["analysis", "front/pp", "front/tree", "front/builtins"],
    ["front/lower"],
    ["front/glsl", "front/hlsl", "spirv", "opt", "exec", "cost"],
    ["validator", "screen", "device", "jobs", "diff", "cross"],
    ["driver"],
    ["driver/full", "cli"],
    ["cli/analyze", "api"],
    ["cli/full", "cli/build"],
]
ROW_OF = {folder: number for number, row in enumerate(ROWS) for folder in row}


def faults(root: Path) -> list[str]:
    found = []
    for path in sorted([*root.rglob("*.h"), *root.rglob("*.cpp")]):
        own = path.parent.relative_to(root).as_posix()
        if own not in ROW_OF:
            found.append(f"{path}: the folder {own} is in no row")
            continue
        for header in re.findall(r'^#include "(.*)"', path.read_text(), re.MULTILINE):
            other = Path(header).parent.as_posix()
            if path.name == "main.cpp" or header.startswith("shale/"):
                continue
            if other != own and ROW_OF.get(other, len(ROWS)) >= ROW_OF[own]:
                found.append(f"{path}: {own} may not include {header}")
    return found


if __name__ == "__main__":
    sys.exit("\n".join(faults(Path(sys.argv[1]))) or None)
