"""Sets of the corpus that come from Debian's packages. mpdata was not tuned on them.

Each function makes `prog` and `run.memprofraw` in the current directory."""
import contextlib
import re
import shutil
from collections.abc import Callable
from pathlib import Path

import hints
from bench import Bench, require
from debian_sources import source_of
from measure import Command, output_of

JAVA_PROGRAM = """\
import java.util.stream.*;

public class Words {
  public static void main(String[] arguments) {
    System.out.println(IntStream.range(0, 100000).mapToObj(Integer::toBinaryString)
        .collect(Collectors.groupingBy(String::length, Collectors.counting())));
  }
}
"""


def record(command: Command, *variables: str) -> None:
    """Keeps the largest raw profile, as each child process writes one too."""
    output_of(["env", f"MEMPROF_OPTIONS=log_path={Path.cwd()}/work/raw", *variables, *command])
    max(Path("work").glob("raw.*"), key=lambda raw: raw.stat().st_size).rename("run.memprofraw")


def jvm(_: Bench) -> None:
    """HotSpot, OpenJDK's virtual machine, as Debian built it with g++. It keeps frame pointers, so
    LLVM's runtime records its true stacks when preloaded. The machine compiles and runs a small
    Java program. `prog` is the debug file of libjvm.so, whose sections are compressed."""
    java = re.search(r"openjdk-\d+", output_of(["apt-cache", "depends", "default-jre-headless"]))
    assert java
    root = Path("work").resolve()
    with contextlib.chdir(root):
        output_of(["apt-get", "download", f"{java[0]}-jre-headless", f"{java[0]}-dbg"])
    for package in root.glob("*.deb"):
        output_of(["dpkg-deb", "--extract", package, root])
    for link in list(root.rglob("*")):  # nothing is installed, so links to /etc must lead here
        if link.is_symlink() and (target := link.readlink()).is_absolute():
            link.unlink()
            link.symlink_to(root / target.relative_to("/"))
    library = next(root.glob("usr/lib/jvm/java-*/lib/server/libjvm.so")).resolve()
    (root / "Words.java").write_text(JAVA_PROGRAM)
    runtime = output_of(["clang-22", "-print-file-name=libclang_rt.memprof-x86_64.so"]).strip()
    record([library.parents[2] / "bin" / "java", "-XX:+PreserveFramePointer", "-XX:-UsePerfData",
            root / "Words.java"], f"LD_PRELOAD={runtime}")
    build_id = output_of(["readelf", "--notes", library]).split("Build ID: ")[1].split()[0]
    (root / "usr/lib/debug/.build-id" / build_id[:2] / f"{build_id[2:]}.debug").rename("prog")


def jvm_unpacked(bench: Bench) -> None:
    """The same with uncompressed sections, as a linker leaves them."""
    packed = make(bench, "jvm", jvm)
    output_of(["objcopy", "--decompress-debug-sections", packed / "prog", "prog"])
    shutil.copy(packed / "run.memprofraw", ".")
    require(Path("prog").stat().st_size > 100_000_000, "HotSpot has over 100 MB of debug info")


def ninja_tests(bench: Bench) -> None:
    """The unit tests of the Ninja build tool, built by clang at -O2 with full debug info.
    Those that start and signal other processes are left out."""
    source = source_of("ninja-build", bench.corpus / "sources")
    program = hints.Program(source, "ninja_test", [], [])
    flags = output_of(bench.mpdata("flags", "instrument")).strip()
    with contextlib.chdir("work"):
        built = hints.build(program, "build", f"{flags} -g", flags)
    built.rename("prog")
    record(["./prog", "--gtest_filter=-SubprocessTest.*"])


def make(bench: Bench, name: str, fill: Callable[[Bench], None]) -> Path:
    """A set is made beside its final place and renamed, so a directory that exists is complete."""
    directory, partial = bench.corpus / name, bench.corpus / f"{name}.partial"
    if not directory.exists():
        shutil.rmtree(partial, ignore_errors=True)
        (partial / "work").mkdir(parents=True)
        with contextlib.chdir(partial):
            fill(bench)
        shutil.rmtree(partial / "work")
        partial.rename(directory)
    return directory
