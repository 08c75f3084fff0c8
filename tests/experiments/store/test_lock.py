"""Where the file system has no locks."""

import errno
import os
import socket
import time

import pytest

from ogi import OgiError
from ogi.experiments.store.lock import LEASE_SECONDS, locked

fcntl = pytest.importorskip("fcntl")


@pytest.fixture
def lease(tmp_path, monkeypatch):
    def unsupported(*arguments):
        raise OSError(errno.ENOSYS, "Function not implemented")

    monkeypatch.setattr(fcntl, "flock", unsupported)
    (tmp_path / ".ogi").mkdir()
    return tmp_path / ".ogi" / "lease"


def test_one_writer_at_a_time(tmp_path, lease):
    with locked(tmp_path), pytest.raises(OgiError, match="in use"), locked(tmp_path):
        pass
    assert not lease.exists()


def test_a_run_killed_on_another_node_blocks_the_folder_only_briefly(tmp_path, lease):
    lease.write_text("4242 on node17")
    with (
        pytest.raises(OgiError, match=r"4242 on node17\. If that was killed, .* or delete"),
        locked(tmp_path),
    ):
        pass
    os.utime(lease, (time.time() - LEASE_SECONDS - 1,) * 2)
    with locked(tmp_path):
        assert lease.read_text().startswith(f"{os.getpid()} on")


def test_a_run_killed_on_this_node_does_not_block_it(tmp_path, lease):
    lease.write_text(f"{2**30} on {socket.gethostname()}")
    with locked(tmp_path):
        assert lease.read_text().startswith(f"{os.getpid()} on")
