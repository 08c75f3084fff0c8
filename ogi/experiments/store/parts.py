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
    """A part with the contents of its files."""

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
    return pa.table({name: values.ravel() for name, values in columns.items()})


def _parquet(label: str, table: pa.Table) -> bytes:
    sink = pa.BufferOutputStream()
    labels = pa.DictionaryArray.from_arrays(np.zeros(len(table), np.int32), [label])
    # Without Arrow's schema, every reader sees `policy` as plain text.
    pq.write_table(
        table.add_column(0, "policy", labels),
        sink,
        store_schema=False,
        use_dictionary=["policy", "t", "arm", "pulls"],
        column_encoding={"run": "DELTA_BINARY_PACKED"},
        write_statistics=["policy", "run"],
    )
    return sink.getvalue().to_pybytes()


def decode(content: bytes, columns: list[str] | None = None) -> pa.Table:
    return pq.ParquetFile(pa.BufferReader(content)).read(columns, use_threads=False)
