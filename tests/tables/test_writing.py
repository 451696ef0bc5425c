"""Written files read back exactly, and hold nothing that a spreadsheet would run."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from featurebook.tables.writing import write_table


@pytest.mark.parametrize("name", ["t.csv", "t.parquet"])
def test_blocks_come_back_as_one_table_at_full_precision(tmp_path, name):
    frame = pd.DataFrame(
        {
            "a, b": np.append(np.random.default_rng(0).normal(size=5) * 1e-9, np.nan),
            "n": range(6),
            "text": [None, None, "größe", "x", 'say "hi", twice', "two\nlines"],
        }
    )
    blocks = (frame[start : start + 2].astype({"text": "category"}) for start in (0, 2, 4))
    write_table(blocks, tmp_path / name)
    read = {"t.csv": partial(pd.read_csv, engine="pyarrow"), "t.parquet": pd.read_parquet}[name]
    written = read(tmp_path / name)
    assert_frame_equal(written, frame, check_exact=True)


def test_a_long_block_keeps_its_order(tmp_path):
    frame = pd.DataFrame({"n": range(300_001), "half": 0.5})
    write_table([frame], tmp_path / "t.csv")
    assert_frame_equal(pd.read_csv(tmp_path / "t.csv"), frame)


def test_long_blocks_keep_their_order(tmp_path):
    frame = pd.DataFrame({"n": range(500_001), "half": 0.5})
    write_table([frame[:250_000], frame[250_000:-1], frame[-1:]], tmp_path / "t.csv")
    assert_frame_equal(pd.read_csv(tmp_path / "t.csv"), frame)


def test_zero_is_written_without_a_sign(tmp_path):
    frame = pd.DataFrame({"x * max(0, z)": [-0.0, -0.1, 0.0]})
    write_table([frame], tmp_path / "t.csv")
    assert (tmp_path / "t.csv").read_text().splitlines()[1:] == ["0", "-0.1", "0"]


def test_only_what_needs_quotes_has_them(tmp_path):
    frame = pd.DataFrame({"id": ["007", "008"], "max(0, x)": [0.5, None], "class": ["a", None]})
    write_table([frame], tmp_path / "t.csv")
    assert (tmp_path / "t.csv").read_bytes() == b'id,"max(0, x)",class\n007,0.5,a\n008,,\n'


def test_formulas_become_text_in_csv_only(tmp_path):
    frame = pd.DataFrame({"=a": ["=1+1", "@x", "+x", "-x", "\tx", "-1", "a=b"]}, dtype="category")
    write_table([frame], tmp_path / "t.csv")
    lines = (tmp_path / "t.csv").read_text().splitlines()
    assert lines == ["'=a", "'=1+1", "'@x", "'+x", "'-x", "'\tx", "-1", "a=b"]
    write_table([frame], tmp_path / "t.parquet")
    assert pd.read_parquet(tmp_path / "t.parquet")["=a"].tolist() == frame["=a"].tolist()
