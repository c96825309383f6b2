"""dxc_suite.py SHALE SPIRV_VAL SHARED KNOWN_FAILURES: DXC's tests, through `shale dxc`.

An accepted shader must validate and have the interface that DXC gives it. A rejected one must be
refused for a fault in the shader. The run fails on a failure that is not listed, and on a listed
one that passes.
"""

import collections
import csv
import importlib
import json
import os
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

sys.dont_write_bytecode = True
import verdicts  # noqa: E402

LEFT_OUT = {"workgraph", "debuginfo", "coopmatrix", "novalidate", "dxc-option", "dxc-limit"}


def validator_flags(arguments):
    targets = [word.split("=")[1] for word in arguments if word.startswith("-fspv-target-env=")]
    target = (targets or ["vulkan1.0"])[-1].replace("spirv", "spv").replace("universal", "spv")
    if "-fvk-use-dx-layout" in arguments or "-fvk-use-scalar-layout" in arguments:
        return ["--target-env", target, "--scalar-block-layout"]
    relaxed = [] if "-fvk-use-gl-layout" in arguments else ["--relax-block-layout"]
    return ["--target-env", target, *relaxed]


def main():
    shale, validator, shared, known_path = (Path(word).resolve() for word in sys.argv[1:])
    sys.path.append(str(shared / "tools"))
    tool = importlib.import_module("spirv_interface")
    suite = shared / "suites" / "dxc"
    interfaces = json.loads((suite / "interfaces.json").read_text())
    manifest = list(csv.DictReader((suite / "manifest.tsv").read_text().splitlines(),
                                   delimiter="\t", quoting=csv.QUOTE_NONE))
    rows = [row for row in manifest if not LEFT_OUT & set(row["tags"].split(","))
            and (row["expected"] == "reject" or row["file"] in interfaces)]

    def fault_of(row):
        arguments = shlex.split(row["args"])
        with tempfile.TemporaryDirectory() as folder:
            module = os.path.join(folder, "module.spv")
            run = subprocess.run(
                [shale, "dxc", "--diagnostics=json", *arguments, row["file"], "-Fo", module],
                cwd=suite, capture_output=True, text=True, errors="replace")
            if row["expected"] == "reject":
                return verdicts.rejection_fault(run, 1)
            if run.returncode == 0:
                run = subprocess.run([validator, *validator_flags(arguments), module],
                                     capture_output=True, text=True)
            if run.returncode != 0:
                return f"it ends with {run.returncode}: {verdicts.first_error(run.stderr)}"
            return "; ".join(tool.departures(tool.interface(module), interfaces[row["file"]]))

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        faults = {row["file"]: fault for row, fault in zip(rows, pool.map(fault_of, rows))}
    totals = collections.Counter(row["expected"] for row in rows)
    passes = collections.Counter(row["expected"] for row in rows if not faults[row["file"]])
    surprises = verdicts.surprises(faults, known_path)
    for surprise in surprises:
        print("FAILED", surprise)
    for verdict, total in sorted(totals.items()):
        print(f"{verdict}s: {passes[verdict]} of {total} ({100 * passes[verdict] / total:.1f}%)")
    print(f"left out: {len(manifest) - len(rows)} of {len(manifest)}, which have no recorded "
          f"interface or one of the tags {', '.join(sorted(LEFT_OUT))}")
    return 1 if surprises or not rows else 0


if __name__ == "__main__":
    sys.exit(main())
