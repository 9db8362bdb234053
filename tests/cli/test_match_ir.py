"""`mpdata match` on LLVM IR, against opt-22."""
import re
import shutil
from pathlib import Path

import pytest
import yaml
from match_support import HELPER, agreed_allocations, differing_options, dump_ir, need_ir_tools
from support import BUILD, CORPUS, MPDATA, Profiled, mpdata, mpdata_json, run

SMALL_COLD_BYTES = (1 << 20) + 64 * 4096 + 8 * 128 * 64


@pytest.fixture(scope="module")
def program(small):
    """`small` with `llvm`, its profile as clang reads it, and `ir`."""
    small.llvm = small.directory / "match.memprofdata"
    mpdata("merge", small.mpd, "-o", small.llvm)
    small.ir = dump_ir(small.directory / "match-ir", small.llvm)
    return small


def hints(allocations):
    return {each["function"]: each["hint"] for each in allocations}


@pytest.mark.parametrize("seed", range(40))
def test_generated_cases_get_opts_answers(seed):
    assert differing_options(seed) == []


@pytest.mark.parametrize("options", [
    [], ["--report-hinted-sizes", "--callsite-cold-threshold=90"],
    ["--min-percent-max-cold-size=10", "--salvage-stale-profile", "--inline"]])
def test_a_real_program_gets_opts_answers(program, options):
    found = hints(agreed_allocations(program.llvm, program.ir, *options))
    assert (found["_Z12reserveSparem"], found["_Z10makeBufferm"]) == ("cold", "context")


def test_a_profile_without_columns_matches(program, tmp_path):
    built = Profiled(tmp_path, "-gno-column-info")
    profile = tmp_path / "plain.memprofdata"
    mpdata("merge", *built.input, "-o", profile)
    assert hints(agreed_allocations(profile, program.ir))["_Z10makeBufferm"] == "context"
    totals = mpdata_json("match", profile, program.ir)["totals"]
    assert totals["cold_bytes_hinted"] == SMALL_COLD_BYTES


def test_every_form_of_profile_and_module_agrees(program):
    run("llvm-as-22", program.ir, "-o", "bitcode")
    Path("list").write_text(run(HELPER, program.ir).stdout)
    mpdata("merge", program.mpd, "-o", "profile.yaml")

    def decide(*arguments, **options):
        found = mpdata_json("match", *arguments, **options)["allocations"]
        return [{**each, "module": None, "site": None} for each in found]

    expected = decide(program.mpd, program.ir)
    assert decide(*program.input, "bitcode") == expected
    assert decide("profile.yaml", "list") == expected
    assert decide(program.llvm, "-", input=program.ir.read_text()) == expected


def test_a_context_counts_once_across_modules(program):
    one = mpdata_json("match", program.mpd, program.ir)
    two = mpdata_json("match", program.mpd, program.ir, program.ir)
    assert len(two["allocations"]) == 2 * len(one["allocations"])
    assert two["totals"]["cold_bytes_hinted"] == SMALL_COLD_BYTES


def test_the_report_names_what_a_nameless_profile_cannot(program):
    report = mpdata("match", program.llvm, program.ir, "--entries", "--min-matched=100").stdout
    assert re.search(r"^cold +1.00 MiB .*reserveSpare.* \(small.cpp:\d+:\d+\)$", report, re.M)
    assert re.search(r"cold +from .*makePages.*\n +from .*reserveCrashLog.* \(small.cpp:", report)


def edited_ir(program, directory, functions):
    """The IR of small.cpp with blank lines at the start of some functions."""
    text = (CORPUS / "small.cpp").read_text()
    source = directory / "small.cpp"
    source.write_text(re.sub(rf"(Buffer ({functions})\([\w ]*\) {{)", "\\1\n\n", text))
    return dump_ir(directory / "ir", program.llvm, f"-I{CORPUS}", source=source)


@pytest.mark.parametrize("functions, lost", [
    ("makeBuffer|reserveSpare", SMALL_COLD_BYTES), ("makePages", 64 * 4096)])
def test_blank_lines_are_found_gated_and_salvaged(program, tmp_path, functions, lost):
    match = "match", program.mpd, edited_ir(program, tmp_path, functions), "--min-matched", "99"
    assert mpdata_json(*match, status=3)["totals"]["cold_bytes_lost"]["stale"] == lost
    failed = mpdata(*match, status=3)
    for function in functions.split("|"):
        assert re.search(rf"stale location +\S*{function}\S* \(small.cpp:\d+:\d+\)", failed.stdout)
    assert "less than --min-matched 99" in failed.stderr
    salvaged = mpdata_json(*match, "--salvage-stale-profile")["totals"]
    assert salvaged["cold_bytes_hinted"] == SMALL_COLD_BYTES


def test_missing_debug_info_is_explained(program, tmp_path):
    for flag, advice in ("-g0", "-gmlt"), ("-fno-debug-info-for-profiling", "linkage names"):
        module = dump_ir(tmp_path / flag, program.llvm, flag)
        assert advice in mpdata("match", program.mpd, module).stderr


MODULE = r"""
define internal void @"odd\22\01\C3\A9"() alwaysinline !dbg !4 {
  call void @llvm.donothing(), !dbg !6
  call ptr @_Znwm(i64 1, i64 2) nounwind, !dbg !6
  call void @_Znwm() noinline
  ret void
}
declare ptr @_Znwm(i64, i64)
!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1)
!1 = !DIFile(filename: "caf\E9.c", directory: ".")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "plain", linkageName: "linked", file: !1, line: 20, unit: !0)
!4 = distinct !DISubprogram(name: "outer", file: !1, line: 10, unit: !0)
!5 = distinct !DILexicalBlock(scope: !3, file: !1, line: 21)
!6 = !DILocation(line: 22, column: 7, scope: !5, inlinedAt: !7)
!7 = !DILocation(line: 9, column: 3, scope: !4)
"""


def test_the_helper_prints_the_documented_list():
    source = {"File": "caf\ufffd.c"}
    frames = [{"Function": "linked", "LineOffset": 2, "Column": 7, "Line": 22, **source},
              {"Function": "outer", "LineOffset": 65535, "Column": 3, "Line": 9, **source}]
    assert yaml.safe_load(run(HELPER, "-", input=MODULE).stdout) == {"Functions": [{
        "Name": 'odd"\x01é', "AlwaysInline": True, "Discardable": True,
        "Calls": [{"Callee": "_Znwm", "Allocation": False, "NoUnwind": True, "Frames": frames},
                  {"Callee": None, "NoInline": True, "Frames": []}]}]}


@pytest.mark.parametrize("content", [b"define void @f() {\n", b"BC\xc0\xde\x01\x02\x03\x04"])
def test_damaged_ir_is_named(program, content):
    Path("bad.ll").write_bytes(content)
    assert "bad.ll: invalid LLVM IR" in mpdata("match", program.mpd, "bad.ll", status=1).stderr


def test_without_the_helper_ir_says_what_to_install(program, tmp_path):
    alone = shutil.copy(MPDATA, tmp_path)
    assert "llvm-22-dev" in run(alone, "match", program.mpd, program.ir, status=1).stderr


@pytest.mark.unsanitized
def test_a_moved_installation_finds_its_helper(program, tmp_path):
    need_ir_tools()
    run("cmake", "--install", BUILD, "--prefix", tmp_path / "first")
    (tmp_path / "first").rename("moved")
    Path("link").symlink_to("moved/bin/mpdata")
    assert "reserveSpare" in run(tmp_path / "link", "match", program.mpd, program.ir).stdout
