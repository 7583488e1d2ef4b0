"""A manifest's `time` column, or the dates in files' names, as positions along a trend."""

import contextlib
import re
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime, timedelta

from bearing_jax.errors import InputError

_SERIAL = re.compile(r"[345]\d{4}(\.\d+)?")
"""Days since the `_SPREADSHEET_EPOCH`, from 1982 to 2064."""
_SPREADSHEET_EPOCH = datetime(1899, 12, 30)
_DAY_SECONDS = 86_400
_DAY_FRACTION = re.compile(r"0\.\d+")
_COMPACT_CLOCK = re.compile(r"([01]\d|2[0-3])([0-5]\d)([0-5]\d)?")
_STAMP_COLUMNS = ("timestamp", "datetime", "date_time")
_NUMBER = re.compile(r"([^\W\d]*) ?([-+]?\d+(?:[.,]\d+)?(?:e[-+]?\d\d?)?) ?([^\W\d]*)", re.I)
_COMPACT_DATE = re.compile(r"(19|20)\d\d(0\d|1[012])[0-3]\d(\d{4}|\d{6})?")
_YEAR_FIRST = re.compile(r"\d{4}([-./ ]\d\d?){4,5}")
_SHORT_DATE = re.compile(r"(?<![\d:./-])(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d)(?!\d)")
_CLOCK = re.compile(r"\d\d?:\d\d(:\d\d(\.\d+)?)? ?([ap]m)?", re.I)
_ISO_START = re.compile(r"\d{4}-\d\d-\d\d($|[T ]\d\d:)")
_ORDERS = {"/": ("dmy", "mdy"), ".": ("dmy",), "-": ("dmy", "mdy", "ymd")}
_TIME_OF_DAY = (
    r"(?:[-_ .T/]{0,3}([01]\d|2[0-3])[-_.:h]?([0-5]\d)(?:[-_.:m]?([0-5]\d))?(?![\d]|rpm|hz))?"
)
_NAMED_DATE = re.compile(
    r"(?<!\d)((?:19|20)\d\d)([-_./]?)(0[1-9]|1[012])\2(0[1-9]|[12]\d|3[01])"
    + _TIME_OF_DAY
    + r"(?!\d)",
    re.IGNORECASE,
)
_NAMED_DAY_FIRST = re.compile(
    r"(?<!\d)([0-3]\d)([-_.]?)([0-3]\d)\2((?:19|20)\d\d)" + _TIME_OF_DAY + r"(?!\d)", re.IGNORECASE
)
_MONTHS = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
_NAMED_MONTH = re.compile(
    rf"(?<!\d)([0-3]?\d)([-_. ]?)({_MONTHS})[a-z]*\2((?:19|20)\d\d){_TIME_OF_DAY}(?!\d)", re.I
)
_NAMED_EPOCH = re.compile(r"(?<!\d)(1\d{9})(\d{3})?(?!\d)")
_FIX = "Write every time as in 2025-03-31 or 2025-03-31 14:30, or every one as a plain number."


def time_of(columns: Mapping[str, str]) -> str:
    """A row's time as it was typed. A time of day alone would put the days out of order."""
    date = _from_serial(columns.get("date", "")).removesuffix("T00:00:00")
    stamp = next(filter(None, map(columns.get, _STAMP_COLUMNS)), "")
    # Under `time`, such a number may as well count hours, which is for `positions` to ask.
    time = columns.get("time") or _from_serial(stamp)
    if date:
        time = _as_clock(time)
    return f"{date} {time}".strip() if _CLOCK.fullmatch(time) else time or date


def _as_clock(cell: str) -> str:
    """Beside a date, `1430` and a spreadsheet's `0.604167` are 14:30."""
    if compact := _COMPACT_CLOCK.fullmatch(cell):
        return ":".join(filter(None, compact.groups()))
    if _DAY_FRACTION.fullmatch(cell):
        seconds = min(round(float(cell) * _DAY_SECONDS), _DAY_SECONDS - 1)
        return f"{_SPREADSHEET_EPOCH + timedelta(seconds=seconds):%H:%M:%S}"
    return cell


def _from_serial(cell: str) -> str:
    """A spreadsheet saves a date as a number if its cell has lost its format."""
    if not _SERIAL.fullmatch(cell):
        return cell
    moment = _SPREADSHEET_EPOCH + timedelta(seconds=round(float(cell) * _DAY_SECONDS))
    return moment.isoformat().removesuffix("T00:00:00")


def split_at_date(name: str) -> tuple[str, str, str]:
    """What stands before the last date in a file's name or path, that date, and what follows."""
    for pattern in (_NAMED_DATE, _NAMED_DAY_FIRST, _NAMED_MONTH):
        for match in reversed(list(pattern.finditer(name))):
            first, mark, second, third, *clock = match.groups()
            if pattern is _NAMED_DAY_FIRST and not 0 < min(int(first), int(second)) <= 12:
                continue
            # A stop says that the day comes first, and a slash leaves that to `positions`.
            marks = {_NAMED_DATE: "-", _NAMED_MONTH: " "}
            mark = marks.get(pattern, "." if mark == "." else "/")
            time = f"{mark.join([first, second, third])} {':'.join(filter(None, clock))}"
            return name[: match.start()], time.strip(), name[match.end() :]
    if epoch := _NAMED_EPOCH.search(name):
        time = f"{datetime.fromtimestamp(int(epoch[1]), UTC):%Y-%m-%d %H:%M:%S}"
        return name[: epoch.start()], time, name[epoch.end() :]
    return name, "", ""


def positions(rows: Sequence[tuple[str, str]]) -> list[float | None]:
    """For each recording's name and `time`, a number that grows with time. A blank gives None.

    The column is read as a whole: one 31/01/2025 shows which way round 01/02/2025 is.
    """
    owners = {cell: name for name, cell in reversed(rows) if cell}
    cells = [cell for cell in dict.fromkeys(cell for _, cell in rows) if cell]
    if serial := _lost_date(cells):
        raise InputError(
            f"{owners[serial]}: its time, {serial!r}, may be a spreadsheet's date, "
            f"{_from_serial(serial)[:10]}, or a count. Format the column as dates or call it "
            f"`date`; or give each count a unit, as in `{serial} h`."
        )
    try:
        found = _numbers(cells) or _seconds(cells)
    except _BadTimeError as error:
        cell, problem = error.args
        raise InputError(f"{owners[cell]}: its time, {cell[:60]!r}, {problem}. {_FIX}") from None
    return [found.get(cell) for _, cell in rows]


def _lost_date(cells: Sequence[str]) -> str | None:
    """A cell that may be a day number, unless another number shows that the column counts."""
    numbers = list(filter(_NUMBER.fullmatch, cells))
    return numbers[0] if numbers and all(map(_SERIAL.fullmatch, numbers)) else None


class _BadTimeError(Exception):
    """Holds the cell, and what is wrong with it."""


def _numbers(cells: Sequence[str]) -> dict[str, float]:
    """Such as `120`, `120 h` or `week 3`, if all the cells are of one such form."""
    matches = [match for cell in cells if (match := _NUMBER.fullmatch(cell))]
    forms = {(match[1].lower(), match[3].lower().rstrip("s")) for match in matches}
    if len(matches) < len(cells) or len(forms) > 1 or all(map(_COMPACT_DATE.fullmatch, cells)):
        return {}
    marked = [match for match in matches if not match[2].isdecimal()]
    grouped = marked and all(re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", each[2]) for each in marked)
    if grouped and any(re.fullmatch(r"\d{3}", match[2]) for match in matches):
        raise _BadTimeError(marked[0][0], "may hold a decimal mark or a thousands separator")
    return {match[0]: float(match[2].replace(",", ".")) for match in matches}


def _seconds(cells: Sequence[str]) -> dict[str, float]:
    """Since 1970."""
    spelled = _with_year_first(cells)
    if all(map(_CLOCK.fullmatch, cells)):  # Times of one day, and any will do.
        spelled = {cell: f"2000-01-01 {cell}" for cell in cells}
    moments = {cell: _moment(cell, spelled[cell]) for cell in cells}
    local = [cell for cell, moment in moments.items() if moment.tzinfo is None]
    if 0 < len(local) < len(cells):
        raise _BadTimeError(local[0], "has no time zone, and other rows have one")
    return {cell: at.replace(tzinfo=at.tzinfo or UTC).timestamp() for cell, at in moments.items()}


def _with_year_first(cells: Sequence[str]) -> dict[str, str]:
    """Respells dates such as 31/01/2025, in the one order of day and month that fits them all."""
    spelled = {cell: cell for cell in cells}
    others = (cell for cell in cells if not re.match(r"\d{4}", cell))
    matches = [match for cell in others if (match := _SHORT_DATE.search(cell))]
    for mark, orders in _ORDERS.items():
        readings: dict[str, dict[str, str]] = {order: {} for order in orders}
        for match in (each for each in matches if each[2] == mark):
            fits = {order: text for order in orders if (text := _respelled(match, order))}
            readings = {order: read for order, read in readings.items() if order in fits}
            if not readings:
                problem = "has its day and month the other way round from an earlier row"
                raise _BadTimeError(match.string, problem if fits else "is not a date")
            for order, read in readings.items():
                read[match.string] = fits[order]
        first, *rest = readings.values()
        for cell, text in first.items():
            if rivals := {other[cell] for other in rest} - {text}:
                raise _BadTimeError(cell, f"may mean {text} or {min(rivals)}")
        spelled |= first
    return spelled


def _respelled(match: re.Match[str], order: str) -> str | None:
    parts = dict(zip(order, match.group(1, 3, 4), strict=True))
    year = "%Y" if len(parts["y"]) == 4 else "%y"
    with contextlib.suppress(ValueError):
        date = datetime.strptime("{y} {m} {d}".format_map(parts), f"{year} %m %d")
        return f"{match.string[: match.start()]}{date:%Y-%m-%d}{match.string[match.end() :]}"
    return None


def _moment(cell: str, text: str) -> datetime:
    if _ISO_START.match(text):
        with contextlib.suppress(ValueError):  # Fifty times as fast as what follows.
            return datetime.fromisoformat(text)
    from dateutil.parser import parse

    text = text.replace("_", " ")
    try:
        if _YEAR_FIRST.fullmatch(text):  # As loggers name their files: 2004.02.12.10.32.39
            return datetime(*map(int, re.findall(r"\d+", text)))  # type: ignore[arg-type]
        # What the cell leaves out comes from the default, so two defaults show that it did.
        moment, other = (
            parse(text, default=default, tzinfos=lambda name, offset: offset)
            for default in (datetime(2004, 1, 1), datetime(2008, 3, 1))
        )
        moment.utcoffset()  # Raises if it is a day or more.
    except (ValueError, OverflowError):
        raise _BadTimeError(cell, "is not a date, or a number like the other rows'") from None
    if moment != other:
        raise _BadTimeError(cell, "is not a whole date, with its month and year")
    return moment
