"""Compares shale with `dxc -spirv` on DXC's tools/clang/test/HLSLFileCheck.

Each shader is compiled by both, with the flags of its first RUN line. Where DXC gives a module,
shale must give a valid one, and `shale diff` must not tell the two apart. The run fails on a
refusal or a difference that the list of known ones lacks, and on a listed one that is gone.
"""

import argparse
import collections
import dataclasses
import re
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

TARGET = "vulkan1.3"
SECONDS = 60
# These make DXC print something in place of a module, or stop before it is legal.
NO_MODULE = {"ast-dump", "ast-dump-implicit", "fcgl", "P", "M", "Odump", "dumpbin", "verify"}
OUTPUT_FLAGS = {"Fo", "Fc", "Fh", "Fd", "Fe", "Fre", "Frs"}


@dataclasses.dataclass(frozen=True)
class Case:
    name: str
    arguments: list[str]
    reference: Path


def run(command: list[str], folder: Path) -> tuple[int, str]:
    try:
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True,
                              errors="replace", timeout=SECONDS)
    except subprocess.TimeoutExpired:
        return -1, f"it takes over {SECONDS} s"
    return done.returncode, (done.stderr + done.stdout).strip()


def arguments_of(shader: Path) -> list[str] | None:
    """The flags of the first RUN line that compiles the shader to a module."""
    for line in re.findall(r"RUN:.*?%dxc +([^|\n]*)", shader.read_text(errors="replace")):
        words = iter(shlex.split(line.replace("%S", ".")))
        arguments = []
        for word in words:
            if word[:1] in "-/" and word[1:] in OUTPUT_FLAGS:
                next(words, None)
            elif word not in ("%s", "2>&1"):
                arguments.append(word)
        if not any(word[:1] in "-/" and word[1:] in NO_MODULE for word in arguments):
            return [*arguments, "-spirv", f"-fspv-target-env={TARGET}"]
    return None


def compile_with_dxc(options: argparse.Namespace, shader: Path) -> Case | None:
    """None if DXC gives no module. The cache keeps that answer as an empty file."""
    arguments = arguments_of(shader)
    if arguments is None:
        return None
    name = shader.relative_to(options.suite).as_posix()
    module = options.cache / f"{name}.spv"
    if not module.exists():
        module.parent.mkdir(parents=True, exist_ok=True)
        code, _ = run([options.dxc, *arguments, shader.name, "-Fo", str(module)], shader.parent)
        if code != 0 or not module.exists():
            module.write_bytes(b"")
    return Case(name, arguments, module) if module.stat().st_size != 0 else None


def judge(options: argparse.Namespace, case: Case) -> tuple[str, str]:
    """The verdict, and what the tool that gave it said."""
    shader = options.suite / case.name
    with tempfile.TemporaryDirectory() as folder:
        module = str(Path(folder, "shale.spv"))
        code, said = run([options.shale, "dxc", *case.arguments, shader.name, "-Fo", module],
                         shader.parent)
        if code != 0:
            return "refused" if code in (1, 2) else "crashed", said
        layout = ["--scalar-block-layout"] if any("-layout" in a for a in case.arguments) else []
        code, said = run([options.validator, "--target-env", TARGET, *layout, module], Path(folder))
        if code != 0:
            return "invalid", said
        code, said = run([options.shale, "diff", str(case.reference), module, "--runs",
                          str(options.runs)], Path(folder))
        return {0: "same", 1: "different", 2: "not compared"}.get(code, "crashed"), said


def read_known(path: Path) -> dict[str, str]:
    """A line is a verdict and a file. The comment above a group gives the reason."""
    lines = [line for line in path.read_text().splitlines() if line[:1] not in ("", "#")]
    return {name: verdict for verdict, name in (line.split(maxsplit=1) for line in lines)}


def parse_options() -> argparse.Namespace:
    def absolute(text: str) -> Path:
        return Path(text).absolute()

    parser = argparse.ArgumentParser(description=__doc__)
    for name, meaning in (("shale", "the program"), ("dxc", "DXC, built with SPIR-V"),
                          ("validator", "spirv-val"), ("suite", "the folder HLSLFileCheck"),
                          ("cache", "a folder for DXC's modules")):
        parser.add_argument(name, type=absolute, help=meaning)
    parser.add_argument("--known", type=Path,
                        default=Path(__file__).with_name("filecheck-known-failures.txt"))
    parser.add_argument("--only", default="", help="a regular expression for the files to run")
    parser.add_argument("--runs", type=int, default=3, help="of shale diff, for each shader")
    parser.add_argument("--jobs", type=int, default=1)
    return parser.parse_args()


def main() -> int:
    options = parse_options()
    shaders = [path for path in sorted(options.suite.rglob("*.hlsl"))
               if re.search(options.only, path.relative_to(options.suite).as_posix())]
    known = {name: verdict for name, verdict in read_known(options.known).items()
             if re.search(options.only, name)}
    counts: collections.Counter[str] = collections.Counter()
    surprises = 0
    with ThreadPoolExecutor(options.jobs) as pool:
        cases = [case for case in pool.map(lambda path: compile_with_dxc(options, path), shaders)
                 if case is not None]
        for case, (verdict, said) in zip(cases, pool.map(lambda c: judge(options, c), cases)):
            counts[verdict] += 1
            listed = known.pop(case.name, None)
            if listed != (None if verdict in ("same", "not compared") else verdict):
                surprises += 1
                print(f"FAILED {verdict} {case.name}" + (f", listed as {listed}" if listed else ""))
                for line in said.splitlines()[:6]:
                    print("   ", line, flush=True)
    for name in known:
        print(f"FAILED {name}: it is listed, but DXC compiles no such shader")
    print(f"DXC compiles {len(cases)} of {len(shaders)}:",
          ", ".join(f"{count} {verdict}" for verdict, count in counts.most_common()))
    return 1 if surprises or known or not cases else 0


if __name__ == "__main__":
    sys.exit(main())
