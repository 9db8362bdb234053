"""What `mpdata flags` prints, wherever and however mpdata is installed."""
import os
import shutil
from pathlib import Path

import pytest
from hint_support import flags
from support import EXAMPLE, MPDATA, mpdata, run


def install_command(prefix):
    """The command alone, with an empty file for the allocator beside it."""
    Path(prefix).mkdir(parents=True)
    Path(prefix, "libmpdata-alloc.so").touch()
    return shutil.copy(MPDATA, prefix)


@pytest.mark.unsanitized
@pytest.mark.parametrize("directory, is_searched", [
    ("/usr/lib", True), ("/usr/lib64", True), ("/usr/lib/aarch64-linux-gnu", True),
    ("/usr/lib/aarch64-linux-gnu/mpdata", False), ("/usr/local/lib", False), ("/opt/lib", False)])
def test_only_a_private_directory_gets_a_run_path(directory, is_searched):
    if run("unshare", "-rm", "true", status=None).returncode:
        pytest.skip("this system allows no mount namespace")
    install_command(f"root{directory}")
    os.mkdir("root/proc")
    for word in run("ldd", MPDATA, status=None).stdout.split():
        if word.startswith("/"):
            Path(f"root{word}").parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(word, f"root{word}")
    words = run("unshare", "-rm", "sh", "-c", "mount --rbind /proc root/proc && "
                f"unshare --root=root {directory}/mpdata flags link").stdout.split()
    assert any("-lmpdata-alloc" in word for word in words)
    assert [word.split("/", 1)[0] for word in words if word.endswith(directory)] == (
        [] if is_searched else ["-L", "-Wl,-rpath="])


@pytest.mark.parametrize("built", [None, 19, 22])
def test_a_plugin_is_given_only_to_its_own_release(built):
    command = install_command("bin")
    if built:
        Path(f"bin/plugin-llvm-{built}.so").touch()
    for clang in 19, 22, 23:
        done = run(command, "flags", "link", "-q", "--for-clang", clang)
        assert ("plugin-llvm" in done.stdout) == (clang == built)
        assert (f"no plug-in for clang {clang}" in done.stderr) == (clang != built)
        assert (f"--for-clang {built}" in done.stderr) == (built not in (None, clang))
    assert run(command, "flags", "link", "--no-plugin").stderr == ""


@pytest.mark.parametrize("clang", [19, 22])
def test_only_an_older_clang_gets_the_flag_that_clang_tidy_would_obey(clang):
    command = install_command("bin")
    Path(f"bin/plugin-llvm-{clang}.so").touch()
    words = run(command, "flags", "compile", "p.memprofdata", "--for-clang", clang).stdout
    assert "-fpass-plugin=" in words
    assert ("-fplugin=" in words) == (clang == 19)


@pytest.mark.parametrize("words, cause", [
    (["compile"], "name a step"), (["link", "--for-clang", "16"], "clang 17"),
    (["link", "--audit", "--for-clang", "19"], "clang 20"), (["link", "--fields"], "instrument"),
    (["instrument", "--static"], "step link")])
def test_flags_refuses_what_cannot_work(words, cause):
    done = mpdata("flags", *words, status=2)
    assert cause in done.stderr and done.stdout == ""


def test_flags_names_the_file_and_the_allocator():
    mpdata("merge", EXAMPLE, "-o", "p.mpd")
    mpdata("merge", EXAMPLE, "-o", "p.memprofdata")
    assert "--tune" in mpdata("flags", "compile", "p.mpd", status=1).stderr
    assert "mpdata-alloc" not in mpdata("flags", "link", "--no-allocator").stdout
    Path("p.memprofdata").rename("it's $HOME.memprofdata")
    assert f"-fmemory-profile-use={Path.cwd()}/it's $HOME.memprofdata" in flags(
        "compile", "it's $HOME.memprofdata")
