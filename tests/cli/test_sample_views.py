"""show and overlap of sample profiles, against llvm-profdata."""
import json
from pathlib import Path

import pytest
from sample_sketches import KINDS, sample_text, varied
from support import MPDATA, PROFDATA, mpdata, run

SEEDS = range(3)
VTABLES = """main:100:3
 1: 10 a:3 b:3
 1: vtables _ZTV1A:5 _ZTV1B:7
 3: in:20
  1: 20
  1: vtables _ZTV1D:2
 3: other:1
  1: 1
 3: vtables _ZTV1E:2
"""


@pytest.fixture(autouse=True)
def link(in_empty_directory):
    Path("llvm-profdata").symlink_to(MPDATA)


def same(command, *arguments, order=list):
    """What both tools print; only the peer needs --sample."""
    expected = run(PROFDATA, command, "--sample", *arguments).stdout
    ours = run("./llvm-profdata", command, *arguments).stdout
    assert order(ours.splitlines()) == order(expected.splitlines())
    return ours


def saved(text, name="in"):
    Path(name).write_text(text)
    return name


def converted(name, *options):
    run(PROFDATA, "merge", "--sample", name, *options, "-o", f"{name}.bin")
    return f"{name}.bin"


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("kind", KINDS)
def test_show_prints_what_llvm_does(kind, seed):
    name = saved(sample_text(seed, kind))
    same("show", name, "--detailed-summary", "--hot-func-list")
    same("show", name, "--json")
    same("show", converted(name, *["--use-md5"] * (seed == 1)), "--detailed-summary", "--topn=3")


def test_vtables_are_shown():
    assert same("show", saved(VTABLES)).count("vtables:") == 3


@pytest.mark.parametrize("options", [[], ["--use-md5"]])
def test_one_function_is_shown_by_its_whole_name(options):
    name = converted(saved("main:9:1\n 1: 9\nmain2:10:1\n 1: 10\n"), *options)
    assert same("show", name, "--function=main").count("Function:") == 1
    assert same("show", name, "--function=main", "--all-functions").count("Function:") == 2
    assert "Function: : 0" in same("show", name, "--function=mai")
    done = mpdata("show", name, "--function=mai")
    assert done.stdout == "" and "no record of mai" in done.stderr


def test_contexts_are_chosen_by_function_or_context():
    name = saved("[a:1 @ f]:9:1\n 1: 9\n[b:2.1 @ f]:8:1\n 1: 8\n[a]:7:1\n 1: 7\n")

    def chosen(wanted):
        shown = json.loads(mpdata("show", name, "--json", f"--function={wanted}").stdout)
        return [function.get("context", function["name"]) for function in shown]
    assert chosen("f") == ["a:1 @ f", "b:2.1 @ f"]
    assert chosen("b:2.1 @ f") == ["b:2.1 @ f"]
    assert chosen("a") == ["a"]


@pytest.mark.parametrize("kind, options", [
    ("plain", ["--compress-all-sections", "--gen-partial-profile", "--profile-isfs"]),
    ("probes", ["--split-layout", "--use-md5"]),
    ("context-probes", [])])
def test_sections_and_symbols_are_listed(kind, options):
    text = sample_text(0, kind).replace("emit", "emit.__uniq.1")
    text += " !Attributes: 2\n" * kind.startswith("context")
    name = converted(saved(text), *options, "--prof-sym-list", saved("zz\naa\n", "symbols"))
    assert "NameTableSection" in same("show", name, "--show-sec-info-only")
    assert same("show", name, "--show-prof-sym-list").endswith("aa\nzz\n")


def test_text_has_neither_sections_nor_symbols():
    name = saved("main:9:1\n 1: 9\n")
    assert same("show", name, "--show-sec-info-only") == ""
    assert mpdata("show", name, "--show-prof-sym-list").stdout.endswith("list ========\n")


@pytest.mark.parametrize("last", ["Base", "Pass1", "Pass2", "Pass3", "PassLast"])
def test_later_passes_are_ignored(last):
    name = saved("main:99:1\n" + "".join(f" 4.{1 << bit}: {bit}\n" for bit in range(31)))
    same("show", name, "--profile-isfs", f"--fs-discriminator-pass={last}")


def test_names_stay_text():
    name = saved('a\x1b[2J"b:9:1\n 1: 9 c\x07:1\n')
    for arguments in ["show", name, "--hot-func-list"], ["overlap", name, name, "--function=a"]:
        text = mpdata(*arguments).stdout
        assert "a\\x1b[2J" in text and "\x1b" not in text and "\x07" not in text
    assert json.loads(mpdata("show", name, "--json").stdout)[0]["name"] == 'a\x1b[2J"b'


def test_json_is_never_followed_by_text():
    name = saved("main:9:1\n 1: 9\n")
    assert mpdata("show", name, "--json", "--hot-func-list", status=2).stdout == ""


def test_the_deepest_nesting_is_shown_and_compared():
    name = saved("f:5:0\n" + "".join(f"{' ' * depth}1: f:5\n" for depth in range(1, 1025)) +
                 " " * 1025 + "1: 5\n")
    same("show", name, "--hot-func-list")
    same("overlap", name, name)
    assert mpdata("show", name, "--json").stdout.count('"name"') == 1025


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("kind", KINDS)
def test_overlap_prints_what_llvm_does(kind, seed):
    base = saved(sample_text(seed, kind), "base")
    near = saved(varied(sample_text(seed, kind), seed), "near")
    far = saved(sample_text(seed + 100, kind), "far")
    assert "Function-level" in same("overlap", base, near, "--similarity-cutoff=900000",
                                    "--function=_Z", order=sorted)
    same("overlap", converted(base), far, "--value-cutoff=1000", order=sorted)


def test_overlap_needs_samples_of_one_kind():
    plain, idle = saved("f:9:1\n 1: 9\n", "plain"), saved("f:0:0\n 1: 0\n", "idle")
    assert "idle is 0" in same("overlap", plain, idle)
    same("overlap", idle, idle)
    for kind, what in ("contexts", "calling contexts"), ("probes", "pseudo probes"):
        done = mpdata("overlap", plain, saved(sample_text(0, kind)), status=1)
        assert f"only the test profile has {what}" in done.stderr


@pytest.mark.parametrize("kind", ["plain", "contexts"])
def test_overlap_pairs_hashes_with_names(kind):
    name = saved(sample_text(0, kind))
    assert mpdata("overlap", name, converted(name, "--use-md5")).stdout.count("100.000%") == 5


@pytest.mark.parametrize("last, wraps", [(7, False), (20, True)])
def test_sums_that_wrap_get_a_warning(last, wraps):
    name = saved(f"f:{2 ** 64 - 8}:1\n 1: {2 ** 64 - 8}\ng:{last}:1\n 1: {last}\n")
    for arguments in ["show", name, "--hot-func-list"], ["overlap", name, name]:
        same(*arguments)
        assert ("wrap around" in mpdata(*arguments).stderr) == wraps
