"""Checks that ten times the input costs at most fifteen times the work and the memory.

usage: growth.py SHALE SHARED [SHAPE...]

Work is machine instructions as Valgrind counts them, and memory the heap's peak, so neither depends
on the machine's load. What an empty shader takes is subtracted from both.
"""

import os
import re
import runpy
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

MOST_GROWTH = 15
NESTED = ("nest", "loopnest", "scopes")  # SPIR-V allows 1,023 levels


def each(count, line):
    return "\n".join(line.format(i=i, next=i + 1, odd=2 * i + 3) for i in range(count))


# Each shape gives declarations, and statements that update x and y.
HLSL = {
    "straight": lambda n: ("", each(n, "x = x * {odd}u + y; y ^= x >> 3;")),
    "ifs": lambda n: ("", each(n, "if (x > d[{i}]) x = x * {odd}u + y; else y ^= x;")),
    "nest": lambda n: ("", each(n, "if (x > d[{i}]) {{ x = x * {odd}u + y;") + "y += x; }" * n),
    "scopes": lambda n: ("", each(n, "{{ uint v{i} = x + d[{i}]; x = v{i} * y;") + "}" * n),
    "expr": lambda n: ("", "x = y" + each(n, "+ x * {odd}u ^ y") + ";"),
    "chain": lambda n: (
        "uint f0(uint a) { return a; }\n"
        + each(n, "uint f{next}(uint a) {{ return f{i}(a * {odd}u) ^ a; }}"), f"x = f{n}(x);"),
    "methods": lambda n: (
        "struct S { uint v;\n" + each(n, "void m{i}(uint a) {{ v = v * {odd}u + a; }}") + "};",
        "S s; s.v = x;" + each(n, "s.m{i}(y);") + "x = s.v;"),
    "members": lambda n: (
        "struct S {" + each(n, "uint m{i};") + "}; StructuredBuffer<S> s;",
        "S t = s[x];" + each(n, "x = x * 3u + t.m{i};")),
    "cbuffer": lambda n: (
        "cbuffer C {" + each(n, "uint c{i};") + "}", each(n, "x = x * y + c{i};")),
    "resources": lambda n: (
        each(n, "Texture2D<uint> t{i};") + "uint at(Texture2D<uint> t, uint a) { return t[a.xx]; }",
        each(n, "x = at(t{i}, x);")),
    "templates": lambda n: (
        "template <uint N> uint f(uint a) { return a * N + 1u; }", each(n, "x = f<{odd}>(x ^ y);")),
    "namespaces": lambda n: (
        each(n, "namespace n{i} {{ uint f(uint a) {{ return a * {odd}u; }} }}"),
        each(n, "x = n{i}::f(x ^ y);")),
    "table": lambda n: (
        "static const uint2 T[] = {" + each(n, "uint2({i}, {odd}),") + "};", "x = T[x][y];"),
    "statics": lambda n: (each(n, "static uint s{i} = {odd}u;"), each(n, "s{i} ^= x; x *= s{i};")),
}
# These shapes are SPIR-V as glslang would write it, unoptimized.
# Validation is SPIRV-Tools' work and is left out.
SPIRV = ("straight", "ifs", "ifvars", "nest", "loopnest", "switch", "funcs", "chain", "table")


def hlsl_source(declarations, body):
    return (f"RWStructuredBuffer<uint> d;\n{declarations}\n[numthreads(64, 1, 1)]\n"
            "void main(uint g : SV_GroupIndex) {\nuint x = d[g], y = d[g + 1];\n"
            f"{body}\nd[g] = x ^ y;\n}}\n")


class Growth:
    def __init__(self, shale, shared, folder):
        self.shale, self.folder = shale, Path(folder)
        self.stress = runpy.run_path(f"{shared}/tools/stress.py")

    def shapes(self):
        return ([("glsl", name) for name in self.stress["SHAPES"]]
                + [("hlsl", name) for name in HLSL] + [("spv", name) for name in SPIRV])

    def write(self, language, name, size):
        path = self.folder / f"{language}-{name}-{size}.{'hlsl' if language == 'hlsl' else 'comp'}"
        makers = HLSL if language == "hlsl" else self.stress["SHAPES"]
        declarations, body = makers[name](size) if size else ("", "")
        path.write_text(hlsl_source(declarations, body) if language == "hlsl" else (
            f"{self.stress['HEAD']}{declarations}\nvoid main() {{\n"
            "uint g = gl_GlobalInvocationID.x, x = d[g], y = d[g + 1u];\n"
            f"{body}\nd[g] = x ^ y;\n}}\n"))
        if language != "spv":
            return path
        subprocess.run([self.shale, "compile", "-O0", path, "-o", f"{path}.spv"], check=True)
        return Path(f"{path}.spv")

    def measure(self, language, name, size):
        path = self.write(language, name, size)
        # memusage preloads its own malloc, which the static program would not use.
        front = ["spirv-opt", "-O", "--skip-validation"] if language == "spv" else ["compile"]
        command = [f"{self.shale}-full", *front, path, "-o", os.devnull]

        def under(*tool):
            done = subprocess.run([*tool, *command], capture_output=True, text=True)
            if done.returncode != 0:
                sys.exit(f"{path.name}: {done.stderr}")
            return done.stderr

        counted = under("valgrind", "--tool=cachegrind", "--cache-sim=no",
                        f"--cachegrind-out-file={os.devnull}")
        return (int(re.search(r"I +refs: +([\d,]+)", counted)[1].replace(",", "")),
                int(re.search(r"heap peak: (\d+)", under("memusage"))[1]))


def main():
    shale, shared, *chosen = sys.argv[1:]
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(os.cpu_count()) as pool:
        growth = Growth(shale, shared, folder)
        empty = {language: growth.measure(language, "straight", 0)
                 for language in ("glsl", "hlsl", "spv")}

        def factors(shape):
            size = 100 if shape[1] in NESTED else 400
            small, large = (growth.measure(*shape, each) for each in (size, size * 10))
            return [(b - base) / (a - base) for a, b, base in zip(small, large, empty[shape[0]])]

        shapes = [shape for shape in growth.shapes() if not chosen or shape[1] in chosen]
        worst = 0
        for shape, (work, memory) in zip(shapes, pool.map(factors, shapes)):
            worst = max(worst, work, memory)
            print(f"{' '.join(shape):16} work x{work:<5.1f} memory x{memory:<5.1f}"
                  + "TOO STEEP" * (max(work, memory) > MOST_GROWTH))
    sys.exit(worst > MOST_GROWTH)


if __name__ == "__main__":
    main()
