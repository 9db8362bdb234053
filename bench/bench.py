"""What every job is given: the programs, the corpus, the table, and checks of results."""
import filecmp
import json
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from measure import Command, Cost, Table, alternate, output_of

PEER = "llvm-profdata-22"

# Scratch files, in the current directory.
OUR_MPD, OUR_LLVM, PEER_LLVM = Path("our.mpd"), Path("our.memprofdata"), Path("peer.memprofdata")


def require(holds: bool, claim: str) -> None:
    if not holds:
        sys.exit(f"check failed: {claim}")


def peer_merge(*arguments: str | Path) -> Command:
    return [PEER, "merge", "--memprof-version=4", *arguments, "-o", PEER_LLVM]


@dataclass
class Bench:
    build: Path
    corpus: Path
    repeats: int | None
    table: Table

    def costs(self, usual_repeats: int, *commands: Command) -> list[Cost]:
        return alternate(self.repeats or usual_repeats, *commands)

    def mpdata(self, *arguments: str | Path) -> Command:
        return [self.build / "mpdata", *arguments]

    def merge(self, output: Path, *arguments: str | Path) -> Command:
        return self.mpdata("merge", *arguments, "-o", output)

    def reading(self, *words: str | Path) -> Command:
        """The floor of a job: it reads the files among these words once, and does nothing else."""
        return [self.build / "bench_read", *(word for word in words if Path(word).is_file())]

    def report(self, *arguments: str | Path) -> Any:
        return json.loads(output_of(self.mpdata(*arguments, "--format", "json")))

    def summary(self, profile: Path, field: str) -> int:
        return int(self.report("show", "--summary", profile)["summary"][field])

    def raw(self, name: str, runs: str = "run*", copies: int = 1) -> Command:
        directory = self.corpus / name
        return [*sorted(directory.glob(f"{runs}.memprofraw")) * copies,
                "--profiled-binary", directory / "prog"]

    def require_same_data(self, *profiles: Path) -> None:
        """Output is canonical, so the same data is rewritten to the same bytes."""
        copies = [Path(f"{profile}.memprofdata") for profile in profiles]
        for profile, copy in zip(profiles, copies):
            output_of(self.merge(copy, profile))
            require(filecmp.cmp(copies[0], copy, shallow=False),
                    f"{profile} holds the same data as {profiles[0]}")

    def require_same_contexts(self, peer: Path, *ours: Path) -> None:
        """For several inputs, where the peer loses the call sites of all but the first."""
        self.require_same_data(*ours)
        diff = self.report("diff", peer, ours[0])
        for side in diff["old"], diff["new"]:
            del side["held_bytes"], side["certainty"]  # LLVM's format has no held bytes
        require(diff["old"] == diff["new"] and diff["unchanged_count"] == diff["old"]["contexts"],
                f"{ours[0]} holds the same contexts as {peer}")
