import errno

import pytest

from ogi import OgiError
from ogi.experiments.store.files import locked

fcntl = pytest.importorskip("fcntl")


@pytest.mark.filterwarnings("ignore:flock")
def test_one_writer_at_a_time_where_the_file_system_has_no_locks(tmp_path, monkeypatch):
    def unsupported(*arguments):
        raise OSError(errno.ENOSYS, "Function not implemented")

    monkeypatch.setattr(fcntl, "flock", unsupported)
    for _ in range(2):
        with locked(tmp_path), pytest.raises(OgiError, match="in use"), locked(tmp_path):
            pass
