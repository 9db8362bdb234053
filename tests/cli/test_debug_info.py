"""Each frame has its true line, however the debug info was made and shipped."""
import itertools
import resource
import shutil
from pathlib import Path

import pytest
from model import from_yaml, only_counters, our_yaml, peer_yaml
from programs import FLAGS, compile_with, folded, one_context, places, profile, source
from support import CORPUS, FRAME_FLAGS, merged, mpdata, mpdata_json, run

TWINS = """CALL char *pears(int n) { return new char[n]; }
CALL char *plums(int n) {

    return new char[n];
}
__attribute__((used)) static void unused() { kept = new int; }"""
CALLER = """#include <map>
char *pears(int), *plums(int);
static inline void fill(std::map<int, int> &all) { all[1] = 2; }
int main() { std::map<int, int> all; fill(all); kept = pears(11); kept = plums(22); }"""
LLD = "-fuse-ld=lld-22 "
WAYS = [
    "-gdwarf-4 -no-pie -fuse-ld=bfd", "-gdwarf-5 -fuse-ld=gold", LLD + "-gdwarf64",
    "-gz=zlib -fuse-ld=bfd", LLD + "-gz=zstd", LLD + "-flto", LLD + "-flto=thin",
    LLD + "-ffunction-sections -Wl,--icf=all,--gc-sections",
    LLD + "-ffunction-sections -Wl,--icf=all -gdwarf-4 -O1",
    "-ffunction-sections -Wl,--gc-sections -fdebug-types-section", "-gsplit-dwarf",
    "-gsplit-dwarf -gdwarf-4", "-gsplit-dwarf=single", "-gsplit-dwarf -fdebug-types-section",
    "-funique-internal-linkage-names", "-O0", "-gdwarf-4 dwz", "-gsplit-dwarf dwp",
    "-gsplit-dwarf -gdwarf-4 dwp", "-gsplit-dwarf -fdebug-types-section dwp"]
RARE_WAYS = [
    "-g -gdwarf-2", "-g -gdwarf-3 -gstrict-dwarf", "-g -gdwarf-4 -gdwarf64", "-g -gembed-source",
    "-g -fdebug-macro -fstandalone-debug", "-g -gsce", "-g -glldb -gsimple-template-names",
    "-g -mllvm -minimize-addr-in-v5=Form", "-g -mllvm -minimize-addr-in-v5=Ranges -gsplit-dwarf",
    "-g -gdwarf-4 -mllvm -dwarf-inlined-strings=Enable",
    "-g -fbasic-block-sections=all",
    "-g -gdwarf-4 -fdebug-ranges-base-address -ffunction-sections", "-g -fno-integrated-as",
    "-g -gsplit-dwarf -fsplit-dwarf-inlining", "-g -gsplit-dwarf -gdwarf64 -gz",
    "-g -gdwarf-4 -fdebug-types-section -gsplit-dwarf dwp"]
GCC_WAYS = [
    "-g1", "-g3", "-gdwarf-2", "-gdwarf-3 -gstrict-dwarf", "-gdwarf-4 -fdebug-types-section",
    "-gdwarf64", "-gz=zlib-gnu", "-gsplit-dwarf", "-gsplit-dwarf -gdwarf-4", "-flto",
    "-fno-merge-debug-strings -gno-as-loc-support", "-ginline-points -gdescribe-dies -O3"]


@pytest.mark.threads
@pytest.mark.parametrize("way, program", [*itertools.product(WAYS, ["twins", "small"]),
                                          *itertools.product(RARE_WAYS, ["twins"])])
def test_frames_equal_those_of_llvm_profdata(way, program):
    flags = [flag for flag in way.split() if flag.startswith("-")]
    twins = [source("twins.cpp", TWINS), source("caller.cpp", CALLER)]
    compile_with(*flags, "-c", *(twins if program == "twins" else [CORPUS / "small.cpp"]))
    inputs = profile(*flags, *sorted(Path().glob("*.o")))
    if "dwz" in way:
        run("dwz", "prog")
    if "dwp" in way:
        run("llvm-dwp-22", "-e", "prog", "-o", "prog.dwp")
        for part in Path().glob("*.dwo"):
            part.unlink()
    assert only_counters(from_yaml(our_yaml(*inputs))) == from_yaml(peer_yaml(*inputs))
    assert merged(*inputs, "-j1") == merged(*inputs, "-j4")


@pytest.mark.parametrize("way", GCC_WAYS)
def test_frames_in_code_from_gcc_equal_those_of_llvm_profdata(way):
    """Linked into the program, as llvm-profdata reads no library."""
    made = source("made.cpp", """#include <map>
namespace made { struct Box { static inline char *get(int n) { return new char[n]; } }; }
CALL char *pears(int n) { struct Local { CALL static char *get(int n) { return new char[n]; } };
    std::map<int, int> all; all[n] = 2; kept = made::Box::get(n + all[3]); return Local::get(n); }
""")
    run("g++", *FRAME_FLAGS, "-g", *way.split(), "-include", "keep.h", "-fPIC", "-r",
        "-flinker-output=nolto-rel", made, "-o", "made.o")
    inputs = profile(source("p.cpp", "char *pears(int); int main() { pears(11); }"), "made.o")
    assert sum(size for stack, size in folded(*inputs).items() if "pears" in stack) == 2 * (11 + 40)
    assert only_counters(from_yaml(our_yaml(*inputs))) == from_yaml(peer_yaml(*inputs))


@pytest.mark.parametrize("linker", ["lld-22", "gold"])
def test_a_folded_function_keeps_its_own_line(linker):
    """After gold, llvm-profdata gives the name of one twin with the line of the other."""
    inputs = profile(f"-fuse-ld={linker}", "-ffunction-sections", "-Wl,--icf=all", source(
        "p.cpp", TWINS + "\nint main(int n, char **) { kept = n < 9 ? pears(11) : plums(22); }"))
    assert places(*inputs) == {11: ("p.cpp", 1)}


@pytest.mark.threads
def test_code_that_full_lto_discards_covers_no_line():
    source("a.cpp", '__attribute__((used, visibility("hidden"))) void gone() {\n'
           + "kept = 0;\n" * 1500 + "}\nchar *make() { return new char[8]; }")
    source("b.cpp", "char *other() { return new char[16]; }")
    run("clang++-22", *FLAGS, *LLD.split(), "-flto", "-fPIC", "-shared", "-ffunction-sections",
        "-Wl,--gc-sections", "a.cpp", "b.cpp", "-o", "lib.so")
    inputs = profile(source("p.cpp", "char *make(), *other(); int main() { make(); other(); }"),
                     Path("lib.so").resolve())
    for threads in "-j1", "-j4":
        assert places(*inputs, "--binary-dir", ".", threads) == {8: ("a.cpp", 1503),
                                                                 16: ("b.cpp", 1)}


def test_line_directives_namesakes_and_initializers_have_their_own_place():
    source("x/same.cpp", "CALL static void make() { kept = new char[1]; }\nvoid x() { make(); }")
    source("y/same.cpp", "void x();\nCALL static void make() {\nkept = new char[2]; }\n"
           'char *early = new char[3];\nint main() { x(); make();\n#line 70 "rules.y"\n'
           "kept = new char[4]; }")
    assert places(*profile("x/same.cpp", "y/same.cpp")) == {
        1: ("x/same.cpp", 1), 2: ("y/same.cpp", 3), 3: ("y/same.cpp", 4), 4: ("rules.y", 70)}


def test_a_frame_with_two_places_shows_both():
    for name in "xy":
        source(f"{name}.cpp", "\n" * (name == "y") + "CALL static void make() { kept = new int; }\n"
               f"void {name}() {{ make(); }}")
    inputs = profile("x.cpp", "y.cpp", source("p.cpp", "void x(), y(); int main() { x(); y(); }"))
    assert "x.cpp:1 or y.cpp:2" in mpdata("top", *inputs).stdout


def test_no_view_shows_a_wrapped_line():
    Path("p.yaml").write_text(one_context().replace("LineOffset: 1", f"LineOffset: {2**32 - 7}"))
    mpdata("export", "p.yaml", "-o", "p.pb.gz")
    for text in (run("go", "tool", "pprof", "-raw", "p.pb.gz").stdout,
                 mpdata("top", "p.yaml").stdout,
                 mpdata("match", "p.yaml").stdout, mpdata("list", "p.yaml", "f").stdout):
        assert "f" in text and "42949" not in text


LEAF = ('#include "leaf.h"\nstruct Size { int n; };\n'
        "int main(int n, char **) { leaf(Size{n}.n * 70); }")


@pytest.mark.parametrize("flags, move", [
    ("-gsplit-dwarf", True), ("-gsplit-dwarf=single", False),
    ("-gsplit-dwarf -ffile-prefix-map={}=.", False),
    ("-gsplit-dwarf -fdebug-types-section", False)])
def test_split_debug_info_is_found(flags, move):
    Path("leaf.h").write_text("\ninline void leaf(int n) { kept = new char[n]; }\n")
    Path("objects").mkdir()
    compile_with(*flags.format(Path.cwd()).split(), "-c", source("p.cpp", LEAF),
                 "-o", "objects/p.o")
    if move:
        shutil.move("objects/p.dwo", ".")
    assert places(*profile("objects/p.o")) == {70: ("leaf.h", 2)}


def test_a_package_is_found_beside_a_stripped_binary_or_a_link():
    inputs = profile("-gsplit-dwarf", source("p.cpp", "int main() { kept = new char[5]; }"))
    expected = merged(*inputs)
    run("llvm-dwp-22", "-e", "prog", "-o", "package")
    next(Path().glob("*.dwo")).unlink()
    assert ".dwo" in mpdata("show", *inputs, status=1).stderr
    for folder in "linked", "stripped":
        Path(folder).mkdir()
        shutil.copy("package", f"{folder}/prog.dwp")
    Path("linked/prog").symlink_to("../prog")
    run("objcopy", "--only-keep-debug", "prog", "stripped/prog.debug")
    run("objcopy", "--strip-all", "--add-gnu-debuglink=stripped/prog.debug", "prog",
        "stripped/prog")
    for folder in "linked", "stripped":
        assert merged(inputs[0], "--profiled-binary", f"{folder}/prog") == expected


def build_with_gcc(folder, *flags, helper="helper"):
    Path(folder).mkdir()
    Path(folder, "shared.h").write_text(f"inline char *{helper}(int n) {{ return new char[n]; }}\n")
    for name in "one", "two":
        Path(folder, f"{name}.cpp").write_text(
            f'#include "shared.h"\nchar *{name}(int n) {{ return {helper}(n + 1); }}\n')
        run("g++", *FRAME_FLAGS, "-g", *flags, "-fPIC", "-shared", "-Wl,--build-id", f"{name}.cpp",
            "-o", f"{name}.so", cwd=folder)


def profile_gcc_library():
    main = source("p.cpp", "char *one(int); int main() { one(99); }")
    return [*profile(main, Path("lib/one.so").resolve()), "--profiled-binary", "lib/one.so"]


@pytest.mark.parametrize("form", [[], ["--dwarf-5"]], ids=["altlink", "sup"])
def test_the_common_file_of_dwz_is_sought_and_checked(form):
    build_with_gcc("lib")
    build_with_gcc("other", helper="bogus_")
    inputs = profile_gcc_library()
    for folder in "lib", "other":
        run("dwz", *form, "-m", "common.debug", "-r", "one.so", "two.so", cwd=folder)
    assert folded(*inputs) == {"main;one;helper": 100}
    Path("debug").mkdir()
    shutil.move("lib/common.debug", "debug")
    shutil.copy("other/common.debug", "lib")
    assert folded(*inputs, "--binary-dir", "debug") == {"main;one;helper": 100}
    done = mpdata("top", *inputs, status=None)
    assert "common.debug" in done.stderr and "bogus_" not in done.stdout


def test_lto_units_of_gcc_get_no_warning():
    build_with_gcc("lib", "-flto")
    inputs = profile_gcc_library()
    assert folded(*inputs) == {"main;one;helper": 100}
    assert mpdata("merge", "-q", *inputs, "-o", "p.mpd").stderr == ""


def test_a_source_of_any_size_may_be_embedded():
    large = source("p.cpp", "int main() { kept = new char[5]; }\n" + "// a comment\n" * 100_000)
    assert places(*profile("-gembed-source", large)) == {5: ("p.cpp", 1)}


def replace_section(name, change):
    run("objcopy", f"--dump-section={name}=section", "prog")
    Path("section").write_bytes(change(Path("section").read_bytes()))
    run("objcopy", f"--update-section={name}=section", "prog")


@pytest.mark.parametrize("kept", [12, 46])
def test_a_wiped_unit_is_damaged_and_not_empty(kept):
    def wipe_last_unit(info):
        start = 0
        while (end := start + 4 + int.from_bytes(info[start:start + 4], "little")) < len(info):
            start = end
        return info[:start + kept].ljust(len(info), b"\0")

    inputs = profile(source("p.cpp", "char *pears(int); int main() { kept = pears(11); }"),
                     source("twins.cpp", TWINS))
    replace_section(".debug_info", wipe_last_unit)
    assert ".debug_info is damaged" in mpdata("show", *inputs, status=1).stderr


@pytest.mark.parametrize("target", ["i386", "aarch64_be", "powerpc", "x86_64 --strip-sections"])
def test_a_build_id_is_found_in_any_kind_of_elf_file(small, target):
    machine, *stripping = target.split()
    run("clang-22", f"--target={machine}-linux-gnu", "-xc", "-", "-shared", "-nostdlib",
        "-fuse-ld=lld-22", "-Wl,--build-id=0x0123456789abcdef", "-o", "other", input="int n;")
    run("llvm-objcopy-22", *stripping, "other")
    assert "0123456789abcdef" in mpdata("show", small.raw, "--profiled-binary", "other",
                                        status=1).stderr


def test_a_stripped_section_is_named():
    inputs = profile(source("p.cpp", "int main() { kept = new int; }"))
    run("objcopy", "--remove-section=.debug_addr", "prog")
    assert "lacks the section .debug_addr" in mpdata("show", *inputs, status=1).stderr


def test_a_missing_build_id_is_named():
    inputs = profile("-Wl,--build-id=none", source("p.cpp", "int main() { kept = new int; }"))
    assert "has no build id" in mpdata("show", *inputs, status=1).stderr


@pytest.mark.unsanitized
def test_a_thread_that_gets_no_arena_is_not_out_of_memory():
    """There malloc succeeds, and leaves ENOMEM in errno."""
    units = [source(f"{n}.cpp", f"void f{n}() {{ kept = new char[{n}]; }}") for n in (1, 2, 3)]
    inputs = profile(*units,
                     source("p.cpp", "void f1(), f2(), f3(); int main() { f1(); f2(); f3(); }"))
    for _ in range(40):
        report = mpdata_json("show", *inputs, "-j2", preexec_fn=lambda: resource.setrlimit(
            resource.RLIMIT_AS, (120 << 20, 120 << 20)))
        assert report["summary"]["total_bytes"] == 6
