"""mpdata record on programs that are built with `mpdata flags instrument --record`."""
import functools
import shlex
import signal
from pathlib import Path

import pytest
import yaml
from record_support import SOURCES, context_of, contexts, recorded, recording
from support import CORPUS, Profiled, mpdata, mpdata_json, run


@functools.cache
def flags(*options):
    return shlex.split(mpdata("flags", "instrument", "--record", *options).stdout)


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    directory = tmp_path_factory.mktemp("accesses")

    @functools.cache
    def build(*options, clang=22):
        path = directory / f"program{len(list(directory.iterdir()))}"
        ours = [option for option in options if option.startswith("--")]
        run(f"clang-{clang}", "-O1", "-fno-builtin", *flags(f"--for-clang={clang}", *ours),
            SOURCES / "accesses.c", *(option for option in options if option not in ours),
            "-o", path)
        return path

    return build


def counters(profile="out.mpd"):
    """LLVM's counters for each function that allocates, as a list with one set for each stack."""
    text = mpdata("show", "--memory", "--names", profile).stdout
    *_, document = yaml.load_all(text, yaml.CSafeLoader)
    return {record["GUID"]: [site["MemInfoBlock"] for site in record["AllocSites"]]
            for record in document["HeapProfileRecords"] if "AllocSites" in record}


def accesses(profile="out.mpd"):
    return {name: sum(site["TotalAccessCount"] for site in sites)
            for name, sites in counters(profile).items()}


EXPECTED = {"freed": 60, "live": 56, "neighbour": 0, "grown": 60, "huge": 9, "inherited": 40,
            "for_memset": 100, "for_strlen": 200, "for_memcmp": 10, "for_read": 100,
            "for_write": 10, "for_printf": 20}


def check_accesses(profile="out.mpd"):
    found = accesses(profile)
    assert {name: found[name] for name in EXPECTED} == EXPECTED


@pytest.mark.parametrize("options", [
    (), ("-ljemalloc",), ("--fields",), ("-mllvm", "-memprof-use-callbacks")], ids=" ".join)
def test_every_access_counts_for_its_block(program, options):
    recorded(program(*options))
    check_accesses()
    [grown] = counters()["grown"]
    assert (grown["AllocCount"], grown["TotalSize"]) == (1, 400000)
    assert grown["AccessHistogramSize"] == (50000 if "--fields" in options else 0)


@pytest.mark.parametrize("clang, options", [(16, []), (19, []), (19, ["--fields"])], ids=str)
def test_older_releases_of_clang(program, clang, options):
    recorded(program(*options, clang=clang))
    check_accesses()


def test_live_blocks_have_their_counts_after_a_kill(program):
    recorded(program(), "kill", status=-signal.SIGKILL)
    check_accesses()


def test_a_block_has_its_counts_after_a_kill_inside_realloc(program):
    Path("fatal.c").write_text("int realloc(void) { return raise(9); }")
    run("gcc", "-w", "-fno-builtin", "-include", "signal.h", "-shared", "fatal.c", "-o", "fatal.so")
    recorded("env", "LD_PRELOAD=./fatal.so", program(), status=-signal.SIGKILL)
    assert accesses()["grown"] == 10


def test_a_snapshot_has_the_counts_and_leaves_them_as_they_are(program):
    with recording(program("--fields"), "wait") as process:
        process.stdout.readline()
        process.send_signal(signal.SIGUSR1)
        assert "out.1.mpd" in process.stderr.readline()
        process.terminate()
        assert process.wait() == -signal.SIGTERM
    check_accesses("out.1.mpd")
    check_accesses()


@pytest.mark.unsanitized
def test_fields_equal_those_from_llvms_runtime():
    Path("main.cpp").write_text("""struct item { volatile long a, b, c, d; };
        item *volatile last;
        int main() {
            for (int i = 0; i < 10; i++) {
                item *made = last = new item;
                for (int j = 0; j < 300; j++)
                    made->d = j;
                made->b = made->d;
                if (i % 2)
                    delete made;
            }
        }""")
    usual = shlex.split(mpdata("flags", "instrument", "--fields").stdout)
    peer = Profiled(Path.cwd(), *usual, source="main.cpp", debug=[])
    run("clang++-22", "-O2", *flags("--fields"), "main.cpp", "-o", "ours")
    recorded("./ours")
    # The first line has the total, in which only ours has what libstdc++ allocates at its start.
    # The key at the end describes the runtime.
    ours, theirs = (mpdata("fields", *inputs).stdout.split("\n\n")[1]
                    for inputs in (["out.mpd"], peer.input))
    assert ours == theirs and "2,550" in ours


def test_counts_that_cannot_be_shared_are_unknown_and_not_zero(program):
    recorded("sh", "-c", f"ulimit -f 100000; exec {program()}")
    assert context_of("live")["live_bytes"] == 128 and context_of("live")["density"] is None


def test_a_script_around_the_program_is_left_out(program):
    assert "leaves out others such as sh" in recorded("sh", "-c", f"{program()}; true").stderr
    check_accesses()


def test_the_program_also_runs_without_record(program):
    assert run(program()).stderr == "" and not list(Path().iterdir())
    assert "ulimit -v" in run("sh", "-c", f"ulimit -v 1000000; {program()}", status=127).stderr


def test_record_is_only_for_instrument():
    assert "only for the step instrument" in mpdata("flags", "link", "--record", status=2).stderr


@pytest.mark.unsanitized
def test_contexts_and_hints_equal_those_of_llvms_runtime():
    usual = shlex.split(mpdata("flags", "instrument").stdout)
    peer = Profiled(Path.cwd(), *usual, debug=[])
    run("clang++-22", "-O2", *flags(), CORPUS / "small.cpp", "-o", "ours")
    recorded("./ours")
    results = []
    for inputs in peer.input, ["out.mpd"]:
        mpdata("merge", *inputs, "-o", "x.memprofdata")
        run("clang++-22", "-O2", "-gmlt", "-fdebug-info-for-profiling", "-S", "-emit-llvm",
            "-fmemory-profile-use=x.memprofdata", CORPUS / "small.cpp", "-o", "x.ll")
        results.append(({row["context_id"]: (row["allocations"], row["bytes"], row["class"])
                         for row in contexts("x.memprofdata")},
                        [line for line in Path("x.ll").read_text().splitlines()
                         if "cold" in line and "ProfileSummary" not in line]))
    (theirs, their_hints), (ours, our_hints) = results
    # LLVM's runtime cannot unwind through the C library, which allocates the buffer of stdout.
    assert theirs.items() <= ours.items() and len(ours) == len(theirs) + 1
    assert their_hints == our_hints and any('"cold"' in line for line in our_hints)
    assert mpdata_json("show", "out.mpd")["summary"]["cold_bytes"] > 0
