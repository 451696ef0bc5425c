"""Write numbers, names and lists as they read best in a sentence."""

from collections.abc import Iterable

ROUNDING = 1e-12  # a share this close to 0 or 1 differs from it only by rounding error
SMALLEST_SHOWN = 0.00005  # the least share that two decimals of a percentage can show
NEAR_EDGE = 0.01  # a share this close to 0 or 1 gets a second decimal
LARGEST_IN_FULL = 1e9  # from here, an exponent is easier to read than the digits


def quoted(name: object) -> str:
    """Set a column's name or a label apart from the words around it."""
    return f"‘{name}’"


def number(value: float, digits: int = 4) -> str:
    """Round to significant digits, without an exponent for everyday sizes."""
    if 10**digits - 1 <= abs(value) < LARGEST_IN_FULL:
        return f"{value:z,.0f}"
    return f"{value:z.{digits}g}"


def percent(share: float) -> str:
    """Enough digits that a rare error never reads as none, nor a near-perfect fit as perfect."""
    distance_from_edge = min(abs(share), abs(1 - share))
    if distance_from_edge < ROUNDING:
        return f"{share:z.0%}"
    if 0 < share < SMALLEST_SHOWN:
        return "under 0.01%"
    if 0 < 1 - share < SMALLEST_SHOWN:
        return "over 99.99%"
    if distance_from_edge < NEAR_EDGE:
        return f"{share:z.2%}"
    return f"{share:z.1%}"


def counted(count: int, noun: str, plural: str = "") -> str:
    """As in "1 row" and "1,372 rows". Give `plural` where adding an s will not do."""
    if count == 1:
        return f"1 {noun}"
    return f"{count:,} {plural or noun + 's'}"


def listed(items: Iterable[str], most: int = 8) -> str:
    """As in "a, b and c". A list longer than `most` ends in "and 12 more"."""
    words = list(items)
    if len(words) > most:
        words = [*words[: most - 1], f"{len(words) - most + 1:,} more"]
    if len(words) < 2:
        return "".join(words)
    return f"{', '.join(words[:-1])} and {words[-1]}"
