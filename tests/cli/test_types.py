"""Allocated types, and their fields."""
from pathlib import Path

from hint_support import flags
from programs import profile, rows, source
from spec_reader import File
from support import merged, mpdata, mpdata_json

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


def test_fields_without_full_debug_info_names_the_flag():
    inputs = profile("-gmlt", "-mllvm", "-memprof-histogram", source("p.cpp", LAID_OUT))
    assert "-g" in mpdata("fields", *inputs, status=1).stderr
