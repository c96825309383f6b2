"""Checks the layers of src/, which docs/architecture.md describes.

A room is a folder with its subfolders. It includes only from itself and from the rows above its
own. Only `os` includes the system's headers, and only `options` and the rooms below it spell a
flag. A front end names nothing of Vulkan's binding model.

usage: check_layers.py SRC
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

ROWS = [
    ["base"],
    ["os"],
    ["source"],
    ["ops"],
    ["eval", "target"],
    ["ir", "spirv"],
    ["analysis", "front/common"],
    ["front/lower"],
    ["front/glsl", "front/hlsl", "read/spirv", "opt", "job"],
    ["legalize/vulkan", "legalize/source", "exec", "cost", "reflect"],
    ["write/spirv", "bridge/spirv_tools", "bridge/spirv_cross", "bridge/vulkan", "compare"],
    ["driver"],
    ["options"],
    ["output"],
    ["build", "report"],
    ["api", "cli"],
]
ROW_OF = {room: number for number, row in enumerate(ROWS) for room in row}

INCLUDE = re.compile(r'^#\s*include "(.*)"', re.MULTILINE)
# The C++ library's headers have no suffix, and other libraries' have a folder or are listed here.
SYSTEM_INCLUDE = re.compile(
    r"^#\s*include <((?:sys/|linux/|mach-o/|"
    r"(?!png\.|zlib\.|xxhash\.|\w*intrin\.|arm_neon\.))\w+\.h)>",
    re.MULTILINE)
COMMENT_LINE = re.compile(r"^\s*//.*", re.MULTILINE)
STRING = re.compile(r'"(?:[^"\\\n]|\\.)*"')
FLAG = re.compile(r"(?<![\w)\]}-])(?:--[a-z]{2,}|-f[a-z]{2,}|-std=|-HV\b|-enable-|-[EIT] )[\w-]*")
BINDING_MODEL = re.compile(
    r"Decoration::(?:Binding|DescriptorSet|CounterBuffer|HlslCounterBufferGOOGLE)\b"
    r"|target/vulkan\w*\.h")


def room_of(path: str) -> str | None:
    return next((room for room in ROW_OF if path.startswith(room + "/")), None)


def faults_in(room: str, text: str) -> Iterator[str]:
    for header in INCLUDE.findall(text):
        other = room_of(header)
        is_public = header.startswith("shale/")
        if other != room and ROW_OF.get("api" if is_public else other or "", 99) >= ROW_OF[room]:
            if not (is_public and room == "api"):
                yield f"{room} may not include {header}"
    if room != "os":
        for header in SYSTEM_INCLUDE.findall(text):
            yield f"only os may include <{header}>"
    if ROW_OF[room] < ROW_OF["options"]:
        for string in STRING.findall(COMMENT_LINE.sub("", text)):
            for flag in FLAG.findall(string):
                yield f"{room} may not spell the flag {flag}"
    if room.startswith("front/"):
        for name in sorted(set(BINDING_MODEL.findall(text))):
            yield f"a front end may not name {name}"


def faults(root: Path) -> Iterator[str]:
    for path in sorted([*root.rglob("*.h"), *root.rglob("*.cpp")]):
        room = room_of(path.relative_to(root).as_posix())
        if room is None:
            yield f"{path}: its folder is in no row"
        else:
            yield from (f"{path}: {fault}" for fault in faults_in(room, path.read_text("utf-8")))


if __name__ == "__main__":
    sys.exit("\n".join(faults(Path(sys.argv[1]))) or None)
