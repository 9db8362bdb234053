"""Types read as a programmer would write them, and no two share a label."""
from pathlib import Path

import pytest
from programs import profile, rows, source
from support import merged, mpdata, run

CONTAINERS = """#include <list>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <unordered_map>
namespace { struct Local { char text[99]; }; }
namespace shop { struct Item { long id; }; }
template <class T> CALL void make() { kept = new T; }
template <class T, class... A> CALL void fill(A... a) { (new T)->emplace(a...); }
int main() {
    make<Local>();
    make<std::unique_ptr<std::string>>();
    make<std::pair<int, std::less<int>>>();
    make<std::set<long, std::greater<long>>>();
    fill<std::map<std::string, shop::Item>>("", shop::Item{});
    fill<std::map<const char *, int>>("", 1);
    fill<std::set<short>>(1);
    fill<std::unordered_map<int, std::wstring>>(1, L"");
    (new std::list<float>)->push_back(1);
    kept = std::make_shared<shop::Item>().get();
}"""

DEEP = """template <class...> struct Wrapper_with_a_long_name { char text[8]; };
template <class... T> using W = Wrapper_with_a_long_name<T...>;
template <int N> struct Sized { char text[N]; };
template <class T> using Deep = W<W<W<W<W<T>>>>, W<W<W<long>>>>;
template <class T> using Other = W<Sized<1>, Sized<2>, Sized<3>, Sized<4>, Sized<5>, Sized<6>, T>;
template <class T> CALL void make(int count) { kept = new T[count]; }
int main() { make<Deep<int>>(1); make<Deep<char>>(2); make<Other<int>>(3); make<Sized<4>>(8); }
"""


def labels(*arguments):
    """The last column of `top --group types`, from the largest row to the smallest."""
    lines = mpdata("top", *arguments, "--group", "types", "-n", "0").stdout.split("\n\n")[1]
    heading, *lines = lines.splitlines()
    return [line[heading.index("TYPE"):] for line in lines]


@pytest.mark.parametrize("library, bucket", [
    ("libstdc++", "bucket of std::unordered_map or std::unordered_set"),
    ("libc++", "bucket of std::unordered_map<int, std::wstring>")])
def test_standard_types_have_their_usual_names(library, bucket):
    Path("p.mpd").write_bytes(merged(*profile(f"-stdlib={library}", source("p.cpp", CONTAINERS))))
    assert set(labels("p.mpd")) - {"(unknown type)"} == {
        "Local", "std::unique_ptr<std::string>", "std::pair<int, std::less<int>>",
        "std::set<long, std::greater<long>>", "block of std::make_shared<shop::Item>", bucket,
        *(prefix + name for prefix in ("", "node of ") for name in (
            "std::map<std::string, shop::Item>", "std::map<const char *, int>", "std::set<short>",
            "std::unordered_map<int, std::wstring>", "std::list<float>"))}
    whole = rows("p.mpd", "--group", "types")[99]["type"]
    assert whole == "(anonymous namespace)::Local"
    assert whole in labels("p.mpd", "--full-names")
    assert "type Local\n" in mpdata("top", "p.mpd", "-n", "0").stdout
    shown = mpdata("show", "p.mpd", "--function", "make").stdout
    assert "type std::unique_ptr<std::string>\n" in shown


@pytest.mark.unsanitized
def test_gccs_spelling_gets_the_same_labels():
    run("g++", "-O1", "-g", "-include", "keep.h", source("p.cpp", CONTAINERS), "-o", "prog")
    mpdata("record", "-o", "p.mpd", "./prog")
    assert {"node of std::map<std::string, shop::Item>", "node of std::set<short>",
            "node of std::unordered_map<int, std::wstring>"} <= set(labels("p.mpd"))


def test_deep_arguments_are_left_out_unless_they_tell_two_types_apart():
    long = "Wrapper_with_a_long_name"
    assert labels(*profile(source("p.cpp", DEEP))) == [
        "Sized<4>", f"{long}<Sized<1>, ...>",
        f"{long}<{long}<{long}<{long}<{long}<char>>>>, ...>",
        f"{long}<{long}<{long}<{long}<{long}<int>>>>, ...>"]


def test_a_lambda_keeps_its_place_in_a_shortened_name():
    inputs = profile(source(
        "p.cpp", """template <class...> struct Holder_with_a_long_name { int x; };
        template <class... T> using H = Holder_with_a_long_name<T...>;
        int main() { auto f = [] {}; kept = new H<decltype(f), H<H<H<int>>>>; }"""))
    [label] = labels(*inputs)
    assert "<(lambda at p.cpp:3:31), " in label and "..." in label
