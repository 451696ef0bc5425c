"""Run a query on a real database. Each engine takes a table, its name and the query."""

import io
import os
import shutil
import sqlite3
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb
import pandas as pd
from support import execute, need

POSTGRES_TYPES = {"f": "double precision", "i": "bigint", "b": "boolean", "M": "timestamp"}


def quoted(name):
    return '"' + name.replace('"', '""') + '"'


def on_duckdb(table, name, query):
    with duckdb.connect(config={"threads": 1, "autoinstall_known_extensions": False}) as database:
        database.register("frame", table)
        database.execute(f"CREATE TABLE {quoted(name)} AS FROM frame")
        return database.execute(query).df()


def on_sqlite(table, name, query):
    with closing(sqlite3.connect(":memory:")) as database:
        table.to_sql(name, database, index=False)
        return pd.read_sql(query, database)


@contextmanager
def postgres():
    """A new server, which listens only on a socket in its own folder."""
    debians = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    initdb = debians[-1] if debians else shutil.which("initdb")
    need(initdb, "PostgreSQL is not installed")
    programs = Path(initdb).resolve().parent
    with TemporaryDirectory() as folder:
        owner = {"cwd": folder}
        if os.geteuid() == 0:  # which PostgreSQL refuses to run as
            shutil.chown(folder, "nobody")
            owner["user"] = "nobody"
        data = ["-D", f"{folder}/data"]
        settings = ["-U", "tester", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync"]
        execute([programs / "initdb", *data, *settings], **owner)
        control = [programs / "pg_ctl", *data, "-w"]
        listening = f"-c listen_addresses='' -p 5432 -k '{folder}'"
        execute([*control, "-l", f"{folder}/log", "-o", listening, "start"], **owner)
        client = [programs / "psql", "-h", folder, "-p", "5432", "-U", "tester", "-d", "postgres"]

        def run(table, name, query):
            types = [POSTGRES_TYPES.get(dtype.kind, "text") for dtype in table.dtypes]
            columns = ", ".join(f"{quoted(c)} {t}" for c, t in zip(table, types, strict=True))
            script = (
                "SET client_encoding = 'UTF8';\n"
                f"CREATE TEMPORARY TABLE {quoted(name)} ({columns});\n"
                f"COPY {quoted(name)} FROM STDIN CSV;\n"
                f"{table.to_csv(index=False, header=False)}\\.\n{query}"
            )
            done = execute([*client, "-Xq", "--csv", "-v", "ON_ERROR_STOP=1"], input=script)
            return pd.read_csv(io.StringIO(done.stdout))

        try:
            yield run
        finally:
            execute([*control, "-m", "immediate", "stop"], **owner)
