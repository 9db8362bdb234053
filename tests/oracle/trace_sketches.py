"""Seeded temporal traces, and the page faults of an order. A trace is a list of names."""
import random
from pathlib import Path

Traces = list[list[str]]
FUNCTIONS_PER_PAGE = 32


def of_features(dice: random.Random, functions: int, count: int) -> Traces:
    """Each run uses some of the program's parts, roughly in one order."""
    names = [f"f{number}" for number in range(functions)]
    cuts = sorted(dice.sample(range(1, functions), functions // 50))
    parts = [(names[first:end], dice.choice([1, 0.8, 0.5, 0.2, 0.1]))
             for first, end in zip([0, *cuts], [*cuts, functions])]

    def one_run() -> list[str]:
        turns = sorted(range(len(parts)), key=lambda turn: dice.gauss(turn, len(parts) / 5))
        return ["main", *(name for turn in turns if dice.random() < parts[turn][1]
                          for name in parts[turn][0] if dice.random() < 0.95)]

    return [one_run() for _ in range(count)]


def of_call_graph(dice: random.Random, functions: int, count: int) -> Traces:
    """Each run walks one graph, and takes each call with that call's own probability."""
    callees = [[(dice.randrange(functions), dice.choice([1, 1, 0.9, 0.5, 0.1, 0.05]))
                for _ in range(dice.randrange(5))] for _ in range(functions)]
    roots = [(dice.randrange(functions), dice.random()) for _ in range(40)]

    def one_run() -> list[str]:
        seen: dict[int, None] = {}
        pending = [root for root, chance in roots if dice.random() < chance]
        while pending:
            if (function := pending.pop()) not in seen:
                seen[function] = None
                pending += [callee for callee, chance in callees[function]
                            if dice.random() < chance]
        return ["main", *(f"f{function}" for function in seen)]

    return [one_run() for _ in range(count)]


def of_noise(dice: random.Random, functions: int, count: int) -> Traces:
    return [[f"f{number}" for number in dice.sample(range(functions), functions // 5)]
            for _ in range(count)]


def save_traces(path: Path, traces: Traces) -> Path:
    names = sorted({name for trace in traces for name in trace})
    path.write_text(f":ir\n:temporal_prof_traces\n{len(traces)}\n{len(traces)}\n"
                    + "".join(f"1\n{','.join(trace)}\n" for trace in traces)
                    + "".join(f"{name}\n1\n1\n1\n" for name in names))
    return path


def names_of_order(text: str) -> list[str]:
    return [line for line in text.splitlines() if not line.startswith("#")]


def faults_and_area(order: list[str], traces: Traces) -> tuple[int, int]:
    """The pages that the runs touch, and the sum over their calls of the pages touched so far."""
    page_of = {name: place // FUNCTIONS_PER_PAGE for place, name in enumerate(order)}
    faults = area = 0
    for trace in traces:
        touched = set()
        for name in trace:
            if name in page_of:
                touched.add(page_of[name])
                area += len(touched)
        faults += len(touched)
    return faults, area
