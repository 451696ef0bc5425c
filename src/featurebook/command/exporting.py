"""`featurebook export`: write a saved model as SQL or as Python."""

from pathlib import Path

from featurebook.analysis.export.python import python_of
from featurebook.analysis.export.sql import sql_of
from featurebook.analysis.model import load
from featurebook.command.new_file import new_file, refuse_existing
from featurebook.errors import InputError
from featurebook.formulas.sql import NATIVE
from featurebook.names import fold
from featurebook.wording import listed

OTHER_NAMES = {"postgresql": "postgres", "sqlite3": "sqlite", "sparksql": "spark"}


def export(
    run_folder: Path, to: str, out: Path, dialect: str = "duckdb", table: str = "input"
) -> list[str]:
    """Write the model to a new file, and return the lines to print."""
    refuse_existing(out)
    if not all(parts := table.split(".")) or len(parts) > 3:
        raise InputError(f"--table must be a name, such as orders or shop.orders, not '{table}'.")
    model = load(run_folder)
    lines = [f"The run warned: {warning}" for warning in model.warnings]
    dialect = OTHER_NAMES.get(fold(dialect), fold(dialect))
    text = sql_of(model, dialect, table) if to == "sql" else python_of(model)
    if to == "sql" and dialect not in NATIVE:
        lines.append(
            f"Only {listed(NATIVE)} have been run. Check this query's results against those of "
            "featurebook apply."
        )
    with new_file(out) as draft:
        draft.write_text(text, encoding="utf-8", newline="\n")
    return [*lines, f"{'Query' if to == 'sql' else 'Module'}: {out}"]
