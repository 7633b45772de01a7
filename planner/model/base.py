"""Base types of the data model.

Models are plain frozen dataclasses. Their annotations state each field's limits and label once: pydantic checks
files against them, and the window builds its forms from them.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Annotated, Any, ClassVar, TypedDict

import numpy as np
from annotated_types import Ge, Le
from numpy.typing import ArrayLike, NDArray
lazy from pydantic_core import core_schema

MAX_ARRAY_SIZE = 4_000_000  # of an ArrayField
_MIN_RUN_LENGTH_ARRAY_SIZE, _MIN_MEAN_RUN_LENGTH = 10_000, 4

FloatArray = NDArray[np.float64]
IndexArray = NDArray[np.intp]
BoolArray = NDArray[np.bool_]

Coordinate = Annotated[float, Ge(-1e9), Le(1e9)]
Point = tuple[Coordinate, Coordinate]
Bounds = tuple[float, float, float, float]  # min x, min y, max x, max y
MinuteOfDay = Annotated[int, Ge(0), Le(24 * 60 - 1)]


def to_point(xy: FloatArray) -> Point:
    return float(xy[0]), float(xy[1])


def to_bounds(points: ArrayLike) -> Bounds:
    """Return the bounding box of one or more points."""
    xy = np.asarray(points, dtype=float).reshape(-1, 2)
    return *to_point(xy.min(axis=0)), *to_point(xy.max(axis=0))


class Model:
    """The base class of every saved value."""

    __pydantic_config__: ClassVar[dict[str, Any]] = {"extra": "forbid", "allow_inf_nan": False}

    def __getstate__(self) -> dict[str, Any]:
        """Omit cached properties, such as spatial indexes, from pickles and copies. They are rebuilt on demand."""
        model_type: type = type(self)
        cached = _get_cached_property_names(model_type)
        attributes = vars(self).copy()  # another thread may be caching a property
        return {name: value for name, value in attributes.items() if name not in cached}


@cache
def _get_cached_property_names(model_type: type) -> frozenset[str]:
    return frozenset(name for name in dir(model_type) if isinstance(getattr(model_type, name, None), cached_property))


@dataclass(frozen=True)
class FieldMeta:
    """How a form presents a field. `blank` is what an empty value means."""

    label: str
    help: str = ""
    unit: str = ""
    blank: str = ""
    option_labels: Mapping[int, str] = frozendict()  # for a Literal; the default is the capitalized value


@dataclass(frozen=True)
class ArrayField:
    """Marks a field that is a 2-D array in memory.

    In a file it is a list of rows or, if it is large and mostly uniform, a run-length encoding in row-major order.
    """

    dtype: type[np.generic]

    def __get_pydantic_core_schema__(self, source: Any, handler: Any) -> Any:
        encodings = (
            list[list[float]] | _RunLengthEncoding[float]
            if self.dtype is np.float64
            else list[list[_TileIndex]] | _RunLengthEncoding[_TileIndex]
        )
        return core_schema.no_info_after_validator_function(
            self._decode_array,
            handler.generate_schema(encodings),
            serialization=core_schema.plain_serializer_function_ser_schema(_encode_array),
        )

    def _decode_array(self, encoding: list[list[float]] | _RunLengthEncoding[float]) -> NDArray[Any]:
        if isinstance(encoding, list):
            return np.array(encoding, dtype=self.dtype)
        if sum(encoding["run_lengths"]) > MAX_ARRAY_SIZE:
            raise ValueError(f"its runs exceed the limit of {MAX_ARRAY_SIZE:,} values")
        values: NDArray[Any] = np.array(encoding["values"], dtype=self.dtype)
        return values.repeat(encoding["run_lengths"]).reshape(-1, encoding["column_count"])


_TileIndex = Annotated[int, Ge(-1), Le(np.iinfo(np.int16).max)]
_Count = Annotated[int, Ge(1), Le(MAX_ARRAY_SIZE)]


class _RunLengthEncoding[T](TypedDict):
    column_count: _Count
    values: list[T]
    run_lengths: list[_Count]


def _encode_array(array: NDArray[Any]) -> object:
    values = array.ravel()
    run_starts = np.flatnonzero(np.concatenate([[True], values[1:] != values[:-1]]))
    if values.size < _MIN_RUN_LENGTH_ARRAY_SIZE or values.size < _MIN_MEAN_RUN_LENGTH * len(run_starts):
        return array.tolist()
    run_lengths = np.diff(run_starts, append=values.size)
    return _RunLengthEncoding(
        column_count=array.shape[1], values=values[run_starts].tolist(), run_lengths=run_lengths.tolist()
    )
