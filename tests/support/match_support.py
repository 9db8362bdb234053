"""What the tests of `mpdata match` share."""
import sys

from support import BUILD, CORPUS, DEBUG_FLAGS, FRAME_FLAGS, MPDATA, ROOT, need, run

sys.path.append(str(ROOT / "tests" / "oracle"))
import compare  # noqa: E402
import match_oracle  # noqa: E402

HELPER = BUILD / "mpdata-ir"


def need_ir_tools():
    for program in HELPER, match_oracle.OPT, match_oracle.PROFDATA:
        need(program)


def dump_ir(directory, profile, *flags, source=CORPUS / "small.cpp"):
    """The module that clang matches, got as docs/matching.md says."""
    need_ir_tools()
    run("clang++-22", *FRAME_FLAGS, *DEBUG_FLAGS, *flags, f"-fmemory-profile-use={profile}",
        "-mllvm", "-print-before=memprof-use", "-mllvm", f"-ir-dump-directory={directory}",
        "-c", source, "-o", "/dev/null")
    module, = directory.iterdir()
    return module


def agreed_allocations(profile, module, *options):
    """The allocations of a match, after checking them and the report lines against opt's."""
    ours = compare.ask_mpdata(MPDATA, profile, module, options)
    assert ours == compare.ask_opt(profile, module, options)
    return ours[0]


def differing_options(seed):
    need_ir_tools()
    return compare.differing_options(MPDATA, seed, draws=1)
