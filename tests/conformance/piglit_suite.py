"""piglit_suite.py SHALE KNOWN_FAILURES [FOLDER]: piglit's compile tests for core GLSL.

FOLDER holds `tests` and `generated_tests`; the default is where Debian's package puts them.
The run fails on a failure that is not listed, and on a listed one that passes.
"""
import collections
import concurrent.futures
import pathlib
import re
import subprocess
import sys

sys.dont_write_bytecode = True
import verdicts  # noqa: E402

STAGES = {".vert", ".tesc", ".tese", ".geom", ".frag", ".comp"}


def run(shale, path):
    """Gives the expected verdict and what is wrong; nothing for a test that needs an extension."""
    text = path.read_text(errors="replace")
    config = dict(re.findall(r"(\w+): *(.*)", text.partition("[end config]")[0]))
    if "expect_result" not in config or "GL_" in config.get("require_extensions", ""):
        return None
    expected = config["expect_result"].split()[0]
    flags = ["-l"] if config.get("check_link", "").startswith("true") else []
    # A desktop context takes a shader with no #version as 110.
    flags += [] if "glsl-es" in str(path) else ["-d"]
    # ES needs #version on the first line, so piglit's header comment is removed.
    source = re.sub(r"(?ms)\A.*?\[end config\].*?^(?=#version 3\d0 es)", "", text)
    done = subprocess.run(
        [shale, "glslang", "--diagnostics=json", *flags, "--stdin", "-S", path.suffix[1:]],
        input=source, capture_output=True, text=True, errors="replace")
    if expected != "pass":
        return expected, verdicts.rejection_fault(done, 2)
    if done.returncode != 0:
        return expected, f"it ends with {done.returncode}: {verdicts.first_error(done.stderr)}"
    return expected, ""


def main(shale, known_path, folder="/usr/lib/x86_64-linux-gnu/piglit"):
    root = pathlib.Path(folder)
    paths = sorted(p for p in root.glob("*tests/spec/glsl-*/**/*") if p.suffix in STAGES)
    passed, total = collections.Counter(), collections.Counter()
    faults = {}
    with concurrent.futures.ThreadPoolExecutor() as pool:
        for path, result in zip(paths, pool.map(lambda path: run(shale, path), paths)):
            if result is None:
                continue
            expected, fault = result
            kind = f"{path.relative_to(root).parts[0]}, expected to {expected}"
            total[kind] += 1
            passed[kind] += not fault
            faults[path.relative_to(root).as_posix()] = fault
    surprises = verdicts.surprises(faults, pathlib.Path(known_path))
    for surprise in surprises:
        print("FAILED", surprise)
    for kind in sorted(total):
        print(f"{kind}: {passed[kind]} of {total[kind]} ({passed[kind] / total[kind]:.1%})")
    print(f"piglit: {passed.total()} of {total.total()}; left out: {len(paths) - len(faults)} "
          "files that need an extension or are no compile test")
    return 1 if surprises or not faults else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
