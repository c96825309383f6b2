"""Fits the cost model on one half of the shaders, and reports its errors on the other.

usage: calibrate.py SHALE [--malioc FOLDER] [--malioc-json FOLDER] [--radv FOLDER] [--write]

--malioc  holds shaders/NAME and, at any depth under reports/CORE/, malioc's text in NAME.txt
--malioc-json  holds malioc.json, by file and core as Impeller has it, and NAME.spv for each
          Vulkan shader whose path there ends in NAME
--radv    holds NAME.spv, or NAME@VARIANT.spv, and RADV's answers beside each, in
          NAME.spv.CORE.json. Missing answers are asked for with --driver.
--write   puts the fit into src/cost/fitted.def. Rebuild before reading the report, which
          always describes the fit that SHALE was built with.

Shaders are sorted by NAME and alternate between the halves, so a shader's variants stay together.
"""

import argparse
import json
import re
import statistics
import subprocess
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

FITTED = Path(__file__).parent.parent / "src/cost/fitted.def"
HEAD = """// Written by scripts/calibrate.py.
// FIT(core, API, stage, scale, offset, reserved registers, least registers)
"""
STAGES = {"Vertex": "Vertex", "Fragment": "Fragment", "Compute": "GLCompute"}
COLUMNS = {"arithmetic": "A", "arith_total": "A", "load_store": "LS", "varying": "V",
           "texture": "T"}
FEWEST_SHADERS = 4  # a fit to fewer shaders would overfit
PRINTED = 0.00501  # the rounding error of malioc's two decimals


class Fit(NamedTuple):
    scale: float = 1
    offset: float = 0
    reserved: int = 0
    least: int = 0


@dataclass
class Figures:
    size: float  # arithmetic cycles on Mali, instructions on AMD
    registers: int
    pipes: dict[str, float]


@dataclass
class Sample:
    name: str
    core: str
    api: str
    stage: str
    is_first_variant: bool
    assigned: int
    ours: Figures
    theirs: Figures
    is_for_fitting: bool = False


def analyze(shale: str, path: Path, core: str, *flags: str) -> Any:
    done = subprocess.run([shale, "analyze", "-w", "--format=json", "--core", core, *flags,
                           str(path)], capture_output=True, text=True)
    return json.loads(done.stdout)["shaders"][0] if done.returncode == 0 else None


def pair(name: str, shader: Any, answers: list[Figures]) -> list[Sample]:
    samples = []
    for index, (variant, theirs) in enumerate(zip(shader["variants"], answers, strict=True)):
        properties = {each["name"]: each["value"] for each in variant["properties"]}
        counts = zip(variant["performance"]["pipelines"],
                     variant["performance"]["total_cycles"]["cycle_count"])
        pipes = {COLUMNS[pipe]: count for pipe, count in counts if pipe in COLUMNS}
        ours = Figures(properties.get("instructions", pipes["A"]),
                       properties["work_registers_used"], pipes)
        api = "Vulkan" if shader["shader"]["api"] == "Vulkan" else "OpenGl"
        samples.append(Sample(name, shader["hardware"]["core"], api,
                              STAGES[shader["shader"]["type"]], index == 0,
                              variant["explanation"]["assigned_registers"], ours, theirs))
    return samples


def read_malioc(text: str) -> list[Figures]:
    variants = []
    pattern = r"Work registers: (\d+).*?\n +(A +LS[ A-Z]*)Bound\nTotal[^:]*:([ .\d]*)"
    for registers, columns, counts in re.findall(pattern, text, re.DOTALL):
        pipes = dict(zip(columns.split(), map(float, counts.split())))
        variants.append(Figures(pipes["A"], int(registers), pipes))
    return variants


def malioc_samples(shale: str, path: Path, core: str) -> list[Sample]:
    report = next((path.parent.parent / "reports" / core).glob(f"**/{path.name}.txt"), None)
    if report is None:
        return []
    return pair(path.name, analyze(shale, path, core), read_malioc(report.read_text()))


def json_samples(shale: str, path: Path, core: str) -> list[Sample]:
    reports = json.loads(path.with_name("malioc.json").read_text())
    cores = next(each for name, each in reports.items() if Path(name).name == path.stem)
    if core not in cores:
        return []
    answers = []
    for variant in cores[core]["variants"].values():
        counts = zip(variant["performance"]["pipelines"], variant["performance"]["total_cycles"])
        pipes = {COLUMNS[pipe]: count for pipe, count in counts if pipe in COLUMNS}
        answers.append(Figures(pipes["A"], variant["work_registers_used"], pipes))
    return pair(path.stem, analyze(shale, path, core), answers)


def radv_samples(shale: str, path: Path, core: str) -> list[Sample]:
    kept = path.with_name(f"{path.name}.{core}.json")
    if not kept.exists():
        asked = analyze(shale, path, core, "--driver")
        kept.write_text(json.dumps(asked and asked["measured"]["statistics"]))
    answer = json.loads(kept.read_text())
    if answer is None:
        return []
    theirs = Figures(answer["Instructions"], int(answer["Pre-Sched VGPRs"]), {})
    return pair(path.stem.partition("@")[0], analyze(shale, path, core), [theirs])


def gather(read: Callable[[str, Path, str], list[Sample]], shale: str, paths: list[Path],
           cores: list[str]) -> list[Sample]:
    with ThreadPoolExecutor() as pool:
        jobs = [pool.submit(read, shale, path, core) for core in cores for path in sorted(paths)]
    samples = [sample for job in jobs for sample in job.result()]
    for_fitting = sorted({path.name.partition("@")[0].removesuffix(".spv") for path in paths})[::2]
    for sample in samples:
        sample.is_for_fitting = sample.name in for_fitting
    return samples


def read_fits() -> dict[tuple[str, str, str], Fit]:
    pattern = r'^FIT\("(.*)", (\w+), (\w+), (.*), (.*), (.*), (.*)\)'
    return {row[:3]: Fit(float(row[3]), float(row[4]), int(row[5]), int(row[6]))
            for row in re.findall(pattern, FITTED.read_text(), re.M)}


def built_fit(fits: dict[tuple[str, str, str], Fit], core: str, api: str, stage: str) -> Fit:
    """The scale and offset that Core::fit gives."""
    for each in (api, "OpenGl", "Vulkan"):
        if (core, each, "Fragment") in fits:
            return fits.get((core, each, stage), Fit(fits[core, each, "Fragment"].scale))
    return Fit()


def fit(samples: list[Sample], built: Fit) -> Fit:
    """Grid search for the least total relative error in size and absolute error in registers."""
    sizes = [((each.ours.size - built.offset * each.is_first_variant) / built.scale,
              each.is_first_variant, each.theirs.size) for each in samples if each.theirs.size]
    smallest = min(theirs for _, is_first, theirs in sizes if is_first)
    _, scale, offset = min(
        (sum(abs(own * scale + offset * is_first - theirs) / theirs
             for own, is_first, theirs in sizes), scale, offset)
        for scale in (step / 50 for step in range(25, 101))
        for offset in (smallest * step / 20 for step in range(21)))
    used = [each for each in samples if each.theirs.registers]
    _, reserved, least = min(
        (sum(abs(max(each.assigned + reserved, least * each.is_first_variant)
                 - each.theirs.registers) for each in samples), reserved, least)
        for reserved in range(min(each.theirs.registers for each in used))
        for least in range(min(each.theirs.registers for each in used
                               if each.is_first_variant) + 1))
    return Fit(scale, round(offset, 4), reserved, least)


def ranks(values: Sequence[float]) -> list[float]:
    places = defaultdict(list)
    for place, value in enumerate(sorted(values)):
        places[value].append(place)
    return [statistics.fmean(places[value]) for value in values]


def rank_correlation(pairs: Iterable[tuple[float, float]]) -> float:
    ours, theirs = zip(*pairs)
    return statistics.correlation(ranks(ours), ranks(theirs))


def share(truths: Iterable[bool]) -> str:
    listed = list(truths)
    return f"{sum(listed) / len(listed):.0%}"


def report(core: str, samples: list[Sample]) -> None:
    sized = [(each.ours.size, each.theirs.size) for each in samples if each.theirs.size]
    gaps = [abs(each.ours.registers - each.theirs.registers) for each in samples]
    registers = [(each.ours.registers, each.theirs.registers) for each in samples]
    figures = [f"size: rank correlation {rank_correlation(sized):.3f}",
               f"median error {statistics.median(abs(a - b) / b for a, b in sized):.1%}",
               f"registers: rank correlation {rank_correlation(registers):.3f}",
               f"mean error {statistics.fmean(gaps):.1f}",
               f"within 1 on {share(gap <= 1 for gap in gaps)}"]
    if samples[0].theirs.pipes:
        fragments = [each for each in samples if each.stage == "Fragment"]
        figures.append("texture and varying exact on " + share(
            all(abs(each.ours.pipes[pipe] - count) < PRINTED
                for pipe, count in each.theirs.pipes.items() if pipe in ("T", "V"))
            for each in fragments) + f" of {len(fragments)}")
        figures.append("bound right on " + share(
            each.theirs.pipes[max(each.ours.pipes, key=each.ours.pipes.__getitem__)]
            == max(each.theirs.pipes.values()) for each in samples))
    print(f"{core}, {len(samples)} programs: " + ", ".join(figures))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("shale")
    parser.add_argument("--malioc", type=Path)
    parser.add_argument("--malioc-json", type=Path)
    parser.add_argument("--radv", type=Path)
    parser.add_argument("--write", action="store_true")
    options = parser.parse_args()
    listing = subprocess.check_output([options.shale, "analyze", "--list"], text=True)
    cores = [line.split()[0] for line in listing.splitlines()]
    samples = []
    if options.malioc:
        samples += gather(malioc_samples, options.shale, list(options.malioc.glob("shaders/*")),
                          [core for core in cores if core.startswith("Mali")])
    if options.malioc_json:
        samples += gather(json_samples, options.shale, list(options.malioc_json.glob("*.spv")),
                          [core for core in cores if core.startswith("Mali")])
    if options.radv:
        samples += gather(radv_samples, options.shale, list(options.radv.glob("*.spv")),
                          [core for core in cores if not core.startswith("Mali")])
    if not samples:
        parser.error("no shader has a report or an answer")
    fits, fitted = read_fits(), {}
    for core, api in dict.fromkeys((each.core, each.api) for each in samples):
        own = [each for each in samples if (each.core, each.api) == (core, api)]
        report(f"{core} ({api})", [each for each in own if not each.is_for_fitting])
        for stage in {each.stage for each in own}:
            half = [each for each in own if each.is_for_fitting and each.stage == stage]
            if sum(each.is_first_variant for each in half) >= FEWEST_SHADERS:
                fitted[core, api, stage] = fit(half, built_fit(fits, core, api, stage))
    rows = "".join(f'FIT("{core}", {api}, {stage}, {", ".join(f"{each:g}" for each in row)})\n'
                   for (core, api, stage), row in sorted((fits | fitted).items()))
    if options.write:
        FITTED.write_text(HEAD + rows)
    elif fits | fitted != fits:
        print("The fit differs from src/cost/fitted.def; --write changes that.")


if __name__ == "__main__":
    main()
