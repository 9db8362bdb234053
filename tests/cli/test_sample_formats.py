"""Reading, adding and writing sample profiles, against llvm-profdata and clang."""
import hashlib
import itertools
import random
import re
import subprocess
import zlib
from pathlib import Path

import pytest
import zstandard
from sample_files import CONTEXTS, PLAIN, PROBES, extensible, random_gcc, random_text, varints
from support import MPDATA, PROFDATA, ROOT, mpdata, run

KINDS = ["plain", "probes", "attributes", "probes attributes", "contexts",
         "contexts probes attributes"]
ENCODINGS = ["--text", "--binary", "--extbinary", "--extbinary --use-md5",
             "--extbinary --compress-all-sections", "--extbinary --split-layout"]
MOST = 2**64 - 1


def save(name, content):
    Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    return name


def ours(*arguments):
    mpdata("merge", "--sample", *arguments, "-o", "ours")
    return Path("ours").read_bytes()


def peers(*arguments, peer=PROFDATA):
    run(peer, "merge", "--sample", *arguments, "-o", "peers")
    return Path("peers").read_bytes()


def as_text(*arguments):
    return ours("--text", *arguments).decode()


def peer_view(name, peer=PROFDATA):
    return [run(peer, "merge", "--sample", "--text", name, "-o", "-").stdout,
            run(peer, "show", "--sample", "--detailed-summary", "--function=none", name).stdout]


def refusal(content, *options):
    return mpdata("merge", "--sample", save("bad", content), *options, "-o", "out", status=1,
                  errors="replace").stderr


def encodings_of(kind):
    """LLVM writes no binary file with contexts or probes, and a broken split one with contexts."""
    return [encoding.split() for encoding in ENCODINGS
            if not (encoding == "--binary" and re.search("contexts|probes", kind))
            and not ("split" in encoding and "contexts" in kind)]


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("kind", KINDS)
def test_random_profiles_merge_as_the_peers_do(kind, seed):
    chance = random.Random(seed)
    inputs = []
    for number in range(4):
        name = save(f"{number}", random_text(10 * seed + number, kind))
        usable = [words for words in encodings_of(kind) if "--use-md5" not in words
                  and ("--binary" not in words or kind == "plain")]
        save(name, peers(name, *chance.choice(usable)))
        inputs.append(f"--weighted-input={chance.choice([1, 1, 3, 1000])},{name}")
    for encoding in encodings_of(kind):
        written, expected = ours(*inputs, *encoding), peers(*inputs, *encoding)
        # LLVM lists metadata in the order of a hash table, and packs harder.
        if encoding[0] != "--extbinary" or kind == "plain" and "compress" not in encoding[-1]:
            assert written == expected, encoding
        else:
            assert peer_view("ours") == peer_view("peers"), encoding
            flags = [re.findall("^(.*) - .*(Flags.*)", run(
                PROFDATA, "show", "--sample", "--show-sec-info-only", name).stdout, re.M)
                for name in ("ours", "peers")]
            assert flags[0] == flags[1] != [], encoding
        if encoding != ["--text"]:
            assert as_text("peers") == peer_view("peers")[0], encoding
        chance.shuffle(inputs)
        assert ours(*inputs, *encoding, "-j1") == written


@pytest.mark.parametrize("seed", range(5))
def test_gccs_format_reads_as_in_the_peer(seed):
    assert as_text(save("gcc", random_gcc(seed))).encode() == peers("--text", "gcc")


@pytest.mark.parametrize("release", [14, 16, 19])
@pytest.mark.parametrize("kind", ["plain", "probes", "contexts probes"])
def test_older_releases_and_we_read_each_others_files(release, kind):
    peer = f"llvm-profdata-{release}"
    text = as_text(save("text", random_text(release, kind)))
    peers("--extbinary", save("text", text), peer=peer)  # old releases do not add up repeats
    assert as_text("peers") == text
    ours("--extbinary", "text")
    assert as_text(save("back", peers("--text", "ours", peer=peer))) == text


def test_the_format_is_told_by_content():
    text = as_text(save("text", random_text(1, "plain")))
    contents = [ours("text", *words) for words in encodings_of("plain") if "--use-md5" not in words]
    contents += [zstandard.compress(contents[2]), "# a comment\n" * 1000 + text]
    for content in contents:
        assert mpdata("merge", save("in.yaml", content), "--text", "-o", "-").stdout == text
    for name in "f" * 9000, "adcgain", "adcg*704", "PERFILE2":
        header = f"{name}:1:2\n"
        assert mpdata("merge", save("in", header), "--text", "-o", "-").stdout == header


def test_a_function_of_counters_may_be_named_like_a_header():
    done = mpdata("merge", save("in", "a.c:1:2\n7\n1\n9\n"), "--text", "-o", "-")
    assert "# Func Hash:" in done.stdout


@pytest.mark.parametrize("text", [PLAIN, CONTEXTS, PROBES], ids=["plain", "contexts", "probes"])
def test_text_is_read_however_it_was_saved(text):
    expected = as_text(save("in", text))
    for variant in ("\ufeff" + text, text.replace("\n", "\r\n"), text.rstrip(),
                    text.replace("\n", " \t\n\n  \n  # note\n")):
        assert mpdata("merge", save("in", variant), "--text", "-o", "-").stdout == expected


def test_vtables_are_written_on_request():
    flag = "--extbinary-write-vtable-type-prof"
    text = save("text", PLAIN + " 4: g:1\n  0: 1\n  0: vtables _ZTV1C:1\n 4: vtables _ZTV1A:2\n")
    assert as_text(text, text).encode() == peers("--text", text, text)
    assert ours(text, text, flag) == peers(text, text, flag)
    assert as_text("peers") == as_text(text, text)
    assert "vtables are left out" in mpdata("merge", text, "-o", "out").stderr


def test_vtables_are_written_once_wherever_they_are():
    text = "f:9:0\n 1: 2\n 3: vtables B:4 \n 1: g:7\n 1: vtables A:1 \n"
    assert as_text(save("in", text)) == text


def test_hashed_and_plain_names_are_one():
    text = save("text", PROBES)
    hashed = save("hashed", peers(text, "--use-md5"))
    assert as_text(hashed, text) == as_text(text, hashed) == as_text(text, text)
    assert as_text(save("in", ours(hashed, hashed)), text) == as_text(text, text, text)
    assert "all are written as hashes" in mpdata(
        "merge", hashed, save("more", PROBES.replace("main", "m")),
        "-o", "out").stderr
    assert as_text(save("in", as_text(hashed))) == as_text(hashed)
    assert "does not match" in mpdata("merge", save("in", peers(save("in", PLAIN), "--use-md5")),
                                      "--binary", "-o", "out").stderr


def test_hashes_may_be_varints_and_unknown_sections_are_passed_over():
    guid = int.from_bytes(hashlib.md5(b"f").digest()[:8], "little")
    file = extensible((2, 1 << 32, varints(1, guid)), (77, 1, b"anything"),
                      (32, 0, varints(2, 0, 9, 1, 3, 4, 9, 0, 0)))
    assert as_text(save("in", file), save("text", "f:1:0\n")) == "f:10:2\n 3.4: 9\n"


def test_unknown_sections_and_flags_are_reported_in_the_order_of_the_inputs():
    known = [(2, 0, b"\1f\0"), (32, 0, varints(2, 0, 9, 0, 0))]
    save("sections", extensible(*known, (99, 0, b""), (77, 1, b"anything"), (78, 0, b"more")))
    save("flags", extensible(*known, (3, 1 << 40, b"f\0")))
    save("known", extensible(*known, (99, 0, b"")))
    said = mpdata("merge", "sections", "known", "flags", "-o", "out").stderr.splitlines()
    assert "sections: leaving out 12 bytes in 2 sections" in said[0] and "type 77" in said[0]
    assert "flags: ignoring" in said[1] and "0x10000000000" in said[1] and "merged 3" in said[2]
    assert "type 77" in mpdata("show", "sections").stderr


def test_metadata_may_come_in_any_order():
    functions = varints(0, 0, 9, 0, 2, 1, 0, 1, 4, 0, 0, 2, 0, 1, 5, 0, 0)
    metadata = varints(1, 99, 0, 0, 10, 3, 2, 0, 1, 12, 0, 7, 0, 1, 98, 0, 1, 0, 1, 11, 0)
    file = extensible((2, 0, b"\2f\0g\0"), (32, 0, functions), (5, 1 << 32, metadata))
    assert as_text(save("in", file)) == (
        "f:9:0\n 1: g:4\n  !CFGChecksum: 11\n 2: g:5\n  !CFGChecksum: 12\n !CFGChecksum: 10\n")


def test_symbol_lists_are_joined():
    text = save("text", "f:1:0\n 1: 1\n")
    inputs = [save(name, peers(text, "--prof-sym-list", save("list", symbols)))
              for name, symbols in (("1", "z\nb\n"), ("2", "a\nb\n"))]
    assert ours(*inputs) == peers(*inputs)
    assert b"a\0b\0z\0" in ours(*inputs)
    assert "3 symbols is left out" in mpdata("merge", *inputs, "--text", "-o", "out").stderr


@pytest.mark.parametrize("last", ["Base", "Pass1", "Pass2", "Pass3", "PassLast"])
def test_flow_sensitive_discriminators(last):
    text = save("text", random_text(2, "plain"))
    flagged = save("flagged", peers(text, "--profile-isfs"))
    for inputs in [flagged], [text], [text, "--profile-isfs"]:
        options = [*inputs, f"--fs-discriminator-pass={last}"]
        assert ours(*options) == peers(*options)


def test_a_sum_is_partial_if_all_of_its_inputs_are():
    text = save("text", "f:1:0\n 1: 1\n")
    partial = save("partial", peers(text, "--gen-partial-profile"))
    assert ours(partial, partial) == peers(text, text, "--gen-partial-profile")
    assert ours(partial, text) == ours(text, partial) == peers(text, text)


def test_renaming():
    renames = save("renames", "a b\nb a\nZ main\n")
    text = save("text", random_text(3, "plain"))
    assert ours(text, "-r", renames) == peers(text, "-r", renames)
    # LLVM loses the callers, the checksums and the attributes.
    renamed = as_text(save("in", CONTEXTS), "-r", save("renames", "parse scan\n"))
    assert renamed == CONTEXTS.replace("parse", "scan")


@pytest.mark.parametrize("weight, copies", [(1, 2), (2, 1)])
def test_sums_saturate_with_a_warning(weight, copies):
    def text(count):
        return f"f:{count}:{count}\n 1: {count} g:{count}\n 2: h:{count}\n"

    inputs = [f"--weighted-input={weight},in"] * copies
    for count, expected, warns in (2**63, MOST, True), (2**63 - 1, MOST - 1, False):
        save("in", text(count))
        done = mpdata("merge", *inputs, "--text", "-o", "-")
        assert (done.stdout, "overflow" in done.stderr) == (text(expected), warns)
        assert ours(*inputs) == peers(*inputs)


@pytest.mark.parametrize("last, wraps", [(0, False), (1, True)])
def test_a_summary_that_wraps_gets_a_warning(last, wraps):
    save("in", f"f:1:1\n 1: {MOST}\n 2: g:1\n  1: {last}\n")
    for command in ["merge", "-o", "out"], ["show", "--detailed-summary"]:
        assert ("total wraps" in mpdata(*command, "in").stderr) == wraps


def test_attributes_are_not_left_out_in_silence():
    for attribute, encoding, is_lost in (1, "--extbinary", True), (1, "--binary", True), (
            1, "--text", False), (2, "--extbinary", False):
        save("in", f"f:1:1\n 1: 1\n !Attributes: {attribute}\n")
        said = mpdata("merge", "in", encoding, "-o", "out").stderr
        assert ("attributes are left out" in said) == is_lost
        assert ("!Attributes" not in as_text("out")) == is_lost


def test_the_version_with_the_most_samples_is_kept_in_any_order():
    def text(count, checksum):
        return f"f:{count}:0\n 1: {count}\n 2: g:1\n  !CFGChecksum: 9\n !CFGChecksum: {checksum}\n"

    other = "z:0:0\n !CFGChecksum: 1\n"
    inputs = [save(str(number), text(*values) + other)
              for number, values in enumerate([(5, 1), (3, 2), (3, 2), (1, 0)])]
    for order in itertools.permutations(inputs):
        done = mpdata("merge", *order, "--text", "-j1", "-o", "-")
        assert done.stdout == text(7, 2).replace("g:1", "g:3") + other
        assert "1 function, such as f, had different checksums" in done.stderr


@pytest.mark.parametrize("text, kind", [(CONTEXTS, "context-sensitive"), (PROBES, "based on")])
def test_kinds_do_not_mix(text, kind):
    done = mpdata("merge", save("a", PLAIN), save("b", text), "--failure-mode=warn", "-o", "out",
                  status=1)
    assert f"b is {kind}" in done.stderr and "a is not" in done.stderr


def test_a_skipped_input_leaves_no_trace():
    good, bad = save("good", PROBES), save("bad", PROBES + "new:1:1\n 1: 1\n oops\n")
    done = mpdata("merge", good, bad, "--failure-mode=all", "--text", "-o", "-")
    assert done.stdout == PROBES and "bad: line 10" in done.stderr


def test_a_function_with_very_many_lines():
    """Past 4,096, they are found by a hash."""
    def text(seed):
        lines = [f" {n}.{n % 3}: {n} g:1\n {n}: h{n % 2}:1\n  1: 1\n" for n in range(4000)]
        return "f:1:1\n" + "".join(random.Random(seed).sample(lines, 3000))

    inputs = [save(str(seed), text(seed)) for seed in range(3)]
    assert ours(*inputs) == peers(*inputs)


def test_the_depth_of_inlinees_has_a_limit():
    def text(depth):
        return "f:1:1\n" + "".join(f"{' ' * level}1: f:1\n" for level in range(1, depth + 1))

    assert as_text(save("in", ours(save("in", text(1024))))) == text(1024)
    assert "line 1026: inlinees nest deeper than the limit of 1024" in refusal(text(1025))
    nested = varints(0, 0) + varints(1, 0, 1, 1, 0, 0) * 1025 + varints(1, 0, 0)
    assert "limit of 1024" in refusal(extensible((2, 0, b"\1f\0"), (32, 0, nested)))


def test_a_small_file_cannot_unpack_to_any_size():
    def symbols(size):
        packed = zlib.compress((b"f" * 1023 + b"\0") * (size >> 10))
        return 3, 1, varints(size, len(packed)) + packed

    assert ours(save("in", extensible(symbols(12 << 20))))
    assert "256 times" in refusal(extensible(*[symbols(12 << 20)] * 8))


@pytest.mark.parametrize("size_limit", [0, 2**40])
def test_a_long_name_cannot_fill_memory(size_limit):
    names = 2, 0, b"\1" + b"f" * 2**20 + b"\0"
    assert "64 MiB" in refusal(extensible(names, (6, 0, varints(1, 65, *[0, 1, 0] * 65))))
    lines = [number for line in range(400) for number in (line, 0, 1, 1, 0, 1)]
    save("in", extensible(names, (32, 0, varints(0, 0, 9, 400, *lines, 0))))
    command = [MPDATA, "merge", "in", "--text", f"--output-size-limit={size_limit}", "-o", "-"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as merge:
        assert len(merge.stdout.read(3 << 20)) == 3 << 20
        peak = re.search(r"VmHWM:\s*(\d+) kB", Path(f"/proc/{merge.pid}/status").read_text())
        merge.kill()
    assert int(peak[1]) < 200 << 10


def test_the_size_limit_keeps_as_many_functions_as_fit():
    functions = [f"f{n}:{n}:0\n 1: {n}\n" for n in range(99, 9, -1)]
    text = save("text", "".join(functions))
    for encoding in "--text", "--binary", "--extbinary":
        expected = ours(save("part", "".join(functions[:40])), encoding)
        assert ours(text, encoding, f"--output-size-limit={len(expected) + 3}") == expected
    assert "limit of 5" in refusal(functions[0], "--output-size-limit=5")


def test_names_with_colons_and_spaces_read_as_in_the_peer():
    text = save("text", "a::f(int, b):9:1\n 1: 5 x<a, b>::y:7  d:1 d:2 a b:c:3\n 2: p::q r:4\n")
    assert ours(text) == peers(text)
    assert as_text(text).encode() == peers(text, "--text")


@pytest.mark.parametrize("name", [b"a\nmain:1:1", b"#a", b"[a]", b" a", b"", b"a:1 b", b"1 a",
                                  b"\x28\xb5\x2f\xfd", b"P*M\x18"])
def test_text_refuses_a_name_that_would_read_back_as_another(name):
    everywhere = varints(0, 0, 9, 1, 1, 0, 5, 1, 0, 5, 1, 2, 0, 0, 4, 0, 0)
    file = extensible((2, 0, b"\1" + name + b"\0"), (32, 0, everywhere))
    assert "cannot hold the name" in refusal(file, "--text")
    assert name + b"\0" in ours("bad")


@pytest.mark.parametrize("content, message", [
    ("", "byte 0: the file is empty"),
    ("# nothing\n", "line 1: the file ends without a function"),
    (" 1: 5\n", "line 1: expected NAME:TOTAL:HEAD"),
    ("f:1:1\ng:1\n", 'line 2: expected NAME:TOTAL:HEAD.* in "g:1"'),
    ("f:1:1\n\t1: 5\n", "line 2: .*indented by spaces"),
    ("[f:1 @ g:1:1\n", 'line 1: expected a "]"'),
    ("f:1:1\n\n 1.x: 5\n", "line 3: expected OFFSET"),
    ("f:1:1\n 1.4294967296: 5\n", "line 2: expected OFFSET"),
    ("f:1:1\n 65536: 5\n", "line 2: the line offset is more than 65535"),
    (f"f:1:1\n 1: {2**64}\n", "line 2: expected a count below 2\\^64"),
    ("f:1:1\n 1: 5 g\n", "line 2: expected NAME:COUNT"),
    ("f:1:1\n !Colour: 5\n", 'line 2: expected "!CFGChecksum'),
    ("f:1:1\n !CFGChecksum: 5\n 1: 1\n", "line 3: samples follow the function's metadata"),
    ("f:1:1\n" * 20 + "g\0:1:1\n", "line 21: the text has a NUL"),
    ("f:1:1\r 1: 1\rg:1:1\r", "line 1: a line ends in CR alone"),
    pytest.param("f" * (2**20 + 1) + ":1:1\n", "line 1: a name is longer than", id="long"),
    ("f:1:1\n".encode("utf-16"), "byte 0: .*UTF-16"),
    (b"PERFILE2\0", "byte 0: .*llvm-profgen"),
    (b"adcg\2\0\0\0", "byte 0: .*GCC"),
    (varints(0x5350524f46343202, 103), "byte 0: .*compact binary"),
    (varints(0x5350524f463432ff, 104), "byte 9: .*version 104"),
    (varints(0x5350524f463432ff, 103, 0, 0, 0, 0, 2, 0, 0), "byte 17: .*after 0 of 2 functions"),
    (extensible((2, 0, b"\1f\0"))[:-1], "byte 50: the table of sections .* the file ends at 52"),
    (extensible((32, 0, varints(0, 3, 0, 0, 0))), "byte 52: the list of functions .* a name is 3"),
    (extensible((2, 1, varints(9, 2, 0, 0))), "byte 50: the table of names .* cannot be unpacked"),
    (extensible((2, 1, varints(2**40, 1, 0))), "byte 50: the table of names .* cannot unpack to"),
    (extensible((2, 1, varints(1, 9) + zlib.compress(b"\7"))), r"byte 50 \(unpacked byte 1\)"),
    (random_gcc(1)[:-9], r"byte \d+: the list of functions is damaged")],
    ids=lambda value: value if isinstance(value, str) and value[:4] in ("line", "byte") else "")
def test_bad_input_gets_its_file_position_and_cause(content, message):
    assert re.search(f"bad: {message}", refusal(content))


def sampled(library, seed):
    """What llvm-profgen makes of seeded counts for each block and each call of a real binary."""
    chance = random.Random(seed)
    code = run("llvm-objdump-22", "-d", "--no-show-raw-insn", "-j", ".text", library).stdout
    ranges, calls, first = [], [], None
    for address, operation, target in re.findall(r"(?m)^ +(\w+):\s+(\w+)\s*(?:0x(\w+) <)?", code):
        first = first or address
        if re.match("j|call|ret", operation):
            count = int(chance.lognormvariate(5, 3))
            ranges.append(f"{first}-{address}:{count}")
            calls += [f"{address}->{target}:{count}"] * bool(operation == "callq" and target)
            first = None
    save("counts", "\n".join([str(len(ranges)), *ranges, str(len(calls)), *calls, ""]))
    run("llvm-profgen-22", f"--binary={library}", "--unsymbolized-profile=counts", "--use-offset=0",
        "--populate-profile-symbol-list", f"--output=run{seed}")
    return f"run{seed}"


def as_contexts(name):
    """The same profile with a context for each inlinee."""
    records, path = [], []
    for line in peers("--text", name).decode().splitlines():
        words = line.lstrip()
        del path[len(line) - len(words):]
        inlinee = re.fullmatch(r"([\d.]+): (\D\S*):(\d+)", words)
        if path and not inlinee:
            path[-1][1].append(f" {words}")
            continue
        context, counts = ((f"{path[-1][0]}:{inlinee[1]} @ {inlinee[2]}", f"{inlinee[3]}:1")
                           if path else words.split(":", 1))
        records.append([f"[{context}]:{counts}"])
        path.append((context, records[-1]))
    return save(name, "".join(f"{line}\n" for record in records for line in record))


@pytest.mark.parametrize("kind, flags", [
    ("plain", "-fdebug-info-for-profiling -funique-internal-linkage-names"),
    ("plain", "-fdebug-info-for-profiling -mllvm -enable-fs-discriminator"),
    ("probes", "-fpseudo-probe-for-profiling"),
    ("contexts probes", "-fpseudo-probe-for-profiling")],
    ids=["lines", "flow-sensitive", "probes", "contexts"])
def test_clang_makes_the_same_ir_from_both_tools_files(kind, flags):
    clang = ["clang-22", "-O2", "-gmlt", "-fPIC", "-D_GNU_SOURCE", *flags.split(), f"-I{ROOT}",
             f"-I{ROOT}/include", ROOT / "sample" / "builder.c"]

    def ir(profile):
        return run(*clang, f"-fprofile-sample-use={profile}", "-S", "-emit-llvm", "-o", "-").stdout

    run(*clang, "-shared", "-Wl,-Bsymbolic", "-o", "library.so")
    runs = [sampled("library.so", seed) for seed in (1, 2)]
    runs = [as_contexts(name) for name in runs] if "contexts" in kind else runs
    of_one_run = ir(runs[0])
    for encoding in encodings_of(kind):
        arguments = [runs[0], f"--weighted-input=3,{runs[1]}", *encoding]
        ours(*arguments), peers(*arguments)
        made = ir("ours")
        assert made == ir("peers"), encoding
        assert "branch_weights" in made and made != of_one_run, encoding
