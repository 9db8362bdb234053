"""Usage: seeds.py MPDATA DIRECTORY

Fills DIRECTORY with the files that the fuzz targets load, and with their seeds in TARGET/."""
import os
import shutil
import struct
import subprocess
import sys
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "oracle"))
from counter_files import Function, indexed_profile, raw_profile  # noqa: E402
from dumps import ACCESSES, HISTOGRAMS, SETTLED, varied_dump  # noqa: E402
from sample_files import CONTEXTS, PLAIN, PROBES, random_gcc  # noqa: E402

HERE = Path(__file__).resolve().parent
EXAMPLE = HERE.parents[1] / "examples" / "store.yaml"


def run(*command: object, data: bytes = b"", options: str = "") -> bytes:
    return subprocess.run([str(word) for word in command], input=data, stdout=subprocess.PIPE,
                          env={**os.environ, "MEMPROF_OPTIONS": options}, check=True).stdout


def raw_profiles(directory: Path) -> list[bytes]:
    """The runtime is linked dynamically, which keeps the program small."""
    runtime = Path(run("clang++-22", "-print-file-name=libclang_rt.memprof-x86_64.so")
                   .decode().strip()).parent
    profiles = []
    builds: dict[str, list[str]] = {"histogram": ["-mllvm", "-memprof-histogram"], "prog": []}
    for name, flags in builds.items():
        run("clang++-22", "-O2", "-g", "-fdebug-info-for-profiling", "-fmemory-profile",
            "-shared-libsan", f"-Wl,-rpath,{runtime}", "-fno-omit-frame-pointer",
            "-fno-optimize-sibling-calls", "-Wl,--build-id", *flags, HERE / "program.cpp",
            "-o", directory / name)
        profiles.append(run(directory / name, options="log_path=stdout"))
    return profiles


def pieces(file: bytes) -> bytes:
    """A .mpd file with one block of each kind, in the form that fuzz_mpd.c describes."""
    rows = [struct.unpack_from("<16sQQQ", file, 24 + 48 * index) for index in range(file[12])]
    summary, *packed = (file[offset:offset + size] for _, flags, offset, size in rows if flags)
    blocks, *tables, strings, entries = (run("zstd", "-d", data=part) for part in packed)
    stored = {name: file[offset:offset + size] for name, flags, offset, size in rows if not flags}
    figures, figure_rows = (name.ljust(16, b"\0") for name in (b"figures", b"figure_rows"))
    plain = {name: data if name == figures else run("zstd", "-d", data=data)
             for name, data in stored.items()}
    if figure_rows in stored:
        sizes = (len(plain[figure_rows]), len(stored[figure_rows]))
        plain[figures] = plain[figures][:-8 - sum((size.bit_length() + 6) // 7 for size in sizes)]
    optional = [b"o" + name + data for name, data in plain.items()]
    rest = iter(blocks)

    def varint() -> int:
        byte = next(rest)
        return byte if byte < 128 else byte - 128 + (varint() << 7)

    def block(kind: bytes, content: bytes) -> bytes:
        if varint() == 0:
            return b""
        start = kind + struct.pack("<BH", varint(), varint() if kind == b"e" else 0)
        for skip in [varint] * 2 + [rest.__next__] * 8:  # its sizes and checksum
            skip()
        return start + content

    listed = [block(b"s", strings), block(b"e", entries)]
    return b"<|>".join([summary, bytes(rest), *tables, *listed, *optional])


def section(file: Path, name: str) -> bytes:
    target = file.parent / "section"
    target.write_bytes(b"")
    subprocess.run(["llvm-objcopy-22", f"--dump-section=.debug_{name}={target}", file, os.devnull],
                   capture_output=True, check=False)
    return target.read_bytes()


def entries(directory: Path) -> list[bytes]:
    """In the form that fuzz_entries.c describes."""
    source, library = directory / "typed.cpp", directory / "typed.so"
    source.write_text("namespace n { struct B { int b : 3; }; template <class T> struct A : B { "
                      "T *t; B in[2]; union { char c; long l; }; ~A(); }; } "
                      "inline void *make() { return new n::A<const int>; } "
                      "void *kept; void f(int i) { while (i--) kept = make(); }")
    seeds = []
    for compiler, *flags in (["clang++-22"], ["clang++-22", "-gdwarf-2"], ["g++"],
                             ["clang++-22", "-gdwarf-4", "-fdebug-types-section"],
                             ["clang++-22", "-gdwarf64", "-mllvm", "-minimize-addr-in-v5=Form"]):
        run(compiler, "-O1", "-g", *flags, "-fPIC", "-shared", source, "-o", library)
        seeds.append(b"<|>".join(section(library, name) for name in (
            "info", "types", "abbrev", "str", "str_offsets", "line_str", "line", "addr", "ranges",
            "rnglists")))
    return seeds


def elf_files(directory: Path) -> list[bytes]:
    """Of both widths and byte orders."""
    library = directory / "small.so"
    seeds = []
    for target, packing in ("x86_64", "zstd"), ("i386", "zlib"), ("aarch64_be", "none"):
        run("clang-22", f"--target={target}-linux-gnu", "-g", f"-gz={packing}", "-xc", "-", "-fPIC",
            "-shared", "-nostdlib", "-fuse-ld=lld-22", "-Wl,--build-id,-soname,small,-rpath,.",
            "-o", library, data=b"int f(int n) { return n + 1; }")
        seeds.append(library.read_bytes())
    return seeds


def debug_sections(directory: Path, version: int) -> list[bytes]:
    """In the form that fuzz_dwarf.c describes, for a range list and for the unit of a package."""
    program, package = directory / "split", directory / "split.dwp"
    run("clang++-22", "-O2", f"-gdwarf-{version}", "-gsplit-dwarf", "-ffunction-sections",
        HERE / "program.cpp", "-o", program)
    run("llvm-dwp-22", "-e", program, "-o", package)
    sections = [section(program, name)
                for name in ("line", "line_str", "addr", "ranges", "rnglists")]
    index = section(package, "cu_index")
    starts = [bytes([9 * (version == 5), 8, 12, 0, 0, 0, 0, 0]), max(index[16:24], index[24:32])]
    return [b"<|>".join([start, *sections, index, section(package, "info.dwo")])
            for start in starts]


def counters(directory: Path) -> list[bytes]:
    """Raw, text and indexed."""
    source, program, raw = (directory / name for name in ("counted.cpp", "counted", "counted.raw"))
    source.write_text("struct A { virtual void f(int n) { __builtin_memset(b, 0, n); } "
                      "char b[9]; };"
                      "A a, *volatile p = &a; int main(int n, char **) { p->f(n && n < 9); }")
    seeds = []
    for clang, flags in ((16, "-fprofile-generate"),
                         (22, "-fprofile-generate -mllvm -enable-vtable-value-profiling"),
                         (22, "-fprofile-generate -mllvm -pgo-temporal-instrumentation"),
                         (19, "-fprofile-instr-generate -fcoverage-mapping -fcoverage-mcdc")):
        run(f"clang++-{clang}", *flags.split(), "-Wl,--build-id", source, "-o", program)
        run("env", f"LLVM_PROFILE_FILE={raw}", program)
        seeds.append(raw.read_bytes())
        merge = [f"llvm-profdata-{clang}", "merge", *["--keep-vtable-symbols"] * (clang == 22)]
        seeds.append(run(*merge, "--text", raw))
        run(*merge, raw, "-o", program)
        seeds.append(program.read_bytes())
    run("clang++-22", "-fprofile-generate", "-mllvm", "-profile-correlate=binary", source,
        "-mllvm", "-disable-vp", "-o", directory / "correlated")
    run("env", f"LLVM_PROFILE_FILE={raw}", directory / "correlated")
    functions = [Function("f", 1, [1, 2], [(1, 3)]), Function("g", 2, [4], bitmap=b"b")]
    seeds += [raw.read_bytes(), *(indexed_profile(functions, version) for version in (1, 2, 3, 4))]
    seeds += [raw_profile(functions, version, "<>"[version % 2], 4 if version % 3 else 8,
                          build_id=b"id") for version in range(5, 12)]
    return seeds


def counter_descriptions(directory: Path, version: int) -> bytes:
    """In the form that fuzz_program.c describes, from the programs that `counters` has left."""
    program = directory / "probed"
    run("clang++-22", f"-gdwarf-{version}", "-fprofile-generate", "-mllvm",
        "-profile-correlate=debug-info", "-mllvm", "-disable-vp", directory / "counted.cpp",
        "-o", program)
    pieces = []
    for name in "__llvm_covdata", "__llvm_covnames":
        run("llvm-objcopy-22", f"--dump-section={name}={directory}/section",
            directory / "correlated", directory / "copy")
        pieces.append((directory / "section").read_bytes())
    names = "info", "abbrev", "str", "str_offsets", "addr", "line", "line_str"
    return b"<|>".join(pieces + [section(program, name) for name in names])


def samples(directory: Path) -> list[bytes]:
    """Each kind in each format, and pairs of them in the form that fuzz_samples.c describes."""
    plain, contexts, probes = (text.encode() for text in (PLAIN, CONTEXTS, PROBES))
    seeds = [plain, contexts, probes, random_gcc(1), probes + b"<|>" + probes.replace(b"11", b"0")]
    symbols, output = directory / "symbols", directory / "samples.out"
    symbols.write_text("main\nunused\n")
    for text, options in ((plain, "--binary"), (plain, "--extbinary-write-vtable-type-prof"),
                          (plain, "--split-layout"), (contexts, "--use-md5"),
                          (contexts, "--compress-all-sections"),
                          (probes, f"--prof-sym-list={symbols}")):
        run("llvm-profdata-22", "merge", "--sample", "-", options, "-o", output, data=text)
        seeds += [output.read_bytes(), text + b"<|>" + output.read_bytes()]
    return seeds


def main(mpdata: Path, directory: Path) -> None:
    def merge(data: bytes, *options: object) -> bytes:
        return run(mpdata, "merge", "-q", "-", "-o", "-", *options, data=data)

    directory.mkdir(parents=True, exist_ok=True)
    shutil.copy(EXAMPLE, directory)
    shutil.copy(HERE / "calls.yaml", directory)
    histogram, raw = raw_profiles(directory)
    texts = [EXAMPLE.read_bytes(), (HERE / "features.yaml").read_bytes()]
    files = [merge(text, "--format=mpd") for text in texts] + [
        merge(data, "--format=mpd", "--profiled-binary", directory / name)
        for data, name in ((raw, "prog"), (histogram, "histogram"))]
    schemas: dict[int, list[str]] = {0: [], 2: [], 3: [], 4: ["--memprof-full-schema"]}
    indexed = [merge(file, f"--memprof-version={version}", *schema) for file in files
               for version, schema in schemas.items()]
    (directory / "counters.proftext").write_text(":ir\nmain\n1\n2\n30\n40\n")
    (directory / "indexed").write_bytes(indexed[3])
    indexed.append(run("llvm-profdata-22", "merge", directory / "counters.proftext",
                       directory / "indexed", "-o", directory / "both")
                   or (directory / "both").read_bytes())
    dumps = [varied_dump(directory / "prog", flags)
             for flags in (SETTLED, ACCESSES, ACCESSES | HISTOGRAMS | SETTLED)]
    files.append(merge(dumps[2], "--format=mpd"))
    seeds = {
        "calls": [(HERE / "calls.yaml").read_bytes()],
        "counters": counters(directory),
        "dwarf": debug_sections(directory, 4) + debug_sections(directory, 5),
        "elf": elf_files(directory),
        "entries": entries(directory),
        "llvm": indexed,
        "mpd": files[:1] + [pieces(file) for file in files],
        "program": [counter_descriptions(directory, version) for version in (4, 5)],
        "raw": [raw, histogram, raw + raw] + [raw[:8] + bytes([v]) + raw[9:] for v in (2, 3, 4)],
        "recording": [*dumps, dumps[2][:-50]],
        "samples": samples(directory),
        "types": [b"std::_Rb_tree_node<std::pair<char *const, std::__cxx11::basic_string<char, "
                  b"std::char_traits<char>, std::allocator<char> > > >",
                  b"n::A<(lambda at /a/b.cpp:1:2), void (*)(long int, B<4UL>[2]), __gnu_cxx::"
                  b"__normal_iterator<const int *, std::queue<int, std::deque<int> > > >::C *"],
        "yaml": texts + [run("zstd", data=texts[1]), merge(files[3], "--text")[:6000],
                         b"HeapProfileRecords: [&a {GUID: &b f, CallSites: [{Frames: []}]}, *a]"],
    }
    for target, contents in seeds.items():
        (directory / target).mkdir(exist_ok=True)
        for number, content in enumerate(contents):
            (directory / target / str(number)).write_bytes(content)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), Path(sys.argv[2]).resolve())
