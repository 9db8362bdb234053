"""Recording programs, and looking at the result."""
import collections
import contextlib
import os
import signal
import subprocess
from pathlib import Path

from support import BUILD, MPDATA, mpdata, mpdata_json

SOURCES = Path(__file__).parent / "recorded"
LIBRARY = BUILD / "libmpdata-record.so"
FIGURES = "allocations", "bytes", "peak_bytes", "live_bytes"


def recorded(*command, options=(), env=None, **settings):
    """Records into out.mpd."""
    return mpdata("record", "-o", "out.mpd", *options, *command, env=env, **settings)


@contextlib.contextmanager
def recording(*command, options=(), **settings):
    """`record`, running in a process group of its own, with pipes for its streams."""
    with subprocess.Popen([MPDATA, "record", "-o", "out.mpd", *options, *command], text=True,
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE,
                          preexec_fn=os.setpgrp, **settings) as process:
        try:
            yield process
        finally:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)


def contexts(profile="out.mpd"):
    return mpdata_json("top", "-n", "0", "--all-frames", profile)["rows"]


def functions_of(row):
    return [frame["function"] for frame in row["stack"]]


def sites(profile="out.mpd"):
    """The FIGURES of each function that called an allocator."""
    sums = collections.defaultdict(lambda: (0,) * len(FIGURES))
    for row in contexts(profile):
        name = functions_of(row)[0]
        sums[name] = tuple(old + row[figure] for old, figure in zip(sums[name], FIGURES))
    return dict(sums)


def context_of(function, profile="out.mpd"):
    [row] = [row for row in contexts(profile) if functions_of(row)[0] == function]
    return row
