"""A safetensors file that is written a few rows at a time. The library wants every tensor in memory at once."""

import json
import math
from collections.abc import Mapping
from typing import BinaryIO

import numpy as np

_TYPE_NAMES = {"float32": "F32", "bool": "BOOL"}


class StreamedTensors:
    """Tensors of a known number of rows. The first rows that are appended set their names, types and other sizes."""

    def __init__(self, file: BinaryIO, rows: int) -> None:
        self._file, self._rows = file, rows
        self._places: dict[str, int] = {}

    def append(self, tensors: Mapping[str, np.ndarray]) -> None:
        if not self._places:
            self._write_header(tensors)
        for name, rows in tensors.items():
            self._file.seek(self._places[name])
            self._places[name] += self._file.write(rows.astype(rows.dtype.newbyteorder("<"), copy=False).tobytes())

    def _write_header(self, tensors: Mapping[str, np.ndarray]) -> None:
        described, starts, end = {}, {}, 0
        for name, rows in tensors.items():
            shape = [self._rows, *rows.shape[1:]]
            starts[name], end = end, end + math.prod(shape) * rows.itemsize
            offsets = [starts[name], end]
            described[name] = {"dtype": _TYPE_NAMES[rows.dtype.name], "shape": shape, "data_offsets": offsets}
        header = json.dumps(described).encode()
        header += b" " * (-len(header) % 8)
        data_start = self._file.write(len(header).to_bytes(8, "little") + header)
        self._places = {name: data_start + start for name, start in starts.items()}
