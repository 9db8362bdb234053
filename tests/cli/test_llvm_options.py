"""Each option that llvm-profdata lists is compared with it here, or is among the differences."""
import os
import re
import shutil
from pathlib import Path

import pytest
from sample_sketches import sample_text, varied
from support import MPDATA, PROFDATA, ROOT, run

PROGRAM = """#include <cstdlib>
#include <cstring>
struct Shape { virtual int area(int) = 0; };
struct Square : Shape { int area(int n) override { return n * n; } } square;
struct Line : Shape { int area(int n) override { return n % 2 ? 0 : n; } } line;
static int never(int n) { return -n; }
char from[99], to[99];
int main(int count, char **words) {
    Shape *shapes[] = {&square, &line, &line};
    int (*volatile pointers[])(int) = {abs, never};
    int sum = 0;
    for (int i = 0; i < atoi(words[1]); i++) {
        sum += shapes[i % 3]->area(i) + pointers[count > 5](i);
        memcpy(to, from, i % 5 * 8);
    }
}
"""
BUILDS = {
    "ir": "-fprofile-generate -mllvm -enable-vtable-value-profiling",
    "traced": "-fprofile-generate -mllvm -pgo-temporal-instrumentation",
    "dwarf": "-fprofile-generate -g -mllvm -profile-correlate=debug-info -mllvm -disable-vp",
    "sections": "-fprofile-instr-generate -mllvm -profile-correlate=binary",
}
HAS_HEAP_DATA, HEAP_OFFSET_AT = 0x40, 40
CONTEXT_BIT = 1 << 60
TEXTS = {
    "one": ":ir\nf\n1\n2\n30\n10\nmoved\n1\n1\n7\nshaped\n1\n1\n9\nidle\n1\n1\n0\n",
    "two": ":ir\nf\n1\n2\n5\n50\nnew\n1\n1\n8\nshaped\n2\n1\n3\nidle\n2\n1\n0\n",
    "cs": f":csir\nf\n1\n1\n40\nf\n{CONTEXT_BIT + 1}\n2\n7\n2\n",
    "fe": "f\n1\n3\n5\n0\n2\nhot\n1\n1\n18446744073709551615\n",
    "cold": ":ir\nf\n1\n4\n9000\n800\n70\n6\ng\n1\n12\n" + "1\n" * 6 + "0\n" * 6
            + "small\n1\n2\n1\n1\nmid\n1\n12\n" + "5\n" * 12,
    "warm.txt": "g:9000:1\n 1: 9000\nsmall:8000:1\n 1: 8000\nmid:7000:1\n 1: 7000\n",
    "bad": ":ir\nf\n1\n2\n5\n",
    "list": "# weights\n3,one\ntwo\n",
    "renames": "# old new\nmoved shaped\nf g\n",
    "symbols": "zz\naa\n",
    "plain.txt": sample_text(0),
    "near.txt": varied(sample_text(0), 1),
    "contexts.txt": sample_text(0, "contexts"),
}

# The options before " / " are under test: without them, llvm-profdata must give another result.
# Those of a case without " / " only spell out a default, or change nothing that can be seen.
SUPPLEMENT = "cold --supplement-instr-with-sample=warm.txt"
CASES = {
    "merge": [
        "--instr one", "--sample / plain.txt", "--text / one", "--text / ir.profraw",
        "--binary one", "--extbinary one", "--binary / --sample plain.txt",
        "--extbinary / --text --sample plain.txt", "--text / --binary --sample plain.txt",
        "--instr / --sample one", "--gcc / one", "-o out one", "--output=out one",
        "-f list / two", "--input-files=list / two", "--weighted-input=3,two / one",
        "--dump-input-file-list / one -f list --weighted-input=2,two",
        "-j 2 one two", "--num-threads=2 one two",
        "--failure-mode=all / one bad.profdata", "--failure-mode=warn / bad.profdata",
        "--failure-mode=any one bad", "--sparse / one", "-sparse=false / --sparse one",
        "--sparse= / one", "--keep-vtable-symbols / ir.profraw", "--function=^f|sha / one",
        "--function= one", "--no-function=d$ / one --function=e", "-r renames / one",
        "--remapping-file=renames / one --function=g",
        "--temporal-profile-max-trace-length=2 / traced.profraw",
        "--temporal-profile-max-trace-length=0 / traced.profraw",
        "--temporal-profile-trace-reservoir-size=1 / traced.profraw traced.profraw",
        "--debug-info=dwarf / dwarf.profraw", "--binary-file=sections / sections.profraw",
        "--max-debug-info-correlation-warnings=1 --debug-info=dwarf dwarf.profraw",
        "--debug-file-directory=ids / --correlate=debug-info dwarf.profraw",
        "--debug-file-directory=ids / --correlate=binary sections.profraw",
        "--write-prev-version / one",
        "--profiled-binary=heap / heap.raw --memprof-version=4",
        "--memprof-version=2 / heap.raw --profiled-binary=heap",
        "--memprof-full-schema / heap.raw --profiled-binary=heap --memprof-version=4",
        "--supplement-instr-with-sample=warm.txt / cold",
        f"--suppl-min-size-threshold=2 / {SUPPLEMENT}",
        f"--zero-counter-threshold=0.4 / {SUPPLEMENT}",
        f"--instr-prof-cold-threshold=5 / {SUPPLEMENT}",
        *(f"{option} / --sample plain.txt" for option in (
            "--compress-all-sections", "--use-md5", "--gen-partial-profile", "--split-layout",
            "--prof-sym-list=symbols", "--convert-sample-profile-layout=flat", "--function=_Z")),
        "--drop-profile-symbol-list / --sample listed.afdo",
        "--convert-sample-profile-layout=nest / --sample contexts.txt",
        "--sample-trim-cold-context / --sample contexts.txt --profile-summary-cold-count=99999",
        "--sample-merge-cold-context / --sample contexts.txt --profile-summary-cold-count=99999",
        "--sample-frame-depth-for-cold-context=2 / --sample contexts.txt "
        "--sample-merge-cold-context --profile-summary-cold-count=99999"],
    "show": [
        "--instr one", "--sample / plain.txt", "--memory / heap.profdata", "heap.profdata",
        "--profiled-binary=heap / --memory heap.raw", "-o out / one", "--output out / one",
        "--all-functions / fe", "--counts / --all-functions fe", "--function=ha / one",
        "--function= one", "--showcs / cs --all-functions", "--topn=010 / one",
        *(f"{option} / --all-functions {name}" for name in ("ir.profraw", "ir.profdata")
          for option in ("--ic-targets", "--memop-sizes", "--show-vtables", "--text")),
        "--ic-targets --memop-sizes --show-vtables ir.profraw",
        "--text / one", "--text / fe --function=f --covered", "--covered / one --topn=1",
        "--value-cutoff=9 / one --all-functions --topn=3", "--value-cutoff=9 / fe --all-functions",
        "--list-below-cutoff / one --value-cutoff=9 --all-functions --topn=3",
        "--detailed-summary / ir.profdata",
        "--detailed-summary-cutoffs=999999,1 / --detailed-summary-cutoffs 500000 cold "
        "--detailed-summary",
        *(f"{option} / {name}" for name in ("ir.profraw", "ir.profdata", "both.profdata")
          for option in ("--binary-ids", "--profile-version")),
        "--binary-ids one", "--profile-version / one", "--profile-version / traced.profraw",
        "--temporal-profile-traces / traced.profraw", "--temporal-profile-traces / one",
        "--debug-info=dwarf / --detailed-summary --show-prof-sym-list",
        "--show-format=yaml / --debug-info=dwarf", "--show-format=text one",
        "--max-debug-info-correlation-warnings=0 --debug-info=dwarf", "--color one",
        *(f"{option} / --sample listed.afdo" for option in (
            "--json", "--show-format=json", "--hot-func-list", "--show-prof-sym-list",
            "--show-sec-info-only", "--detailed-summary", "--topn=2"))],
    "overlap": [
        "--instr one two", "two one", "ir.profraw longer.profraw", "cs cs", "--cs / cs cs",
        "--cs / one two", "--function=f / one two", "--value-cutoff=50 / one two",
        "--value-cutoff=0 / ir.profdata longer.profraw", "-o out / one two",
        "--output=out / one two", "--sample / plain.txt near.txt",
        "--similarity-cutoff=999999 / --sample plain.txt near.txt"],
    "order": ["traced.profraw", "-o out / traced.profraw", "--output=out / traced.profraw",
              "--num-test-traces=1 / traced.profdata"],
}


@pytest.fixture(scope="module")
def inputs(tmp_path_factory, small):
    top = tmp_path_factory.mktemp("inputs")
    for name, text in {**TEXTS, "p.cpp": PROGRAM}.items():
        (top / name).write_text(text)
    for name, flags in BUILDS.items():
        run("clang++-22", *flags.split(), "-Wl,--build-id", "p.cpp", "-o", name, cwd=top)
        run(top / name, "50", env={"LLVM_PROFILE_FILE": f"{name}.profraw"}, cwd=top)
        build_id = re.search(r"Build ID: (\w+)", run("readelf", "-n", top / name).stdout)[1]
        (top / "ids/.build-id" / build_id[:2]).mkdir(parents=True, exist_ok=True)
        shutil.copy(top / name, top / "ids/.build-id" / build_id[:2] / f"{build_id[2:]}.debug")
    run(top / "ir", "333", env={"LLVM_PROFILE_FILE": "longer.profraw"}, cwd=top)
    (top / "heap").symlink_to(small.prog)
    (top / "heap.raw").symlink_to(small.raw)
    for words in ("ir.profraw --keep-vtable-symbols -o ir.profdata",
                  "traced.profraw traced.profraw -o traced.profdata",
                  "heap.raw --profiled-binary=heap --memprof-version=4 -o heap.profdata",
                  "ir.profraw heap.raw --profiled-binary=heap -j 1 -o both.profdata",
                  "--sample plain.txt --prof-sym-list=symbols -o listed.afdo"):
        run(PROFDATA, "merge", *words.split(), cwd=top)
    (top / "bad.profdata").write_bytes((top / "ir.profdata").read_bytes()[:20])
    (top / PROFDATA).symlink_to(MPDATA)
    return top


def lines_of(text):
    """Records come in the order of a hash table, and one comment of an order is our own."""
    return sorted(line for line in text.splitlines() if "Mach-O" not in line)


def content_of(path):
    """What llvm-profdata finds in a file that a merge wrote."""
    def printed(*words):
        return run(PROFDATA, *words, path, status=None).stdout

    data = path.read_bytes()
    head = data[:16]
    if head.startswith(b"\xfflprofi"):
        counters = printed("merge", "--text", "--keep-vtable-symbols")
        if not head[15] & HAS_HEAP_DATA:
            return head[8], counters
        memprof_version = data[int.from_bytes(data[HEAP_OFFSET_AT:][:8], "little")]
        return counters, memprof_version, sorted(
            re.findall(r"GUID: .*|TotalSize: .*|MaxSize", printed("show", "--memory")))
    sections = re.findall(r"(?m)^(\w+) - .*(Flags: .*)",
                          printed("show", "--sample", "--show-sec-info-only"))
    return (head[:8], sections, printed("merge", "--sample", "--text"),
            lines_of(printed("show", "--sample", "--show-prof-sym-list")),
            path.read_text() if head.isascii() else None)


def result_of(tool, command, words, directory):
    output = directory / "out"
    output.unlink(missing_ok=True)
    done = run(tool, command, *words, *["-o", "out"] * (command == "merge"), cwd=directory,
               status=None)
    if done.returncode:
        return done.returncode
    read = content_of if command == "merge" else lambda path: lines_of(path.read_text())
    return lines_of(done.stdout), read(output) if output.exists() else None


@pytest.mark.parametrize("command, case", [(name, case) for name in CASES for case in CASES[name]])
def test_an_option_does_what_llvms_does(inputs, command, case):
    tested, _, others = (part.split() for part in case.partition(" / "))
    expected = result_of(PROFDATA, command, others + tested, inputs)
    assert result_of(inputs / PROFDATA, command, others + tested, inputs) == expected
    if others:
        assert result_of(PROFDATA, command, others, inputs) != expected
    assert (expected == 1) == ("--gcc" in tested or "bad" in tested)


def listed_as_different():
    """The options of the rows of that table that give a reason."""
    page = (ROOT / "docs" / "replacing.md").read_text()
    table = page.partition("### Options\n")[2].partition("\n#")[0]
    rows = [line.strip("|").split(" | ") for line in table.splitlines() if line.startswith("| `")]
    return {name for names, _, reason in rows if reason.strip()
            for name in re.findall(r"`(-[\w-]+)", names)}


@pytest.mark.parametrize("command", CASES)
def test_every_option_is_compared_or_listed(inputs, command):
    def options_of(tool):
        text = run(tool, command, "--help-hidden").stdout
        return set(re.findall(r"(?m)(?:^ {2,6}|(?<=\w), )(--?[a-z][\w-]*)", text))

    theirs = options_of(PROFDATA)
    assert {"--output", "-o", "--help-hidden"} <= theirs
    compared = {word.partition("=")[0] for case in CASES[command]
                for word in case.partition(" / ")[0].split()}
    assert theirs - compared - listed_as_different() == set()
    assert theirs - options_of(inputs / PROFDATA) == set()


def test_these_are_all_the_commands():
    assert set(re.findall(r"(?m)^  (\w+) +- ", run(PROFDATA, "--help").stdout)) == set(CASES)


@pytest.mark.parametrize("words, idle", [
    ("merge one -o out --debuginfod", "--debuginfod"),
    ("merge one -o out --print-options", "--print-options"),
    ("merge one -o out --enable-name-compression=0", "--enable-name-compression"),
    ("merge one -o out --use-md5", "--use-md5"),
    ("merge plain.txt -o out --sparse", "--sparse"),
    ("merge heap.profdata -o out --function=x", "--function"),
    ("show one --hot-func-list", "--hot-func-list"),
    ("show one --detailed-summary-cutoffs=5", "--detailed-summary-cutoffs"),
    ("show plain.txt --ic-targets", "--ic-targets"),
    ("show --memory heap.profdata --covered", "--covered"),
    ("overlap one two --similarity-cutoff=5", "--similarity-cutoff"),
    ("overlap plain.txt near.txt --cs", "--cs")])
def test_an_option_that_does_nothing_says_so(inputs, words, idle):
    messages = run(inputs / PROFDATA, *words.split(), cwd=inputs).stderr
    assert re.search(f"warning: {idle} .*no effect", messages)


@pytest.mark.unsanitized
def test_debuginfod_opens_no_socket(inputs, tmp_path):
    log = tmp_path / "calls"
    run("strace", "-f", "-e", "trace=network,openat", "-o", log, inputs / PROFDATA, "merge",
        "--debuginfod", "--correlate=debug-info", "dwarf.profraw", "-o", os.devnull, cwd=inputs,
        env={"DEBUGINFOD_URLS": (inputs / "ids").as_uri()}, status=1)
    calls = Path(log).read_text()
    assert "dwarf.profraw" in calls and "socket" not in calls and "debuginfod" not in calls
