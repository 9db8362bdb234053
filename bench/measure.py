"""Timing commands, and printing figures beside their targets."""
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

Command = Sequence[str | Path]


@dataclass
class Cost:
    seconds: float
    memory: float  # peak resident bytes; the kernel counts this script's own as the least


def output_of(command: Command) -> str:
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode:
        sys.exit(f"{command[0]} failed: {done.stderr}")
    return done.stdout


def cost_of(command: Command) -> Cost:
    """Runs a command once, discarding its standard output."""
    words = [str(word) for word in command]
    with tempfile.TemporaryFile("w+") as messages:
        start = time.perf_counter()
        child = os.posix_spawnp(words[0], words, os.environ, file_actions=[
            (os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0),
            (os.POSIX_SPAWN_DUP2, messages.fileno(), 2)])
        _, status, usage = os.wait4(child, 0)
        seconds = time.perf_counter() - start
        if status:
            messages.seek(0)
            sys.exit(f"{words[0]} failed: {messages.read()}")
    return Cost(seconds, usage.ru_maxrss * 1024)


def alternate(repeats: int, *commands: Command) -> list[Cost]:
    """The median cost of each command. They take turns, so that noise falls on all alike."""
    rounds = [[cost_of(command) for command in commands] for _ in range(repeats)]
    return [Cost(statistics.median(cost.seconds for cost in costs),
                 statistics.median(cost.memory for cost in costs)) for costs in zip(*rounds)]


def as_time(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1000:.3g} ms"


def as_memory(size: float) -> str:
    return f"{size / 2**20:,.0f} MiB"


def as_size(size: float) -> str:
    return f"{size:,.0f} B"


def as_rate(rate: float) -> str:
    return f"{rate:,.0f}/s"


Unit = Callable[[float], str]


class Table:
    """Prints Markdown, a row as soon as it is known."""

    def __init__(self) -> None:
        self.verdicts: list[bool] = []
        self._print("Figure", "mpdata", "Against", "Ratio", "Target", "Met")
        self._print(*["---"] * 6)

    @staticmethod
    def _print(*cells: str) -> None:
        padded = (cell.ljust(width) for cell, width in zip(cells, (56, 12, 12, 12, 14, 3)))
        print("|", " | ".join(padded), "|", flush=True)

    def _row(self, figures: Sequence[str], target: str, met: bool) -> None:
        if target:
            self.verdicts.append(met)
        self._print(*figures, target, ("yes" if met else "NO") if target else "")

    def gain(self, name: str, unit: Unit, ours: float, theirs: float, least: float = 0) -> None:
        """Ours should be `least` times smaller; 0 sets no target."""
        self._row([name, unit(ours), unit(theirs), f"{theirs / ours:,.1f}x less"],
                  f"{least:g}x less" if least else "", theirs >= ours * least)

    def multiple(self, name: str, unit: Unit, ours: float, base: float, most: float = 0) -> None:
        """Ours should be at most `most` times the base; 0 sets no target."""
        self._row([name, unit(ours), unit(base), f"{ours / base:.2f}x"],
                  f"at most {most:g}x" if most else "", ours <= base * most)

    def limit(self, name: str, unit: Unit, ours: float, theirs: float, limit: float) -> None:
        self._row([name, unit(ours), unit(theirs), f"{theirs / ours:,.1f}x less"],
                  f"under {unit(limit)}", ours < limit)
