"""Each flat type of Arrow, with values and the text that mrjoin gives for them."""

import uuid
from datetime import date, time
from decimal import Decimal

import pyarrow as pa

LONG = "more than twelve bytes, " * 20

# A type, two values, and the text of each.
FLAT = {
    "bool": (pa.bool_(), [True, False], ["true", "false"]),
    "i8": (pa.int8(), [-128, 7], ["-128", "7"]),
    "i16": (pa.int16(), [-32768, 7], ["-32768", "7"]),
    "i32": (pa.int32(), [-(2**31), 7], ["-2147483648", "7"]),
    "i64": (pa.int64(), [-(2**63), 7], [str(-(2**63)), "7"]),
    "u8": (pa.uint8(), [255, 0], ["255", "0"]),
    "u16": (pa.uint16(), [65535, 0], ["65535", "0"]),
    "u32": (pa.uint32(), [2**32 - 1, 0], ["4294967295", "0"]),
    "u64": (pa.uint64(), [2**64 - 1, 0], [str(2**64 - 1), "0"]),
    "f16": (pa.float16(), [-1.5, 2**-24], ["-1.5", "6e-08"]),
    "f32": (pa.float32(), [0.1, float("inf")], ["0.1", "inf"]),
    "f64": (pa.float64(), [0.1, 1e300], ["0.1", "1e+300"]),
    "decimal": (pa.decimal128(9, 2), [Decimal("-0.05"), Decimal("12.50")], ["-0.05", "12.50"]),
    "decimal38": (pa.decimal128(38, 0), [1 - 10**38, 0], ["-" + "9" * 38, "0"]),
    "decimal76": (pa.decimal256(76, 1), [Decimal("9" * 75), 0], ["9" * 75 + ".0", "0.0"]),
    "date": (pa.date32(), [date(1, 2, 3), date(2024, 2, 29)], ["0001-02-03", "2024-02-29"]),
    "time": (pa.time32("ms"), [time(0), time(1, 2, 3, 4000)], ["00:00:00", "01:02:03.004"]),
    "time_us": (pa.time64("us"), [time(23), time(0, 0, 0, 1)], ["23:00:00", "00:00:00.000001"]),
    "local": (
        pa.timestamp("ns"),
        [-1, 0],
        ["1969-12-31T23:59:59.999999999", "1970-01-01T00:00:00"],
    ),
    "utc": (
        pa.timestamp("us", "UTC"),
        [500_000, 0],
        ["1970-01-01T00:00:00.500Z", "1970-01-01T00:00:00Z"],
    ),
    "duration": (pa.duration("ms"), [-1500, 0], ["-PT1.500S", "PT0S"]),
    "text": (pa.string(), ['a,"é"\n', LONG], ['a,"é"\n', LONG]),
    "large": (pa.large_string(), ["a", LONG], ["a", LONG]),
    "view": (pa.string_view(), ["twelve bytes", LONG], ["twelve bytes", LONG]),
    "binary": (pa.binary(), [b"\x01", b"b"], ["\x01", "b"]),
    "fixed": (pa.binary(2), [b"ab", b"cd"], ["ab", "cd"]),
    "uuid": (
        pa.uuid(),
        [uuid.UUID(int=n).bytes for n in (0x0123456789ABCDEF << 60, 1)],
        [str(uuid.UUID(int=n)) for n in (0x0123456789ABCDEF << 60, 1)],
    ),
}


def column(name: str, repeat: int = 1) -> pa.Array:
    kind, values, _ = FLAT[name]
    return pa.array([values[0], None, values[1]] * repeat, kind)


def texts_of(name: str, repeat: int = 1) -> list[str | None]:
    first, second = FLAT[name][2]
    return [first, None, second] * repeat
