"""The largest table that featurebook accepts."""

from featurebook.errors import InputError

LIMITS = {"rows": 20_000_000, "columns": 2_000, "cells": 500_000_000}
MAX_CLASSES = 50


def check_size(rows: int, columns: int) -> None:
    sizes = {"rows": rows, "columns": columns, "cells": rows * columns}
    for unit, limit in LIMITS.items():
        if sizes[unit] > limit:
            raise InputError(f"the table is past the limit of {limit:,} {unit}. Use a part of it.")
