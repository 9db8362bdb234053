"""Building and running programs with libmpdata-alloc."""
import functools
import shlex

import pytest
from support import BUILD, ROOT, mpdata, run

SOURCES = ROOT / "tests" / "allocator"


@functools.cache
def link_flags(*options):
    return shlex.split(mpdata("flags", "link", *options).stdout)


@functools.cache
def build_file_system():
    return run("stat", "-f", "-c", "%T", BUILD).stdout.strip()


def backed(interval=None):
    """A setting with `backing` in the build directory, as /tmp is often in memory."""
    if build_file_system() in ("tmpfs", "btrfs", "zfs"):
        pytest.skip("the build directory is not on a disk that can back memory")
    return f"backing={BUILD}" + (f":interval={interval}" if interval else "")
