"""Timing commands, and printing figures beside those that they are compared with."""
import statistics
import subprocess
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

Command = Sequence[str | Path]


@dataclass
class Cost:
    seconds: float
    memory: float  # peak resident bytes
    cpu_seconds: float = 0


def output_of(command: Command) -> str:
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode:
        sys.exit(f"{command[0]} failed: {done.stderr or done.stdout}")
    return done.stdout


def cost_of(command: Command) -> Cost:
    """Runs a command once, discarding its standard output. The kernel counts a parent's memory as
    its child's least, so a small program starts it."""
    done = subprocess.run(["bench_cost", *command], capture_output=True, text=True, check=False)
    if done.returncode:
        sys.exit(f"{command[0]} failed: {done.stderr}")
    return Cost(*map(float, done.stdout.split()))


def alternate(repeats: int, *commands: Command) -> list[Cost]:
    """The median cost of each command. They take turns, so that noise falls on all alike."""
    rounds = [[cost_of(command) for command in commands] for _ in range(repeats)]
    return [Cost(statistics.median(cost.seconds for cost in costs),
                 statistics.median(cost.memory for cost in costs),
                 statistics.median(cost.cpu_seconds for cost in costs)) for costs in zip(*rounds)]


def as_time(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1000:.3g} ms"


def as_memory(size: float) -> str:
    return f"{size / 2**20:,.{int(size < 10 * 2**20)}f} MiB"


def as_size(size: float) -> str:
    return f"{size:,.0f} B"


def as_rate(rate: float) -> str:
    return f"{rate:,.0f}/s"


Unit = Callable[[float], str]


class Table:
    """Prints Markdown, a row as soon as it is known."""

    def __init__(self) -> None:
        self._print("Figure", "mpdata", "Against", "Ratio", "Floor")
        self._print(*["---"] * 5)

    @staticmethod
    def _print(*cells: str) -> None:
        padded = (cell.ljust(width) for cell, width in zip([*cells, ""], (56, 14, 14, 12, 8)))
        print("|", " | ".join(padded), "|", flush=True)

    def gain(self, name: str, unit: Unit, ours: float, theirs: float, floor: float = 0,
             target: float = 0) -> None:
        """`target` is the least ratio that the project aims at."""
        aim = f" ({'target' if theirs / ours >= target else 'misses'} {target}x)" if target else ""
        self._print(name, unit(ours), unit(theirs), f"{theirs / ours:,.1f}x less{aim}",
                    unit(floor) if floor else "")

    def multiple(self, name: str, unit: Unit, ours: float, base: float, floor: float = 0,
                 target: float = 0) -> None:
        """`target` is the greatest ratio that the project aims at."""
        aim = f" ({'target' if ours / base <= target else 'misses'} {target}x)" if target else ""
        self._print(name, unit(ours), unit(base), f"{ours / base:.2f}x{aim}",
                    unit(floor) if floor else "")

    def share(self, name: str, part: int, whole: int) -> None:
        self._print(name, as_size(part), as_size(whole), f"{part / whole:.1%}" if whole else "")
