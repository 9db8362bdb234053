"""Symbolizing whole programs, however they were built."""
import shutil
from pathlib import Path

import pytest
from model import from_yaml, guid, our_yaml
from support import FRAME_FLAGS, PROFDATA, Profiled, merged, mpdata, mpdata_json, run


def stacks(*arguments):
    return [stack for contexts, _ in from_yaml(our_yaml(*arguments)).values() for stack in contexts]


@pytest.mark.threads
def test_contexts_run_from_the_library_into_the_program(dso):
    both = [*dso.input, "--profiled-binary", dso.library]
    whole = stacks(*both)
    assert len(whole) > 20 and all(stack[-1][0] == guid("main") for stack in whole)
    assert all(stack[0][0] != guid("main") for stack in whole)
    assert any(guid("_Z11catalogOpenv") in (frame[0] for frame in stack) for stack in whole)
    assert merged(dso.raw, "--binary-dir", dso.directory) == merged(*both)
    assert len(mpdata_json("show", *both)["build_ids"]) == 2


def build_id(path):
    return run("readelf", "-n", path).stdout.split("Build ID: ")[1].split()[0]


@pytest.mark.parametrize("flags", ["-fuse-ld=lld-22 -gdwarf-5", "-fuse-ld=bfd -gdwarf-4 -gz=zlib"])
def test_lines_of_discarded_code_do_not_cover_a_librarys_low_addresses(flags, tmp_path):
    Path("library.cpp").write_text(
        "volatile int sink;\n"
        '__attribute__((visibility("hidden"))) void discarded() {\n' + "sink = 1;\n" * 2000 + "}\n"
        "char *make() {\n\n  return new char[8];\n}\n")
    Path("main.cpp").write_text("char *make();\nint main() { return !make(); }\n")
    library = tmp_path / "library.so"
    run("clang++-22", *FRAME_FLAGS, "-g", *flags.split(), "-fPIC", "-shared", "-ffunction-sections",
        "-Wl,--gc-sections,--build-id", "library.cpp", "-o", library)
    built = Profiled(tmp_path, library, source="main.cpp")
    stack, = stacks(*built.input, "--profiled-binary", library)
    assert stack[0] == (guid("_Z4makev"), 2, 10, False)


def test_modules_without_a_binary_are_reported(dso):
    report = mpdata("merge", *dso.input, "--no-library-search", "-o", "x.mpd").stderr
    assert "libcatalog.so has debug info but was not given" in report
    report = mpdata("merge", dso.raw, "--profiled-binary", dso.library, "-o", "x.mpd").stderr
    assert "warning" in report and build_id(dso.prog) in report


def test_a_mismatch_prints_both_build_ids(small, dso):
    message = mpdata("show", small.raw, "--profiled-binary", dso.prog, status=1).stderr
    assert build_id(small.prog) in message and build_id(dso.prog) in message
    mpdata("show", dso.raw, "--profiled-binary", dso.library, "--profiled-binary", small.prog,
           status=1)
    assert "--profiled-binary" in mpdata("show", small.raw, status=1).stderr


def test_a_function_that_came_by_name_and_by_guid_gets_its_place_in_any_order(small):
    Path("both.yaml").write_text(f"HeapProfileRecords: [{{GUID: main}}, {{GUID: {guid('main')}}}]")
    Path("other.yaml").write_text("HeapProfileRecords: [{GUID: other}]")
    first, second = (merged(*order, "-j1", "--profiled-binary", small.prog)
                     for order in (["both.yaml", "other.yaml"], ["other.yaml", "both.yaml"]))
    assert first == second != merged("both.yaml", "other.yaml")


def test_stripped_binaries(small):
    expected = small.mpd.read_bytes()
    run("objcopy", "--only-keep-debug", small.prog, "prog.debug")
    run("objcopy", "--strip-all", "--add-gnu-debuglink=prog.debug", small.prog, "stripped")
    assert merged(small.raw, "--profiled-binary", "stripped") == expected
    assert merged(small.raw, "--profiled-binary", "prog.debug") == expected

    identity = build_id(small.prog)
    home = Path("debug/.build-id", identity[:2])
    home.mkdir(parents=True)
    shutil.move("prog.debug", home / f"{identity[2:]}.debug")
    message = mpdata("show", small.raw, "--profiled-binary", "stripped", status=1).stderr
    assert "stripped has no debug info" in message and "-g" in message
    assert merged(small.raw, "--profiled-binary", "stripped", "--binary-dir", "debug") == expected


def test_missing_debug_info_is_diagnosed(tmp_path):
    built = Profiled(tmp_path, debug=[])
    assert "compile with -g" in mpdata("show", *built.input, status=1).stderr


def test_plain_gmlt_is_diagnosed(small, tmp_path):
    assert "-gmlt" not in mpdata("show", *small.input).stderr
    built = Profiled(tmp_path, debug=["-gmlt"])
    assert "add -fdebug-info-for-profiling" in mpdata("show", *built.input).stderr


def test_several_dumps_add_up_with_a_note(tmp_path):
    source = tmp_path / "dumps.cpp"
    source.write_text('extern "C" int __memprof_profile_dump();\nchar *volatile kept;\n'
                      "int main() { kept = new char[100]; __memprof_profile_dump(); }\n")
    built = Profiled(tmp_path, "-mllvm", "-memprof-histogram", source=source)
    done = mpdata("merge", *built.input, "-o", "x.mpd")
    assert "once for each dump" in done.stderr
    context, = mpdata_json("show", "x.mpd", "--function", "main")["records"][0]["contexts"]
    assert context["counters"]["TotalSize"] == 200 and len(context["histogram"]) == 13


def test_version_4_histograms(tmp_path):
    built = Profiled(tmp_path, "-mllvm", "-memprof-histogram", clang=19)
    values = [[line for line in done.stdout.splitlines() if "AccessHistogramValues" in line]
              for done in (mpdata("show", "--memory", *built.input),
                           run(PROFDATA, "show", "--memory", *built.input))]
    assert values[0] and values[0] == values[1]


def test_static_functions_of_one_name_have_no_file(tmp_path):
    for name, size in ("a", 8), ("b", 16):
        Path(f"{name}.cpp").write_text(
            f"__attribute__((noinline)) static char *make() {{ return new char[{size}]; }}\n"
            f"char *volatile {name}_kept = make();\n" + "int main() {}\n" * (name == "a"))
    built = Profiled(tmp_path, "b.cpp", source="a.cpp", debug=["-g"])
    record, = mpdata_json("show", *built.input, "--function", "make")["records"]
    assert (record["file"], record["line"], len(record["contexts"])) == ("", 0, 2)
