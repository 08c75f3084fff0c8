import errno

import pytest

from ogi import OgiError
from ogi.experiments.store.files import locked

fcntl = pytest.importorskip("fcntl", reason="Windows has no flock")


@pytest.mark.filterwarnings("ignore:flock")
def test_one_writer_at_a_time_where_the_file_system_has_no_locks(tmp_path, monkeypatch):
    def unsupported(*arguments):
        raise OSError(errno.ENOSYS, "Function not implemented")

    monkeypatch.setattr(fcntl, "flock", unsupported)
    for _ in range(2):
        with locked(tmp_path), pytest.raises(OgiError, match="in use"), locked(tmp_path):
            pass


@pytest.mark.parametrize("number", [errno.ENOLCK, errno.EOPNOTSUPP])
def test_a_lock_that_fails_in_another_way_is_refused(tmp_path, monkeypatch, number):
    def failing(*arguments):
        raise OSError(number, "No locks available")

    monkeypatch.setattr(fcntl, "flock", failing)
    with pytest.raises(OgiError, match=r"cannot lock .*No locks available.*`out`"):
        locked(tmp_path)
