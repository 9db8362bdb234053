"""`fields` promises only the savings that a user can have."""
from pathlib import Path

import pytest
from hint_support import flags
from programs import profile, source
from spec_reader import File, join_sections, split_sections
from support import merged, mpdata, mpdata_json, run

# Each Best* is the smallest form of the type before it, so the compiler confirms the sizes.
PROGRAM = """#include <fstream>
#include <map>
#include <sys/time.h>
struct Sample { char kind; long double value; char unit; };
struct BestSample { long double value; char kind, unit; };
struct Lane { char kind; alignas(32) long value; };
struct BestLane { alignas(32) long value; char kind; };
struct Lanes { char kind; alignas(32) long a; alignas(32) long b; };
struct BestLanes { alignas(32) long a; alignas(32) long b; char kind; };
struct Spare { char kind; long double never; };
struct BestSpare { char kind; };
struct In { long x; char y; };
struct Twins { In from, to; long never; };
struct BestTwins { In from, to; };
struct __attribute__((packed)) Wire { char kind[8]; long value, never; char end; };
struct __attribute__((packed)) BestWire { long value; char kind[8], end; };
struct Timed { timeval used, never; };
struct BestTimed { timeval used; };
struct Logged { long id; std::filebuf file; };
using BestLogged = Logged;
struct Loose { char a; long b; char c; };
struct Earlier { int a, b, c, d, busy; };
struct Later { int a, b, c, d, never; };

#define TOUCH(field) (*(volatile char *)&(field) = 1)
#define MAKE(T, ...) { T *volatile p = new T; __VA_ARGS__; printf(#T " %zu\\n", sizeof(Best##T)); }
int main() {
    MAKE(Sample, TOUCH(p->kind), TOUCH(p->value), TOUCH(p->unit))
    MAKE(Lane, TOUCH(p->kind), TOUCH(p->value))
    MAKE(Lanes, TOUCH(p->kind), TOUCH(p->a), TOUCH(p->b))
    MAKE(Spare, TOUCH(p->kind))
    MAKE(Twins, TOUCH(p->from.x), TOUCH(p->to.y))
    MAKE(Wire, TOUCH(p->kind), ((volatile char *)p)[8] = 1, TOUCH(p->end))
    MAKE(Timed, TOUCH(p->used.tv_sec))
    MAKE(Logged, TOUCH(p->id))
    std::map<char, long> numbers;
    std::map<long, Loose> records;
    for (int i = 0; i < 100; i++) {
        numbers[i * 37] = i;
        Loose &each = records[i];
        TOUCH(each.a), TOUCH(each.b), TOUCH(each.c);
    }
    for (int i = 0; i < 10; i++) { Earlier *volatile p = new Earlier; TOUCH(p->busy); delete p; }
    for (int i = 0; i < 10; i++) { Later *volatile p = new Later; TOUCH(p->a); delete p; }
}"""


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("fields"))
        inputs = profile(*flags("instrument", "--fields"), source("p.cpp", PROGRAM))
        Path("p.mpd").write_bytes(merged(*inputs))
        return Path.cwd()


def only(built, name):
    [found] = mpdata_json("fields", built / "p.mpd", name)["types"]
    return found


def test_the_packed_size_is_the_one_that_the_compiler_gives(built):
    best = dict(line.split() for line in run(built / "prog").stdout.splitlines())
    assert len(best) == 8
    assert {name: str(only(built, name)["packed_size"]) for name in best} == best


def test_a_nodes_links_stay_but_the_users_struct_in_it_shrinks(built):
    node = only(built, "node of std::map<char, long>")
    assert (node["size"], node["untouched_size"], node["saving_bytes"]) == (48, 0, 0)
    assert all(field["library"] for field in node["fields"])
    node = only(built, "node of std::map<long, Loose>")
    assert (node["size"], node["packed_size"]) == (64, 56)
    assert [field["name"][-1] for field in node["fields"] if not field["library"]] == list("abc")
    text = mpdata("fields", built / "p.mpd", "node of std::map<char, long>").stdout
    assert "_M_parent (library)" in text and "would save" not in text


def test_the_counter_that_the_runtime_does_not_clear_is_marked(built):
    later = only(built, "Later")["fields"]
    assert [field["name"] for field in later if field["unsure"]] == ["never"]
    assert "?  never (unsure)" in mpdata("fields", built / "p.mpd", "Later").stdout


def test_a_file_without_the_optional_section_merges_with_one_that_has_it(built):
    ours = built / "p.mpd"
    assert File(ours.read_bytes()).member_traits["Lane", "value"][0] == 6
    sections = split_sections(ours.read_bytes())
    assert [required for name, required, _ in sections if name == "members"] == [0]
    Path("old.mpd").write_bytes(join_sections([row for row in sections if row[0] != "members"]))
    old = {each["name"]: each for each in mpdata_json("fields", "old.mpd", "-n", 0)["types"]}
    assert old["Sample"]["packed_size"] == 32
    assert not any(each["saving_bytes"] for name, each in old.items() if name[:5] == "std::")
    assert merged("old.mpd", ours) == merged(ours, "old.mpd") == merged(ours, ours)


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    """The folder of counted.mpd and plain.mpd, from two builds of one program."""
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("recorded"))
        Path("p.cpp").write_text("""#include <cstdio>
            struct Odd { int a, b, c, d, last; };
            int main(int count, char **words) {
                Odd *volatile odd = new Odd;
                odd->last = 1;
                fwrite(words[0], 1, count, stdout);
            }""")
        for name, more in ("counted", flags("instrument", "--record", "--fields")), ("plain", []):
            run("clang++-22", "-O1", "-g", *more, "p.cpp", "-o", name)
            mpdata("record", "-o", f"{name}.mpd", f"./{name}")
        return Path.cwd()


@pytest.mark.unsanitized
def test_the_recorders_counts_are_not_in_doubt(recorded):
    [odd] = mpdata_json("fields", recorded / "counted.mpd", "Odd")["types"]
    assert [(field["accesses"], field["unsure"]) for field in odd["fields"]][-1] == (1, False)
    assert "--record --fields" in mpdata("fields", recorded / "plain.mpd", status=1).stderr


@pytest.mark.unsanitized
def test_nothing_is_untouched_if_some_run_did_not_count(recorded):
    mpdata("merge", recorded / "counted.mpd", recorded / "plain.mpd", "-o", "both.mpd")
    assert "only some" in mpdata("fields", "both.mpd", status=1).stderr
    assert "] uses " in mpdata("top", recorded / "counted.mpd").stdout
    assert "] uses " not in mpdata("top", "both.mpd").stdout
    assert not any("histogram" in row for row in mpdata_json("top", "both.mpd")["rows"])


@pytest.mark.unsanitized
def test_a_library_function_that_the_recorder_wraps_is_no_site(recorded):
    [row] = mpdata_json("top", recorded / "counted.mpd", "--focus", "fwrite")["rows"]
    assert row["site"]["function"] == "main"
