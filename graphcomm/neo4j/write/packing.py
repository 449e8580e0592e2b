"""Arrays and Neo4j's property values as compressed bytes, and back exactly.

The bytes are a NumPy archive under Zstandard. Its member ``header`` is JSON, in which ``{kind: content}``
stands for anything but a scalar or a list. Nothing is pickled, so what a database holds runs no code.
"""

import json
from collections.abc import Callable, Mapping
from datetime import date, datetime, time, timedelta, timezone
from io import BytesIO
from typing import Any
from uuid import UUID

import numpy as np
import pyarrow as pa
import pytz
from neo4j.spatial import CartesianPoint, WGS84Point
from neo4j.time import Date, DateTime, Duration, Time
from neo4j.vector import Vector

from graphcomm.errors import RefusedError

_SCALARS = {type(None), bool, int, float, str}


def _datetime(text: str, zone: str | None) -> DateTime:
    moment = DateTime.from_iso_format(text)
    if moment.tzinfo and not zone:
        return moment.replace(tzinfo=timezone(moment.utcoffset() or timedelta()))
    # The driver's DateTime has no fold, so only a zone of pytz tells apart the two 2:30s of an autumn night.
    return moment.astimezone(pytz.timezone(zone)) if zone else moment


def _zone(moment: DateTime | datetime) -> str | None:
    """None for an offset. The driver reads the offset Z as the zone UTC, which is far rarer."""
    zone = getattr(moment.tzinfo, "zone", None) or getattr(moment.tzinfo, "key", None)
    return None if zone == "UTC" else zone


# What JSON lacks: the type, to a list of scalars, and back. A datetime is also a date, so it comes first.
_KINDS: dict[str, tuple[Any, Callable[[Any], list[Any]], Callable[..., Any]]] = {
    "bytes": (bytes | bytearray, lambda x: [x.hex()], bytes.fromhex),
    "uuid": (UUID, lambda x: [str(x)], UUID),
    "datetime": (DateTime | datetime, lambda x: [x.isoformat(), _zone(x)], _datetime),
    "date": (Date | date, lambda x: [x.isoformat()], Date.from_iso_format),
    "time": (Time | time, lambda x: [x.isoformat()], Time.from_iso_format),
    "duration": (
        Duration,
        lambda x: [x.months, x.days, x.seconds, x.nanoseconds],
        lambda months, days, seconds, ns: Duration(months=months, days=days, seconds=seconds, nanoseconds=ns),
    ),
    "cartesian": (CartesianPoint, list, lambda *x: CartesianPoint(x)),
    "wgs84": (WGS84Point, list, lambda *x: WGS84Point(x)),
    "vector": (Vector, lambda x: [x.raw().hex(), x.dtype.value], lambda x, of: Vector(bytes.fromhex(x), of)),
    "tuple": (tuple, list, lambda *x: x),
}


def pack(value: Any) -> bytes:
    """Lists and mappings of arrays and property values, as bytes."""
    arrays: dict[str, Any] = {}
    header = json.dumps(_encode(value, arrays)).encode()
    np.savez(archive := BytesIO(), header=np.frombuffer(header, np.uint8), **arrays)
    with pa.CompressedOutputStream(packed := pa.BufferOutputStream(), "zstd") as stream:
        stream.write(archive.getbuffer())
    return packed.getvalue().to_pybytes()


def unpack(data: bytes) -> Any:
    with pa.CompressedInputStream(pa.BufferReader(data), "zstd") as stream:
        archive = np.lib.npyio.NpzFile(BytesIO(stream.read()), allow_pickle=False)
    return json.loads(archive["header"].tobytes(), object_hook=lambda tagged: _decode(tagged, archive))


def _encode(value: Any, arrays: dict[str, np.ndarray]) -> Any:
    if isinstance(value, np.generic):
        value = value.item()
    if type(value) in _SCALARS:
        return value
    if isinstance(value, list):
        return value if set(map(type, value)) <= _SCALARS else [_encode(item, arrays) for item in value]
    if isinstance(value, Mapping):
        return {"dict": [_encode(list(pair), arrays) for pair in value.items()]}
    if isinstance(value, np.ndarray):
        if value.dtype.hasobject:
            return {"objects": _encode(value.tolist(), arrays)}
        arrays[member := f"array_{len(arrays)}"] = value
        return {"array": member}
    for kind, (of_type, to_list, _) in _KINDS.items():
        if isinstance(value, of_type):
            return {kind: _encode(to_list(value), arrays)}
    raise RefusedError(
        f"cannot keep the value {value!r} for undo, so nothing was written; upgrade graphcomm and the driver"
    )


def _decode(tagged: dict[str, Any], arrays: Mapping[str, np.ndarray]) -> Any:
    ((kind, content),) = tagged.items()
    if kind == "array":
        return arrays[content]
    if kind == "objects":
        return np.fromiter(content, object, len(content))
    return dict(content) if kind == "dict" else _KINDS[kind][2](*content)
