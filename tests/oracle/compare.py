#!/usr/bin/env python3
"""Compares `mpdata match` with opt-22 on generated cases: decisions and report lines."""

from __future__ import annotations

import argparse
import json
import random
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import match_oracle

KEYS = ("function", "location", "hint", "contexts")
REPORT_START = "MemProf hinting: "

Answer = tuple[list[dict[str, Any]], list[str]]


def options_for(seed: int, draw: int) -> list[str]:
    """Each option is on about half of the time, mostly at the share that the sizes land on."""
    rng = random.Random(f"{seed}/{draw}")
    landing = match_oracle.PERCENTS[seed % len(match_oracle.PERCENTS)]
    options = [f"--{name}={rng.choice((landing, landing, landing, rng.randint(0, 100)))}"
               for name in match_oracle.NUMBER_OPTIONS if rng.random() < 0.4]
    switches = (*match_oracle.SWITCH_OPTIONS, "inline")
    return options + [f"--{name}" for name in switches if rng.random() < 0.5]


def report_lines(text: str) -> list[str]:
    return sorted(line for line in text.splitlines() if line.startswith(REPORT_START))


def ask_opt(profile: Path, module: Path, options: Sequence[str]) -> Answer:
    flags = [f"-memprof-{option[2:]}" for option in options if option != "--inline"]
    printed, said = match_oracle.run_opt(profile, module, flags, "--inline" in options)
    return match_oracle.PrintedModule(printed).allocations(), report_lines(said)


def ask_mpdata(mpdata: Path, profile: Path, module: Path, options: Sequence[str]) -> Answer:
    done = subprocess.run([str(mpdata), "match", str(profile), str(module), "--format=json",
                           *options], capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise match_oracle.OracleError(f"mpdata failed ({done.returncode}):\n{done.stderr}")
    allocations = json.loads(done.stdout)["allocations"]
    return [{key: each[key] for key in KEYS} for each in allocations], report_lines(done.stderr)


def differing_options(mpdata: Path, seed: int, draws: int) -> list[list[str]]:
    """The combinations of options under which the two disagree on one seed."""
    with tempfile.TemporaryDirectory() as directory:
        match_oracle.generate(seed, Path(directory))
        case = Path(directory, "profile.yaml"), Path(directory, "module.ll")
        combinations = [options_for(seed, draw) for draw in range(draws)]
        return [options for options in combinations
                if ask_mpdata(mpdata, *case, options) != ask_opt(*case, options)]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mpdata", type=Path, help="the executable to test")
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--seeds", type=int, default=1000, help="how many seeds")
    parser.add_argument("--draws", type=int, default=2, help="option combinations for each seed")
    arguments = parser.parse_args()
    differences = 0
    for seed in range(arguments.first, arguments.first + arguments.seeds):
        for options in differing_options(arguments.mpdata, seed, arguments.draws):
            print(f"seed {seed} differs with: {' '.join(options)}", flush=True)
            differences += 1
    print(f"{arguments.seeds * arguments.draws} cases, {differences} different")
    return 1 if differences else 0


if __name__ == "__main__":
    sys.exit(main())
