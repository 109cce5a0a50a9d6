"""A safetensors file that is written a few rows at a time. The library wants every tensor in memory at once."""

import json
import math
from collections.abc import Iterator, Mapping
from typing import Any, BinaryIO

import numpy as np

# In the order in which the library lays tensors out: widest first, which keeps each one aligned.
_TYPE_NAMES = {
    "int64": "I64",
    "float64": "F64",
    "float32": "F32",
    "int32": "I32",
    "int16": "I16",
    "uint8": "U8",
    "bool": "BOOL",
}
_BYTES_PER_READ = 1 << 20


class StreamedTensors:
    """Tensors of a known number of rows. The first that are appended set their names, order, types and other sizes."""

    def __init__(
        self, file: BinaryIO, rows: int | Mapping[str, int], metadata: Mapping[str, str] | None = None
    ) -> None:
        self._file, self._rows, self._metadata = file, rows, metadata
        self._described: dict[str, dict[str, Any]] = {}
        self._places: dict[str, int] = {}
        self._data_start = 0

    def append(self, tensors: Mapping[str, np.ndarray]) -> None:
        if not self._places:
            self._lay_out(tensors)
        for name, rows in tensors.items():
            self._file.seek(self._data_start + self._places[name])
            self._places[name] += self._file.write(rows.astype(rows.dtype.newbyteorder("<"), copy=False).tobytes())

    @property
    def names(self) -> list[str]:
        return list(self._described)

    @property
    def is_complete(self) -> bool:
        """Whether each tensor has had as many rows as were declared."""
        return all(self._places[name] == tensor["data_offsets"][1] for name, tensor in self._described.items())

    def read_back(self, name: str) -> Iterator[bytes]:
        start, end = self._described[name]["data_offsets"]
        for place in range(start, end, _BYTES_PER_READ):
            self._file.seek(self._data_start + place)
            yield self._file.read(min(_BYTES_PER_READ, end - place))

    def replace_metadata(self, metadata: Mapping[str, str]) -> None:
        """Fill in what was not known at the start. The tensors cannot move, so it must be as long as the first."""
        self._metadata = metadata
        if len(header := self._header()) != self._data_start:
            raise ValueError("The new metadata has another length than the old.")
        self._file.seek(0)
        self._file.write(header)

    def _lay_out(self, tensors: Mapping[str, np.ndarray]) -> None:
        end = 0
        for name, rows in tensors.items():
            shape = [self._rows[name] if isinstance(self._rows, Mapping) else self._rows, *rows.shape[1:]]
            self._places[name], end = end, end + math.prod(shape) * rows.itemsize
            offsets = [self._places[name], end]
            self._described[name] = {"dtype": _TYPE_NAMES[rows.dtype.name], "shape": shape, "data_offsets": offsets}
        self._data_start = self._file.write(self._header())

    def _header(self) -> bytes:
        content = ({"__metadata__": dict(self._metadata)} if self._metadata else {}) | self._described
        header = json.dumps(content, separators=(",", ":"), ensure_ascii=False).encode()
        header += b" " * (-len(header) % 8)
        return len(header).to_bytes(8, "little") + header


def in_library_order(tensors: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
    types = list(_TYPE_NAMES)
    return dict(sorted(tensors.items(), key=lambda item: (types.index(item[1].dtype.name), item[0])))
