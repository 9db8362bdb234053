"""What `mpdata flags` prints, wherever and however mpdata is installed."""
import os
import shutil
from pathlib import Path

import pytest
from support import MPDATA, run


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
