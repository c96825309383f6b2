"""same_output.py SHALE OTHER SHARED: two builds of shale must write the same bytes and messages.

It compiles DXC's and glslang's tests with both.
"""

import csv
import os
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path


def commands_of(suites):
    def rows(suite):
        lines = (suites / suite / "manifest.tsv").read_text().splitlines()
        return csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE)

    for row in rows("dxc"):
        yield ["dxc", *shlex.split(row["args"]), suites / "dxc" / row["file"], "-Fo", "-"]
    for row in rows("glslang"):
        for level in ("-O0", "-O"):
            yield ["compile", level, "--target-env=vulkan1.3", f"-fshader-stage={row['stage']}",
                   suites / "glslang" / row["file"], "-o", "-"]


def main(shale, other, shared):
    def outcomes(command):
        runs = (subprocess.run([program, *command], capture_output=True)
                for program in (shale, other))
        return [(run.returncode, run.stdout, run.stderr) for run in runs]

    commands = list(commands_of(Path(shared) / "suites"))
    modules = differences = 0
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for command, (first, second) in zip(commands, pool.map(outcomes, commands)):
            modules += first[0] == 0 and first[1] != b""
            if first != second:
                differences += 1
                print("FAILED", shlex.join(map(str, command)))
    print(f"same output: {len(commands) - differences} of {len(commands)}, "
          f"of which {modules} are modules")
    return 1 if differences or not modules else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
