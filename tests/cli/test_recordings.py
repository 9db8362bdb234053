"""Reading the recorder's dumps. They are made by hand here, so that every value is known."""
import itertools
import re
import shutil
from pathlib import Path

import pytest
from dumps import ACCESSES, HEADER_SIZE, HISTOGRAMS, NEW, SETTLED, Dump, build_id_of
from model import from_yaml, guid
from spec_reader import File
from support import PROFDATA, ROOT, merged, mpdata, mpdata_json, run

SOURCE = """\
int first(int n) { return n + 1; }
int second(int n) { return n + 2; }
int third(int n) { return n + 3; }
int _Znwm(int n) { return n + 4; }
int __libc_start_main(int n) { return n + 5; }
"""


class Library:
    """A shared library whose functions stand in for those of a recorded program."""

    def __init__(self, path, *flags):
        self.path = path
        source = path.with_suffix(".c")
        source.write_text(SOURCE)
        run("cc", "-shared", "-fPIC", "-Wl,--build-id", *flags, source, "-o", path)
        self.build_id = build_id_of(path)
        self.addresses = {name: int(address, 16) for address, _, name in map(
            str.split, run("nm", "-D", "--defined-only", path).stdout.splitlines())}

    def frames(self, dump, path=None):
        module = dump.module(path or self.path, self.build_id)
        return {name: dump.frame(module, address + 1) for name, address in self.addresses.items()}


@pytest.fixture(scope="module")
def compiled(tmp_path_factory):
    return Library(tmp_path_factory.mktemp("compiled") / "libcompiled.so", "-g")


@pytest.fixture(scope="module")
def bare(tmp_path_factory):
    return Library(tmp_path_factory.mktemp("bare") / "libbare.so", "-s")


def saved(dump, name="dump"):
    Path(name).write_bytes(bytes(dump))
    return name


def contexts(path):
    """Each context, by the names of its frames."""
    return {tuple(frame["name"] for frame in context["frames"]): context
            for record in mpdata_json("show", "--memory", path)["records"]
            for context in record["contexts"]}


def figures(shown):
    return [shown[f"{name}_bytes"] for name in ("peak", "live", "held")]


def test_figures_and_counters_follow_the_spec(compiled):
    dump = Dump(ACCESSES | HISTOGRAMS | SETTLED)
    at = compiled.frames(dump)
    dump.context([at["first"], at["third"]], 1000, live=100, peak=700, held=50, density=9000,
                 histogram=(dump.histogram(4, 5, 6, 7), 3))
    for _ in "two threads":
        dump.context([at["second"], at["third"]], 30, live=30, held=20)
    dump.row(99, b"of a later release")
    for path in saved(dump), saved(merged("dump"), "dump.mpd"):
        found = contexts(path)
        warm, cold = found["first", "third"], found["second", "third"]
        assert (figures(warm), warm["class"]) == ([700, 100, 50], "warm")
        assert warm["histogram"] == [4, 5, 6]
        assert (figures(cold), cold["class"]) == ([330, 330, 220], "cold")
        assert cold["counters"]["TotalLifetime"] == 11 * 300000 and cold["allocator"] == "malloc"
        shown = mpdata_json("show", path)
        assert figures(shown["summary"]) == [1030, 430, 270]
        assert shown["summary"]["cold_held_bytes"] == 220
        assert set(shown["certainty"].values()) == {"measured"}
        assert shown["build_ids"] == [compiled.build_id]
        assert re.search(r"held on average +270 B +81.5% of it cold", mpdata("show", path).stdout)
    assert mpdata_json("show", "dump.mpd", "--ave-lifetime-cold-threshold=301")[
        "summary"]["cold_held_bytes"] == 0


def test_frames_without_debug_info_have_a_symbol_or_an_offset(bare):
    dump = Dump()
    at = bare.frames(dump)
    unnamed = dump.frame(dump.module(bare.path, bare.build_id), 0x10)
    dump.context([at["first"], unnamed, dump.frame(0, 0x7000)], 10, live=10)
    dump.context([], 5, live=5)
    dump.context([at["_Znwm"], at["second"]], 1, live=1)
    found = contexts(saved(dump))
    assert set(found) == {("first", "libbare.so+0x10", "[generated code]"), ("[no stack]",),
                          ("second",)}
    assert found["second",]["allocator"] == "_Znwm"
    assert "first" in mpdata("top", "dump").stdout
    assert "10 bytes in 1 allocation" in mpdata("show", "dump", "--function", "first").stdout


def test_the_frames_that_start_a_process_or_a_thread_are_left_out(bare):
    shutil.copy(bare.path, "libc.so.6")
    dump = Dump()
    own, libc = bare.frames(dump), bare.frames(dump, Path("libc.so.6").resolve())
    startup = [libc["third"], libc["__libc_start_main"], own["third"]]
    dump.context([libc["first"], own["first"], *startup], 1)
    dump.context([own["second"], libc["third"]], 1)
    dump.context([own["third"], libc["third"]], 1, is_cut=True)
    dump.context(startup, 1)
    assert set(contexts(saved(merged(saved(dump)), "a.mpd"))) == {
        ("first", "first"), ("second",), ("third", "third"),
        ("third", "__libc_start_main", "third")}
    mpdata("verify", "a.mpd")


def test_a_module_that_changed_or_vanished_gives_offsets_until_it_is_found(compiled, bare):
    shutil.copy(bare.path, "changed.so")
    for name, cause in ("changed.so", "has changed"), ("gone.so", "cannot be read"):
        dump = Dump()
        dump.context([compiled.frames(dump, Path(name).resolve())["first"]], 10)
        assert cause in mpdata("merge", "-q", saved(dump), "-o", "a.mpd").stderr
        assert list(contexts("a.mpd")) == [(f"{name}+{compiled.addresses['first'] + 1:#x}",)]
        for option in ("--binary-dir", compiled.path.parent), ("--profiled-binary", compiled.path):
            assert not mpdata("merge", "-q", "dump", *option, "-o", "a.mpd").stderr
            assert list(contexts("a.mpd")) == [("first",)]


def test_debug_info_is_found_in_a_separate_file_and_may_be_damaged(compiled):
    run("objcopy", "--only-keep-debug", compiled.path, "lib.debug")
    run("objcopy", "--strip-all", "--add-gnu-debuglink=lib.debug", compiled.path, "lib.so")
    dump = Dump()
    dump.context([compiled.frames(dump, Path("lib.so").resolve())["second"]], 10)
    assert "libcompiled.c:2" in mpdata("top", saved(dump)).stdout
    Path("junk").write_bytes(b"\xff" * 64)
    run("objcopy", "--update-section", ".debug_info=junk", compiled.path, "lib.so")
    assert "symbol table" in mpdata("merge", "-q", "dump", "-o", "a.mpd").stderr
    assert list(contexts("a.mpd")) == [("second",)]


def test_the_compiler_gets_no_frame_without_debug_info(compiled, bare):
    def dump_with(has_bare_frames):
        dump = Dump(ACCESSES | SETTLED)
        own, other = compiled.frames(dump), bare.frames(dump)
        for stack in ([own["first"], other["first"], own["third"]],
                      [own["first"], other["second"], own["third"], other["third"]],
                      [other["first"], own["second"]], [other["second"]]):
            kept = [frame for frame in stack if has_bare_frames or frame in own.values()]
            if kept:
                dump.context(kept, 10, allocator=NEW)
        return saved(merged(saved(dump)), f"{has_bare_frames}.mpd")

    assert len(contexts(dump_with(True))) == 4
    for options in ["--format=llvm"], ["--text"], ["--format=llvm", "--memprof-version=2"]:
        assert len({mpdata("merge", dump_with(choice), *options, "-o", "-", text=False).stdout
                    for choice in (True, False)}) == 1
    mpdata("merge", "True.mpd", "--tune", "-o", "tuned.memprofdata")
    records = from_yaml(run(PROFDATA, "show", "--memory", "tuned.memprofdata").stdout)
    assert set(records) == set(map(guid, ("first", "second", "third")))
    assert [counters["TotalSize"] for counters in records[guid("first")][0].values()] == [20]


def test_a_large_loss_for_the_compiler_is_reported(compiled, bare):
    for size, is_reported in (1000, False), (3 * 2**20, True):
        dump = Dump(ACCESSES | SETTLED)
        dump.context([compiled.frames(dump)["first"]], 2**20)
        dump.context([bare.frames(dump)["first"]], size)
        said = mpdata("merge", "-q", saved(dump), "-o", "a.memprofdata").stderr
        assert "75% of the bytes have no frame with debug info" in said if is_reported else not said


def test_without_access_counts_nothing_is_cold_and_the_compiler_gets_nothing(compiled):
    counted, uncounted = Dump(ACCESSES | SETTLED), Dump()
    for dump in counted, uncounted:
        dump.context([compiled.frames(dump)["first"]], 10, live=10, held=10)
    assert contexts(saved(counted, "counted"))["first",]["class"] == "cold"
    for inputs, certainty in ([saved(uncounted)], "unknown"), (["dump", "counted"], "partial"):
        said = mpdata("merge", *inputs, "-o", "a.mpd").stderr
        assert "0 cold" not in said and "saturated" not in said
        shown = mpdata_json("show", "a.mpd")
        assert shown["certainty"]["accesses"] == certainty
        for key in "cold_bytes", "warm_bytes", "cold_held_bytes":
            assert shown["summary"][key] is None
        context = contexts("a.mpd")["first",]
        assert context["class"] is None and not re.search("Access", str(context["counters"]))
        assert "unknown which data is cold" in mpdata("show", "a.mpd").stdout
        assert "per second" not in mpdata("show", "a.mpd", "--function", "first").stdout
        for command in (["merge", "-o", "a.memprofdata"], ["merge", "--text"], ["show", "--memory"],
                        ["match", ROOT / "tests/fuzz/calls.yaml"], ["audit", "--forecast"],
                        ["merge", "--tune", "-o", "a.memprofdata"],
                        ["merge", "--thresholds", "auto", "-o", "b.mpd"]):
            assert "access counts" in mpdata(command[0], "a.mpd", *command[1:], status=1).stderr


def test_the_live_blocks_of_an_unsettled_dump_have_no_access_counts(compiled):
    dump = Dump(ACCESSES)
    dump.context([compiled.frames(dump)["first"]], 10, live=10)
    assert mpdata_json("show", saved(dump))["certainty"]["accesses"] == "unknown"


def test_lost_allocations_are_reported_and_kept(compiled):
    dump = Dump(lost=(3, 4000))
    dump.context([compiled.frames(dump)["first"]], 10)
    assert "3 allocations of 4000 bytes" in mpdata("merge", "-q", saved(dump), "-o", "a.mpd").stderr
    assert mpdata_json("show", "a.mpd")["unattributed_bytes"] == 4000


def test_a_dump_may_be_cut_at_any_byte(bare):
    dump = Dump(ACCESSES | SETTLED)
    frame = dump.frame(dump.module(bare.path, bare.build_id), bare.addresses["first"])
    dump.context([frame], 1, live=1)
    whole_context = len(bytes(dump))
    dump.context([frame, frame], 1000, live=1000, histogram=(dump.histogram(1, 2), 2))
    data = bytes(dump)
    sizes = [8, 100, *range(HEADER_SIZE - 1, len(data))]
    Path("cuts").mkdir()
    for size in sizes:
        saved(data[:size], f"cuts/{size}")
    said = mpdata("merge", "cuts", "--failure-mode=all", "-o", "a.mpd").stderr
    assert said.count("ends too early") == 3 and said.count("cut short") == len(sizes) - 3
    shown = mpdata_json("show", "a.mpd")
    assert shown["summary"]["total_bytes"] == len(data) - whole_context
    assert shown["certainty"]["peak_bytes"] == "partial" and shown["summary"]["peak_bytes"] is None


@pytest.mark.parametrize("damage, message", [
    (lambda dump: dump.frame(12345, 0), "refers to no module"),
    (lambda dump: dump.context([dump.module("x")], 1), "refers to no frame"),
    (lambda dump: dump.context([dump.frame(0, 0)] * 129, 1), "depth"),
    (lambda dump: dump.context([], 1, held=float("nan")), "bytes over time"),
    (lambda dump: dump.row(1, b"x" * 72), "build id or path"),
    (lambda dump: dump.rows.extend(bytes(8)), "its size is impossible"),
    (lambda dump: setattr(dump, "shift", 64), "series")])
def test_a_damaged_dump_is_refused_with_its_position(damage, message):
    dump = Dump()
    damage(dump)
    assert re.search(rf"dump: byte \d+.*{message}", mpdata("show", saved(dump), status=1).stderr)


def test_runs_of_any_length_add_up_in_any_order_and_grouping():
    def run_of(name, seconds, series, shift):
        dump = Dump(seconds=seconds, series=series, shift=shift)
        dump.context([], 100, live=series[-1], peak=max(series))
        return saved(dump, name)

    runs = [run_of("short", 0.1, [5, 90, 7], 13), run_of("middle", 3, [1, 2, 60, 3], 19),
            run_of("long", 4000, [10, 20, 30], 28)]
    assert File(merged("short")).series == (1, [5] * 8 + [90] * 9 + [7] * 84)
    whole = merged(*runs)
    for a, b, c in itertools.permutations(runs):
        assert merged(saved(merged(a, b), "part.mpd"), c) == whole
    step, points = File(whole).series
    assert (step, points[0], points[1], points[-1], len(points)) == (16384, 160, 10, 30, 245)
    assert merged("--weighted-input=2,middle") == merged("middle", "middle")
