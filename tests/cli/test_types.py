"""Allocated types, and their fields."""
from pathlib import Path

import pytest
from hint_support import flags
from programs import profile, rows, source
from spec_reader import File
from support import merged, mpdata, mpdata_json, record

TYPED = """#include <cstdlib>
#include <map>
#include <memory>
#include <vector>
namespace shop { struct Item { char text[40]; }; template <class T> struct Box { T in[3]; }; }
int main() {
    kept = new shop::Item;
    kept = new shop::Box<long>[10];
    kept = malloc(77);
    kept = std::make_unique<shop::Box<int>>().release();
    std::vector<double> numbers(100);
    kept = numbers.data();
    auto shared = std::make_shared<shop::Box<shop::Item>>();
    kept = shared.get();
}"""

LAID_OUT = """struct Base { long id; long spare; };
struct Point { long x, y; };
struct Record : Base {
    char flag;
    long count;
    Point at;
    int left, right;
    char name[32];
};
template <class T> CALL void touch(T &field, int times) {
    while (times--) *(volatile T *)&field = 1;
}
int main() {
    for (int i = 0; i < 2; i++) {
        Record *one = new Record;
        touch(one->id, 3); touch(one->flag, 1); touch(one->at.y, 300); touch(one->left, 2);
        delete one;
    }
    Point *many = new Point[50];
    for (int i = 0; i < 50; i++) touch(many[i].x, 2);
    delete[] many;
}"""


def test_types_come_from_new_and_from_allocators_and_are_never_guessed():
    Path("p.mpd").write_bytes(merged(*profile(source("p.cpp", TYPED))))
    types = {size: row["type"] for size, row in rows("p.mpd", "--group", "types").items()}
    assert "shop::Box<shop::Item>" in types.pop(136)
    assert types == {40: "shop::Item", 240: "shop::Box<long>", 77: None, 12: "shop::Box<int>",
                     800: "double"}
    assert rows("p.mpd")[40]["type"] == "shop::Item"
    Path("twice.mpd").write_bytes(merged("p.mpd", "p.mpd"))
    assert rows("twice.mpd", "--group", "types")[80]["type"] == "shop::Item"
    assert "shop::Item" in mpdata("diff", "p.mpd", "twice.mpd").stdout
    assert "--fields" in mpdata("fields", "p.mpd", status=1).stderr


def test_every_offset_and_untouched_field():
    inputs = profile(*flags("instrument", "--fields"), source("p.cpp", LAID_OUT))
    Path("p.mpd").write_bytes(merged(*inputs))
    types = {each["name"]: each for each in mpdata_json("fields", "p.mpd")["types"]}
    fields = {name: [(field["name"], field["offset"], field["size"], field["accesses"])
                     for field in each["fields"]] for name, each in types.items()}
    assert fields == {
        "Record": [("id", 0, 8, 6), ("spare", 8, 8, 0), ("flag", 16, 1, 2), ("count", 24, 8, 0),
                   ("at.x", 32, 8, 0), ("at.y", 40, 8, 510), ("left", 48, 4, 4),
                   ("right", 52, 4, 4),
                   ("name", 56, 32, 0)],
        "Point": [("x", 0, 8, 100), ("y", 8, 8, 0)]}
    record = types["Record"]
    assert [field["name"] for field in record["fields"] if field["shared"]] == ["left", "right"]
    assert [field["name"] for field in record["fields"] if field["saturated"]] == ["at.y"]
    assert [(gap["offset"], gap["size"]) for gap in record["padding"]] == [(17, 7)]
    assert list(types) == ["Point", "Record"] and types["Point"]["saving_bytes"] == 400
    assert len(mpdata_json("fields", "p.mpd", "Rec")["types"]) == 1
    assert "untouched" in mpdata("fields", "p.mpd", "Record").stdout
    assert ("Point", 16, [("x", 0, 8), ("y", 8, 8)]) in File(Path("p.mpd").read_bytes()).types


@pytest.mark.parametrize("way", ["-gdwarf-2", "-gdwarf-4 -fdebug-types-section", "-gsplit-dwarf"])
def test_members_lie_where_they_do_in_any_kind_of_debug_info(way):
    inputs = profile(*flags("instrument", "--fields"), *way.split(), source("p.cpp", """
        #include <vector>
        struct Pair { long first, second; };
        int main() { std::vector<Pair> pairs(2); kept = pairs.data(); }"""))
    [pair] = mpdata_json("fields", *inputs, "Pair")["types"]
    assert [(field["name"], field["offset"]) for field in pair["fields"]] == [("first", 0),
                                                                              ("second", 8)]


def test_fields_without_full_debug_info_names_the_flag():
    inputs = profile("-gmlt", "-mllvm", "-memprof-histogram", source("p.cpp", LAID_OUT))
    assert "-g" in mpdata("fields", *inputs, status=1).stderr


SMALL_AND_LARGE = """struct Small { long id, unused; };
struct Large { long id, body[99]; };
CALL void f() { kept = 0; }
CALL void g() { kept = (void *)1; }
CALL void *make(int k) {
  switch (k) {
  case 0: {
    f();
    auto *s = new Small;
    s->id = 1;
    return s;
  }
  case 1: {
    g();
    auto *l = new Large;
    l->id = 1;
    return l;
  }
  case 2: g(); return 0;
  default: f(); f(); return kept;
  }
}
int main(int n, char **) { for (int i = 0; i < 2 * n; i++) kept = make(i); }"""


def types_by_bytes(*arguments):
    return {size: row["type"] for size, row in rows(*profile(*arguments)).items()}


def test_merged_calls_have_no_type_and_our_flags_keep_them_apart():
    program = source("p.cpp", SMALL_AND_LARGE)
    assert types_by_bytes(program) == {816: None}
    assert types_by_bytes(*flags("instrument"), program) == {16: "Small", 800: "Large"}


@pytest.mark.parametrize("folding, expected", [("none", {24: "Apple", 48: "Brick"}),
                                               ("all", {24: None, 48: None})])
def test_folded_functions_have_no_type(folding, expected):
    units = [source(f"{name}.cpp", f"struct {name} {{ long a[3]; }};\n"
                    f"void make{name}() {{ kept = new {name}; }}") for name in ("Apple", "Brick")]
    main = source("p.cpp", "void makeApple(), makeBrick();\nint main(int n, char **) "
                  "{ makeApple(); for (int i = 0; i < 2 * n; i++) makeBrick(); }")
    assert types_by_bytes("-ffunction-sections", "-fuse-ld=lld-22", f"-Wl,--icf={folding}", *units,
                          main) == expected


def test_a_constructors_variants_are_not_folded_functions():
    assert types_by_bytes(source("p.cpp", """struct Part { long a[3]; };
        struct Whole { CALL Whole(); };
        Whole::Whole() { kept = new Part; }
        int main() { Whole whole; }""")) == {24: "Part"}


def test_a_new_inside_an_inlined_constructor_is_known_by_what_it_constructs():
    """LLVM drops the type of these calls. Without a constructor, nothing else tells it."""
    types = types_by_bytes(*flags("instrument"), source("p.cpp", """
        namespace n { template <int N> struct Called { char v[N]; CALL Called() { kept = v; } }; }
        struct Inlined { char v[300]; Inlined() { kept = v; } };
        struct Plain { char v[400]; };
        struct Holder { n::Called<500> only; };
        struct Ref {
            Ref() { kept = new n::Called<100>; kept = new n::Called<200>; }
            Ref(int) { kept = new Inlined; kept = new Plain; }
            Ref(long) { kept = new Holder{n::Called<500>()}; }
        };
        int main() { kept = new Ref; kept = new Ref(1); kept = new Ref(1L); }"""))
    assert (types[100], types[200], types[300]) == ("n::Called<100>", "n::Called<200>", "Inlined")
    assert types[400] in (None, "Plain") and types[500] in (None, "Holder")


def test_a_type_does_not_depend_on_how_many_calls_of_its_function_an_input_has():
    inputs = profile(*flags("instrument"), source("p.cpp", """#include <cstdlib>
        struct Part { char v[300]; CALL Part() { kept = v; } };
        struct Ref { Ref() { kept = new Part; } };
        int main(int count, char **) { kept = new Ref; if (count > 1) {
        """ + "kept = malloc(1);\n" * 1100 + "} }"))
    few, binary = inputs[0], inputs[1:]
    many = record(Path("prog").resolve(), "many", "all")
    assert rows(many, *binary)[300]["type"] == "Part"
    assert merged(few, many, *binary, "-j1") == merged(many, few, *binary, "-j1")


def test_make_unique_does_not_name_a_default_argument():
    assert types_by_bytes(source("p.cpp", """#include <memory>
        struct Buffer { char bytes[4000]; };
        struct Link { long id; Link(Buffer *buffer = new Buffer) { kept = buffer; } };
        int main() { kept = std::make_unique<Link>().release(); }""")) in (
            {8: "Link", 4000: None}, {8: "Link", 4000: "Buffer"})


def test_templates_without_their_arguments_are_unknown():
    types = types_by_bytes("-gsimple-template-names", source("p.cpp", TYPED))
    assert (types[40], types[240], types[12]) == ("shop::Item", None, None)


def test_array_headers_alignment_unions_and_arrays_of_structs():
    inputs = profile(*flags("instrument", "--fields"), source("p.cpp", """
        struct Handle { int fd, flags; ~Handle() { kept = 0; } };
        struct alignas(16) Pair { long x, y; ~Pair() { kept = 0; } };
        struct alignas(64) Line { long a, b; };
        struct In { long x; char y; };
        struct Nest { In in[2]; union { long number; char text[16]; }; };
        int main() {
            kept = new Handle[3];
            kept = new Pair[3];
            kept = new Line;
            *(volatile long *)kept = 1;
            kept = new Nest;
            ((volatile Nest *)kept)->in[1].x = 1;
        }"""))
    types = {each["name"]: each for each in mpdata_json("fields", *inputs)["types"]}
    for name in "Handle", "Pair":
        assert types[name]["objects"] == 3
        assert not any(field["accesses"] for field in types[name]["fields"])
    assert types["Line"]["saving_bytes"] == 0
    assert [(each["name"], each["offset"], each["accesses"])
            for each in types["Nest"]["fields"]] == [
        ("in[0].x", 0, 0), ("in[0].y", 8, 0), ("in[1].x", 16, 1), ("in[1].y", 24, 0),
        ("number", 32, 0), ("text", 32, 0)]
