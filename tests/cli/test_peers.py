"""Agreement with llvm-profdata and clang, in both directions."""
import re
from pathlib import Path

import pytest
from model import from_yaml, only_counters, our_yaml, peer_yaml, six_figures
from support import (CORPUS, DEBUG_FLAGS, EXAMPLE, FRAME_FLAGS, PROFDATA, ROOT, Profiled, merged,
                     mpdata, mpdata_json, record, run, summary)

EVERYTHING = ROOT / "tests" / "data" / "everything.yaml"
SMALL = CORPUS / "small.cpp"


def test_raw_gives_the_peers_records_and_all_its_counters(small):
    expected = peer_yaml(*small.input, "--memprof-full-schema", "--memprof-version=4")
    assert len(from_yaml(expected)) > 20
    assert from_yaml(our_yaml(small.mpd)) == from_yaml(expected)
    assert six_figures(mpdata("show", "--summary", small.mpd).stdout) == six_figures(expected)


@pytest.mark.parametrize("flags", [[], ["-mllvm", "-memprof-histogram"]])
def test_the_listing_of_a_raw_file_is_the_peers(flags, tmp_path):
    built = Profiled(tmp_path, *flags)
    theirs = run(PROFDATA, "show", "--memory", *built.input).stdout
    assert ("AccessHistogramValues" in theirs) == bool(flags)
    without_pointers = re.sub(r"AccessHistogram: \d+", "AccessHistogram: 0", theirs)
    assert mpdata("show", "--memory", *built.input).stdout == without_pointers


@pytest.mark.parametrize("version", [2, 3, 4])
@pytest.mark.parametrize("source", ["raw", "yaml"])
def test_the_peer_prints_our_file_as_we_do(small, source, version):
    mpdata("merge", small.mpd if source == "raw" else EVERYTHING, "-o", "ours.memprofdata",
           f"--memprof-version={version}")
    theirs = run(PROFDATA, "show", "--memory", "ours.memprofdata").stdout
    ours = mpdata("show", "--memory", "ours.memprofdata").stdout
    assert ours.split("---\n")[2] == theirs.split("---\n")[2]
    assert version < 4 or ours == theirs


@pytest.mark.parametrize("peer, version",
                         [(19, 0), (19, 1), (19, 2), (19, 3), (22, 2), (22, 3), (22, 4)])
def test_every_indexed_version_is_read(small, peer, version):
    if peer == 19:
        small = Profiled(Path.cwd(), clang=19)
    run(f"llvm-profdata-{peer}", "merge", *small.input, f"--memprof-version={version}", "-o", "in")
    assert mpdata_json("show", "in")["format_version"] == version
    assert only_counters(from_yaml(our_yaml("in"))) == only_counters(
        from_yaml(our_yaml(*small.input)))


def test_our_file_is_no_larger_than_the_peers(small):
    peer_yaml(*small.input, "--memprof-version=4")
    mpdata("merge", small.mpd, "-o", "ours.memprofdata")
    assert Path("ours.memprofdata").stat().st_size <= Path("peer.memprofdata").stat().st_size


@pytest.mark.parametrize("clang, raw_version", [(16, 2), (19, 4), (22, 5)])
def test_each_clang_hints_from_a_file_written_for_it(clang, raw_version, tmp_path):
    built = Profiled(tmp_path, "-no-pie", "-fuse-ld=lld-22", "-Wl,--no-rosegment", clang=clang)
    assert mpdata_json("show", *built.input)["format_version"] == raw_version
    run(f"llvm-profdata-{clang}", "merge", *built.input, "-o", "theirs")
    assert only_counters(from_yaml(our_yaml("theirs"))) == only_counters(
        from_yaml(our_yaml(*built.input)))

    mpdata("merge", *built.input, "--for-clang", clang, "-o", "ours")
    flag = "-fprofile-use" if clang == 16 else "-fmemory-profile-use"
    ours, theirs = (run(f"clang++-{clang}", *FRAME_FLAGS, *DEBUG_FLAGS, f"{flag}={name}", "-w",
                        "-S", "-emit-llvm", "-o-", SMALL).stdout for name in ("ours", "theirs"))
    assert '"memprof"="cold"' in ours and '!"cold"' in ours
    assert ours.count('"cold"') == theirs.count('"cold"')


def test_version_2_of_a_position_independent_program(tmp_path):
    built = Profiled(tmp_path, "-fPIE", "-pie", clang=16)
    assert summary(*built.input)["cold_bytes"] == 1376256


def test_version_3_is_version_4_without_histogram_fields(small):
    raw = small.raw.read_bytes()
    number = lambda at: int.from_bytes(raw[at:at + 8], "little")  # noqa: E731
    pack = lambda *values: b"".join(v.to_bytes(8, "little") for v in values)  # noqa: E731
    segments, blocks, stacks = number(24), number(32), number(40)
    short = pack(number(blocks)) + b"".join(
        raw[blocks + 8 + 152 * i:][:140] for i in range(number(blocks)))
    short += bytes(-len(short) % 8)
    body = raw[segments:blocks] + short + raw[stacks:]
    Path("v3").write_bytes(
        raw[:8] + pack(3, 48 + len(body), segments, blocks, blocks + len(short)) + body)
    arguments = ["v3", "--profiled-binary", small.prog]
    assert only_counters(from_yaml(our_yaml(*arguments))) == from_yaml(peer_yaml(*arguments))


def test_round_trip_through_clang(small):
    mpdata("merge", small.mpd, "-o", "small.memprofdata")
    run("clang++-22", *FRAME_FLAGS, *DEBUG_FLAGS, "-flto=thin",
        "-fmemory-profile-use=small.memprofdata", "-c", SMALL)
    run("clang++-22", "-O2", "-c", CORPUS / "hot-cold-new.cpp")
    run("clang++-22", "-O2", "-flto=thin", "-fuse-ld=lld-22", "small.o", "hot-cold-new.o",
        "-Wl,-mllvm,-enable-memprof-context-disambiguation", "-Wl,-mllvm,-optimize-hot-cold-new",
        "-Wl,-mllvm,-supports-hot-cold-new", "-o", "optimised")
    assert "hint 1: 1376256 bytes" in run("./optimised").stdout.splitlines()


@pytest.mark.parametrize("option", [
    "--memprof-use-hot-hints", "-memprof-ave-lifetime-cold-threshold=0",
    "--memprof-lifetime-access-density-cold-threshold=5"])
def test_thresholds_work_as_the_peers(small, option):
    expected = six_figures(peer_yaml(*small.input, "--memprof-version=4", option))
    mpdata("merge", small.mpd, option, "-o", "out.mpd")
    for arguments in ["out.mpd"], ["peer.memprofdata"], [small.mpd, option]:
        assert six_figures(mpdata("show", "--summary", *arguments).stdout) == expected


def test_an_llvm_summary_with_further_fields():
    mpdata("merge", EXAMPLE, "-o", "plain.memprofdata")
    data = bytearray(Path("plain.memprofdata").read_bytes())
    start = int.from_bytes(data[40:48], "little") + 40
    # Two more fields take the room of two of the schema's, which a file without records can spare.
    mpdata("merge", "-", "-o", "empty.memprofdata", input="{}")
    empty = bytearray(Path("empty.memprofdata").read_bytes())
    empty[start:start + 4] = (8).to_bytes(4, "little")
    empty[start + 4:start + 52] = data[start + 4:start + 52]
    empty[start + 52:start + 92] = b"".join(n.to_bytes(8, "little") for n in (77, 88, 2, 1, 5))
    Path("more").write_bytes(empty)
    assert six_figures(mpdata("show", "--summary", "more").stdout) == six_figures(
        run(PROFDATA, "show", "--memory", "more").stdout)
    assert summary("more")["max_cold_bytes"] == 1048576


def test_older_versions_warn_of_what_they_cannot_hold():
    warnings = mpdata("merge", EVERYTHING, "--for-clang", 19, "-o", "out").stderr
    assert "cannot hold callee GUIDs" in warnings and "cannot hold data access" in warnings
    assert "cannot hold" not in mpdata("merge", EVERYTHING, "-o", "out.profdata").stderr
    assert "does not read" in mpdata("merge", EXAMPLE, "--for-clang=16", "--memprof-version=3",
                                     "-o", "out", status=2).stderr


def test_other_profiles_are_named():
    Path("sample.txt").write_text("main:184019:0\n 4: 534\n")
    run(PROFDATA, "merge", "--sample", "--binary", "sample.txt", "-o", "sample.bin")
    run(PROFDATA, "merge", "--sample", "--extbinary", "sample.txt", "-o", "sample.ext")
    for path, what in [("sample.txt", "text sample"),
                       ("sample.bin", "binary sample"), ("sample.ext", "binary sample")]:
        message = mpdata("top", path, status=1).stderr
        assert what in message and "only with other sample profiles" in message


@pytest.mark.threads
def test_a_fleet_is_the_sum_of_the_peers_single_results(small):
    runs = [record(small.prog, f"fleet-{requests}", requests) for requests in (3, 40, 200, 200 + 7)]
    binary = ["--profiled-binary", small.prog]
    expected = from_yaml(*(peer_yaml(raw, *binary, "--memprof-full-schema") for raw in runs))
    assert from_yaml(our_yaml(*runs, *binary, "-j4")) == expected
    Path("joined").write_bytes(b"".join(raw.read_bytes() for raw in runs))
    assert merged("joined", *binary) == merged(*reversed(runs), *binary, "-j1")
