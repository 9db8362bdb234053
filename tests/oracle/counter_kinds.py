"""Each kind of PGO and coverage instrumentation, and a comparison with LLVM's own tools for it.
The tests run it on a small program, and bench/run on real ones."""
import itertools
import os
import re
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

Words = Sequence[str | Path]
COVERAGE = "-fprofile-instr-generate -fcoverage-mapping"
IR = "-fprofile-generate"


@dataclass
class Kind:
    flags: str
    since: int = 14
    to_use: str = "-fprofile-use={}"  # empty if clang cannot
    name_prefix: str = ""  # in LLVM_PROFILE_FILE


FRONT_END = "-fprofile-instr-use={}"
KINDS = {
    "coverage": Kind(COVERAGE, to_use=FRONT_END),
    "mcdc": Kind(f"{COVERAGE} -fcoverage-mcdc", 18, FRONT_END),
    "single-byte": Kind(f"{COVERAGE} -mllvm -enable-single-byte-coverage", 19, FRONT_END),
    "continuous": Kind(f"{COVERAGE} -mllvm -runtime-counter-relocation", 14, FRONT_END, "%c"),
    "ir": Kind(IR),
    "entry-first": Kind(f"{IR} -mllvm -pgo-instrument-entry -mllvm -enable-name-compression=0"),
    "entry-only": Kind(f"{IR} -mllvm -pgo-function-entry-coverage", to_use=""),
    "block-coverage": Kind(f"{IR} -mllvm -pgo-block-coverage", 17),
    "vtables": Kind(f"{IR} -mllvm -enable-vtable-value-profiling", 19,
                    "-fprofile-use={} -mllvm -enable-vtable-profile-use"),
    "temporal": Kind(f"{IR} -mllvm -pgo-temporal-instrumentation", 17),
    "context-sensitive": Kind("-O1 -fcs-profile-generate", to_use="-O1 -fprofile-use={}"),
}


def output(*command: str | Path, profile: str = "") -> bytes:
    done = subprocess.run(command, capture_output=True, check=False, stdin=subprocess.DEVNULL,
                          env={**os.environ, "LLVM_PROFILE_FILE": profile})
    assert done.returncode == 0, f"{command}: {done.stderr[-2000:]!r}"
    return done.stdout


def require_same(what: str, ours: bytes, theirs: bytes) -> None:
    ours, theirs = with_sorted_traces(ours), with_sorted_traces(theirs)
    for number, (our, their) in enumerate(zip(ours.splitlines(), theirs.splitlines()), 1):
        assert our == their, f"{what}, line {number}: {our!r} is not {their!r}"
    assert ours and ours == theirs, f"{what} differs in length"


def without_unknown_targets(text: bytes) -> bytes:
    """Leaves their total, of a text dump, and the total of each site, of IR."""
    line = re.compile(rb"\*\* External Symbol \*\*:(\d+)\n")
    total = sum(map(int, line.findall(text)))
    return re.sub(rb", i64 0, i64 \d+", b"", line.sub(b"", text)) + b"%d" % total


def with_sorted_traces(text: bytes) -> bytes:
    trace = re.compile(rb"# Weight:\n.*\n.*\n")
    return b"".join(sorted(trace.findall(text))) + trace.sub(b"", text)


def compare(mpdata: Path, clang: int, kind: Kind, sources: Words, options: Words,
            runs: Sequence[Words]) -> None:
    """Works in the current directory. The first source is also compiled with each profile."""
    compiler = [f"clang{'' if Path(sources[0]).suffix == '.c' else '++'}-{clang}", "-w", *options]
    peer = f"llvm-profdata-{clang}"
    output(*compiler, *kind.flags.split(), *sources, "-Wl,--build-id", "-lm", "-o", "prog")
    raws = [f"{number}.profraw" for number in range(len(runs))]
    for raw, arguments in zip(raws, runs):
        Path(raw).unlink(missing_ok=True)
        output("./prog", *arguments, profile=kind.name_prefix + raw)
    names = ["--keep-vtable-symbols"] * ("vtable" in kind.flags)
    output(peer, "merge", *raws, *names, "-o", "theirs")
    output(mpdata, "merge", *raws, *names, "-o", "ours")
    output(mpdata, "merge", *raws, *names, f"--for-clang={clang}", "-o", "ours-named")

    depends_on_order = len({with_sorted_traces(output(peer, "merge", "--text", "-j", "1", *order))
                            for order in itertools.permutations(raws)}) > 1

    def on_both(*command: str | Path, ours: str = "ours") -> None:
        texts = [output(*(str(word).format(file) for word in command))
                 for file in (ours, "theirs")]
        require_same(f"{command[:3]}",
                     *(map(without_unknown_targets, texts) if depends_on_order else texts))

    on_both(peer, "merge", "--text", *names, "{}")
    on_both(peer, "show", "--binary-ids", "--detailed-summary", "{}", ours="ours-named")
    if kind.to_use:
        on_both(*compiler, *kind.to_use.split(), "-S", "-emit-llvm", sources[0], "-o", "-",
                ours="ours-named" if kind.to_use == FRONT_END and clang >= 22 else "ours")
    if "coverage-mapping" in kind.flags:
        on_both(f"llvm-cov-{clang}", "report", "prog", "-instr-profile={}",
                *["--show-mcdc-summary"] * ("mcdc" in kind.flags))
    newest = "llvm-profdata-22"
    require_same("our text", output(mpdata, "merge", "--text", *names, "theirs"),
                 output(newest, "merge", "--text", *names, "theirs"))
    for view in "", "--all-functions --counts", "--topn=7 --detailed-summary --function=a --showcs":
        showing = ["show", *view.split(), "theirs"]
        require_same(f"show {view}", output(mpdata, *showing), output(newest, *showing))
