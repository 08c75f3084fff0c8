"""Turn a block of runs into parquet bytes, and back."""

import hashlib
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from ogi.experiments.store.manifest import Part

ByRun = NDArray[Any]  # The first axis is the run.


class TableValues(NamedTuple):
    """One table's numbers, with an axis for the run and one for each key."""

    keys: dict[str, Sequence[int]]
    values: dict[str, ByRun]


class FinishedPart(NamedTuple):
    part: Part
    files: dict[str, bytes]  # By table.


def encode(
    label: str, runs: range, tables: Mapping[str, TableValues], cpu_seconds: float
) -> FinishedPart:
    """Return the part that holds these runs' numbers."""
    rows = {name: _rows(runs, table) for name, table in tables.items()}
    return labelled(label, runs, rows, cpu_seconds)


def labelled(
    label: str, runs: range, tables: Mapping[str, pa.Table], cpu_seconds: float
) -> FinishedPart:
    """Return the part that holds these tables, each with a first column of the label."""
    files = {name: _parquet(label, table) for name, table in tables.items()}
    digests = {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}
    part = Part(start=runs.start, stop=runs.stop, cpu_seconds=cpu_seconds, sha256=digests)
    return FinishedPart(part, files)


def _rows(runs: range, table: TableValues) -> pa.Table:
    keys = {"run": runs, **table.keys}
    grids = np.meshgrid(*(np.array(values, np.int64) for values in keys.values()), indexing="ij")
    columns = dict(zip(keys, grids, strict=True)) | table.values
    return pa.Table.from_arrays(list(map(_as_arrow, columns.values())), list(columns))


def _parquet(label: str, table: pa.Table) -> bytes:
    sink = pa.BufferOutputStream()
    text = label.encode()
    ends = np.array([0, len(text)], np.int32)
    dictionary = pa.StringArray.from_buffers(1, pa.py_buffer(ends), pa.py_buffer(text))
    labels = pa.DictionaryArray.from_arrays(_as_arrow(np.zeros(len(table), np.int32)), dictionary)
    # Without Arrow's schema, every reader sees `policy` as plain text.
    pq.write_table(
        table.add_column(0, "policy", labels),
        sink,
        store_schema=False,
        compression="zstd",
        use_dictionary=["policy", "t", "arm", "pulls"],
        column_encoding={"run": "DELTA_BINARY_PACKED"},
        write_statistics=["policy", "run"],
    )
    return sink.getvalue().to_pybytes()


def decode(content: bytes, columns: list[str] | None = None) -> pa.Table:
    return pq.ParquetFile(pa.BufferReader(content)).read(columns, use_threads=False)


# Arrow's own conversions import pandas, which would take a fifth of a short simulation's time.
def _as_arrow(values: NDArray[Any]) -> pa.Array:
    buffer = pa.py_buffer(np.ascontiguousarray(values))
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), values.size, [None, buffer])


def as_numpy(column: pa.ChunkedArray) -> NDArray[Any]:
    return np.concatenate([np.from_dlpack(chunk) for chunk in column.chunks])
