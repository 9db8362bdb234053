"""Names agree with llvm-cxxfilt."""
from pathlib import Path

import pytest
from sketches import cold, sketch
from support import mpdata_json, run

MODERN = """
#include <algorithm>
#include <concepts>
#include <functional>
#include <map>
#include <ranges>
#include <string>
#include <variant>
#include <vector>
template <class T> struct Cache { static void grow() { new T; } static void shrink() { new T; } };
template <std::integral N> int fill(N n) requires (sizeof(N) > 1) {
    struct Local {};
    Cache<Local>::grow();
    Cache<Local>::shrink();
    return []<class... A>(A... a) requires (std::integral<A> && ...) { return (a + ...); }(n, 2);
}
struct Grid { int operator[](int, int) const { return 0; } int at(this auto &&) { return 1; } };
template <auto V> int constant() { return V; }
int main() {
    std::vector<int> v{3, 1};
    std::map<std::string, std::variant<int, std::function<int()>>> m{{"a", 1}};
    std::ranges::sort(v, [](auto a, auto b) { return a > b; });
    for (int i : v | std::views::filter([](int x) { return x; }) | std::views::reverse) m["b"] = i;
    return fill(1) + Grid{}[1, 2] + Grid{}.at() + constant<1.5>();
}
"""


@pytest.fixture(scope="module")
def symbols(tmp_path_factory):
    binary = tmp_path_factory.mktemp("names") / "modern.o"
    run("clang++-22", "-std=c++23", "-c", "-xc++", "-", "-o", binary, input=MODERN)
    return sorted(name for name in run("nm", "-j", binary).stdout.split() if name[:2] == "_Z")


def labels(symbols, *options):
    path = sketch(Path("p.yaml"), *(cold([name], 8) for name in symbols))
    rows = mpdata_json("top", path, "-n", 0, "--all-frames", *options)["rows"]
    return {row["site"]["linkage_name"]: row["site"]["function"] for row in rows}


def test_full_names_are_those_of_llvm_cxxfilt(symbols):
    expected = run("llvm-cxxfilt-22", input="\n".join(symbols)).stdout.splitlines()
    assert len(symbols) > 300
    assert labels(symbols, "--full-names") == dict(zip(symbols, expected))


def test_short_names_keep_what_follows_a_constrained_argument(symbols):
    short = set(labels(symbols).values())
    assert {"Cache::grow", "Cache::shrink", "fill::{lambda#1}::operator()", "Grid::at"} <= short


def test_names_from_gcc_are_as_short_as_those_from_clang():
    old_style = ("_ZSt11make_sharedI4ItemJEESt10shared_ptrINSt9enable_ifIXntsrSt8is_arrayIT_E5value"
                 "ES4_E4typeEEDpOT0_")
    expected = {old_style: "std::make_shared", "_Z3foo?": "_Z3foo?", "sort<Local>": "sort",
                "operator()<Local>": "operator()", "operator->": "operator->",
                "operator<=>": "operator<=>"}
    assert labels(expected) == expected
    full = labels(expected, "--full-names")
    assert (full[old_style], full["sort<Local>"]) == ("std::make_shared<Item>", "sort<Local>")
