"""The manual's recipe for many machines, over a real sshd on the loopback address."""
import os
import re
import shutil
import socket
import subprocess
import time
from pathlib import Path

import pytest
from support import BUILD, ROOT, merged, need, record, run

SSHD = "/usr/sbin/sshd"


def wait_for(server, port):
    for _ in range(400):
        assert server.poll() is None, Path("sshd.log").read_text()
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(0.05)
    pytest.fail("sshd does not listen")


@pytest.fixture
def ssh(tmp_path):
    """An ssh command for which every host is the test's server, with its home in `remote`."""
    need(SSHD)
    for key in "host_key", "user_key":
        run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    remote = tmp_path / "remote"
    remote.mkdir()
    Path("sshd_config").write_text(f"""\
ListenAddress 127.0.0.1:{port}
HostKey {tmp_path}/host_key
AuthorizedKeysFile {tmp_path}/user_key.pub
AuthenticationMethods publickey
StrictModes no
PidFile none
SetEnv HOME={remote}
ForceCommand cd {remote} && echo "$SSH_ORIGINAL_COMMAND" >>{tmp_path}/commands && \
PATH={BUILD}:$PATH sh -c "$SSH_ORIGINAL_COMMAND"
""")
    Path("known_hosts").write_text("server " + Path("host_key.pub").read_text())
    Path("ssh_config").write_text(f"""\
HostName 127.0.0.1
Port {port}
HostKeyAlias server
UserKnownHostsFile {tmp_path}/known_hosts
IdentityFile {tmp_path}/user_key
BatchMode yes
""")
    if os.geteuid() == 0:  # then sshd insists on it, and only its service would make it
        Path("/run/sshd").mkdir(mode=0o755, exist_ok=True)
    with subprocess.Popen([SSHD, "-D", "-f", tmp_path / "sshd_config", "-E", "sshd.log"]) as server:
        try:
            wait_for(server, port)
            yield f"ssh -F {tmp_path}/ssh_config"
        finally:
            server.terminate()


@pytest.mark.unsanitized
def test_the_recipe_over_ssh_gives_the_bytes_of_one_merge(ssh, small, tmp_path):
    recipe, = re.findall(r"```console\n(parallel -S .*?)```",
                         (ROOT / "docs" / "merging.md").read_text(), re.DOTALL)
    Path("runs").mkdir()
    shutil.copy(small.prog, "prog")
    runs = [shutil.move(record(tmp_path / "prog", f"raw.{requests}", requests), "runs")
            for requests in (10, 20, 30, 40)]
    run("bash", "-euc", recipe, timeout=120,
        env={"PATH": f"{BUILD}:{os.environ['PATH']}", "HOME": str(tmp_path), "PARALLEL_SSH": ssh,
             "PARALLEL": "--will-cite"})
    assert Path("fleet.mpd").read_bytes() == merged(*runs, "--profiled-binary", "prog")
    assert Path("commands").read_text().count("rsync --server --sender") == len(runs)
    assert not [path for path in Path("remote").rglob("*") if path.is_file()]
