"""`backing` and `interval` in a service's life, through tests/allocator/paging.cpp."""
import os
from pathlib import Path

import pytest
from allocator_support import SOURCES, backed, link_flags
from support import run

pytestmark = pytest.mark.unsanitized


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    path = tmp_path_factory.mktemp("paging") / "paging"
    run("clang++-22", "-O1", "-fno-builtin", SOURCES / "paging.cpp", *link_flags(), "-o", path)
    return path


def play(program, scenario, interval=0.1, before=()):
    return run(*before, program, scenario, env={"MPDATA_ALLOC": backed(interval)}, timeout=120)


@pytest.mark.parametrize("scenario", [
    "leave_and_return", "busy_pages_stay", "after_a_fork", "main_thread_exits",
    "futex_wakes_after_fork", "fork_keeps_protections", "closed_output_stays_closed"])
def test_scenario(program, scenario):
    assert play(program, scenario).stderr == ""


@pytest.mark.parametrize("scenario", ["scan_forward", "scan_backward"])
def test_a_scan_is_read_ahead(program, scenario):
    assert play(program, scenario, interval=1).stderr == ""


def test_pages_that_were_used_once_leave_again(program):
    assert play(program, "scanned_pages_leave_again", interval=0.02).stderr == ""


def test_the_pager_outlives_daemon(program):
    done = play(program, "after_daemon")
    assert (done.stdout, done.stderr) == ("left\n", "")


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can change its user")
def test_the_pager_outlives_a_change_of_user(program):
    assert play(program, "after_a_change_of_user").stderr == ""


@pytest.mark.parametrize("scenario, cause", [
    ("after_a_shortage_of_descriptors", "Too many open files"),
    ("fork_without_descriptors", "Too many open files"),
    ("bare_fork_makes_blocks_of_its_own", "_Fork")])
def test_a_hindrance_gets_one_message(program, scenario, cause):
    [message] = play(program, scenario).stderr.splitlines()
    assert cause in message


def test_files_are_made_again_once_the_disk_has_room(program):
    run("strace", "-o", "log", "-e", "fallocate", "-e", "inject=fallocate:error=ENOSPC:when=2",
        program, "fork_without_descriptors", env={"MPDATA_ALLOC": backed()})
    results = [line.endswith("= 0") for line in Path("log").read_text().splitlines()
               if line.startswith("fallocate")]
    assert results[:3] == [True, False, True]


def test_a_fork_that_fails_waits_for_no_child(program):
    play(program, "failed_fork_returns", interval=None,
         before=["strace", "-o", "/dev/null", "-e", "inject=clone:error=EAGAIN"])
