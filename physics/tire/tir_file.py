"""Reads a `.tir` file: its text, its model and its units."""

import codecs
import math
import re
from typing import NamedTuple

from physics.core.errors import InputError, nearest
from physics.tire.coefficients import DEFAULTS, REQUIRED

VERSIONS = {5: 5, 6: 5, 21: 5, 52: 5, 61: 6, 62: 6}
"""The generation of the equations, by FITTYP. Its 6 and 21 both mean Magic Formula 5.2."""
FORMATS = {"", "USER", "PAC2002", "MF05", "MF52", "MF61", "MF62", "MFTYRE", "MFSWIFT", "SWIFTTYRE"}
READABLE = "Only Magic Formula 5.2, PAC2002, 6.1 and 6.2 can be read."
MAX_SIZE = 1e12  # of any number; a file with more is damaged
SHOWN_LENGTH = 40  # characters of a bad value, in a message
REAL_PRESSURES = (1e4, 1e7)  # Pa

POUND, GRAVITY, INCH = 0.45359237, 9.80665, 0.0254
SPELLINGS = {
    "LENGTH": {
        "meter metre m": 1.0,
        "millimeter millimetre mm": 1e-3,
        "centimeter centimetre cm": 1e-2,
        "kilometer kilometre km": 1e3,
        "inch inches in": INCH,
        "foot feet ft": 12 * INCH,
        "mile": 63360 * INCH,
    },
    "FORCE": {
        "newton n": 1.0,
        "kilonewton knewton kn": 1e3,
        "decanewton dekanewton dan": 10.0,
        "millinewton": 1e-3,
        "poundforce pound lbf lb": POUND * GRAVITY,
        "kpoundforce kip": 1e3 * POUND * GRAVITY,
        "ounceforce": POUND * GRAVITY / 16,
        "kilogramforce kgforce kgf": GRAVITY,
        "dyne": 1e-5,
    },
    "ANGLE": {"radian rad": 1.0, "degree deg": math.pi / 180},
    "TIME": {"second sec s": 1.0, "millisecond ms": 1e-3, "minute min": 60.0, "hour": 3600.0},
    "PRESSURE": {
        "pascal pa": 1.0,
        "kilopascal kpascal kpa": 1e3,
        "megapascal mpa": 1e6,
        "bar": 1e5,
        "psi": POUND * GRAVITY / INCH**2,
    },
}
"""Each unit's size in SI. A plural is taken too."""

STANDARD_SECTION = re.compile(
    r"MODEL|DIMENSIONS?|OPERATING_CONDITIONS|VERTICAL|STRUCTURAL|\w+_(RANGE|COEFFICIENTS)"
)
SECTION = re.compile(r"\[\s*(\w+)\s*\]")
NUMBER = re.compile(r"[+-]?(\d+(\.\d*)?|\.\d+)([ED][+-]?\d+)?", re.ASCII)


class Entry(NamedTuple):
    text: str  # in capitals
    line: int


class TirFile(NamedTuple):
    values: dict[str, float]  # in SI, with defaults. A quantity that the file lacks is 0
    version: int  # 5 or 6
    is_right: bool  # whether it was measured as a right-hand tire


def read_tir(data: bytes) -> TirFile:
    entries, units = _entries(data)
    version = _version(entries)
    if missing := [name for name in REQUIRED if name not in entries]:
        if len(missing) > len(REQUIRED) // 2:
            raise InputError(f"it holds no Magic Formula tire: it lacks {', '.join(missing)}.")
        raise InputError(f"it lacks {', '.join(missing)}, for which there is no default.")
    values = {name: _number(entries, name, default) for name, default in DEFAULTS.items()}
    values |= {name: _number(entries, name) * size for name, size in _sizes(units, entries).items()}
    return TirFile(values, version, entries.get("TYRESIDE", Entry("", 0)).text == "RIGHT")


def _entries(data: bytes) -> tuple[dict[str, Entry], dict[str, Entry]]:
    """All `KEY = value` lines, and those of `[UNITS]`. A standard section beats a vendor's."""
    is_wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    text = data.decode("utf-16" if is_wide else "utf-8-sig", errors="replace")
    standard: dict[str, Entry] = {}
    other: dict[str, Entry] = {}
    units: dict[str, Entry] = {}
    section = other
    for number, line in enumerate(re.split(r"\r\n|\r|\n", text.upper()), 1):
        line = line.partition("$")[0].partition("!")[0].strip()
        key, _, value = line.partition("=")
        if header := SECTION.match(line):
            is_standard = STANDARD_SECTION.fullmatch(header[1])
            section = units if header[1] == "UNITS" else standard if is_standard else other
        elif value := value.strip().strip("'\"").strip():
            section[key.strip()] = Entry(value, number)
    return other | standard, units


def _shown(entry: Entry) -> str:
    return repr(entry.text[:SHOWN_LENGTH])


def _number(entries: dict[str, Entry], name: str, default: float = 0.0) -> float:
    if (entry := entries.get(name)) is None:
        return default
    value = float(entry.text.replace("D", "E")) if NUMBER.fullmatch(entry.text) else math.nan
    if not abs(value) <= MAX_SIZE:
        reason = f"must be a number within ±{MAX_SIZE:g}, not {_shown(entry)}"
        raise InputError(f"line {entry.line}: {name} {reason}.")
    return value


def _version(entries: dict[str, Entry]) -> int:
    stated = entries.get("PROPERTY_FILE_FORMAT", Entry("", 0))
    model = re.sub(r"[\s_.-]", "", stated.text)
    if model not in FORMATS:
        raise InputError(f"its model is {_shown(stated)}. {READABLE}")
    if "FITTYP" not in entries:
        return 6 if "NOMPRES" in entries and model not in ("PAC2002", "MF05", "MF52") else 5
    if (fit := _number(entries, "FITTYP")) not in VERSIONS:
        raise InputError(f"its model is FITTYP = {fit:g}. {READABLE}")
    return VERSIONS[int(fit)]


def _unit(units: dict[str, Entry], quantity: str, default: float = 1.0) -> float:
    if (entry := units.get(quantity)) is None:
        return default
    sizes = {name: size for names, size in SPELLINGS[quantity].items() for name in names.split()}
    word = re.sub(r"[\s_-]", "", entry.text[:SHOWN_LENGTH].lower())
    if size := sizes.get(word) or sizes.get(word.removesuffix("s")):
        return size
    offer = nearest(word, sizes)
    raise InputError(f"line {entry.line}: {_shown(entry)} is no unit of {quantity}. {offer}")


def _sizes(units: dict[str, Entry], entries: dict[str, Entry]) -> dict[str, float]:
    """For each quantity, its unit in SI. The coefficients are for radians in every file."""
    length, force, angle, time = (_unit(units, n) for n in ("LENGTH", "FORCE", "ANGLE", "TIME"))
    pressure, (low, high) = _unit(units, "PRESSURE", force / length**2), REAL_PRESSURES
    nominal = _number(entries, "NOMPRES")
    if low <= nominal <= high and not low <= nominal * pressure <= high:
        pressure = 1.0  # its other units were converted, and its pressures left in pascals
    rates = ("VERTICAL_STIFFNESS", "LONGITUDINAL_STIFFNESS", "LATERAL_STIFFNESS")
    return (
        dict.fromkeys(("UNLOADED_RADIUS", "WIDTH"), length)
        | dict.fromkeys(("FNOMIN", "FZMAX"), force)
        | dict.fromkeys(("CAMMIN", "CAMMAX"), angle)
        | dict.fromkeys(("NOMPRES", "INFLPRES"), pressure)
        | dict.fromkeys(rates, force / length)
        | {"VERTICAL_DAMPING": force * time / length}
    )
