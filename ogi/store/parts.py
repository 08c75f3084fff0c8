"""A block of runs as parquet bytes, and back."""

import hashlib
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from ogi.families.setting import Setting
from ogi.store.manifest import Part

ByRun = NDArray[np.float64]  # A row for each run.


class FinishedPart(NamedTuple):
    part: Part
    files: dict[str, bytes]  # By table.


def bytes_per_run(setting: Setting) -> int:
    """A little above what parquet needs."""
    return 10 * len(setting.checkpoints) + 24 * setting.arms


def encode(setting: Setting, label: str, runs: range, grids: tuple[ByRun, ...], cpu_seconds: float) -> FinishedPart:
    regret, means, pulls, rewards = grids
    files = {
        "regret": _parquet(label, runs, "t", np.array(setting.checkpoints), regret=regret),
        "arms": _parquet(
            label, runs, "arm", np.arange(setting.arms), mean=means, pulls=pulls.astype(np.int64), reward=rewards
        ),
    }
    digests = {table: hashlib.sha256(content).hexdigest() for table, content in files.items()}
    return FinishedPart(Part(start=runs.start, stop=runs.stop, cpu_seconds=cpu_seconds, sha256=digests), files)


def _parquet(label: str, runs: range, key: str, keys: NDArray[np.int64], **values: NDArray[np.generic]) -> bytes:
    columns = {
        "policy": pa.DictionaryArray.from_arrays(np.zeros(len(runs) * len(keys), np.int32), [label]),
        "run": np.repeat(np.arange(runs.start, runs.stop, dtype=np.int64), len(keys)),
        key: np.tile(keys.astype(np.int64), len(runs)),
        **{name: grid.ravel() for name, grid in values.items()},
    }
    sink = pa.BufferOutputStream()
    # Without Arrow's schema, every reader sees `policy` as plain text.
    pq.write_table(
        pa.table(columns),
        sink,
        store_schema=False,
        use_dictionary=["policy", key, "pulls"],
        column_encoding={"run": "DELTA_BINARY_PACKED"},
        write_statistics=["policy", "run"],
    )
    return sink.getvalue().to_pybytes()


def decode(content: bytes, columns: list[str] | None = None) -> pa.Table:
    return pq.ParquetFile(pa.BufferReader(content)).read(columns, use_threads=False)
