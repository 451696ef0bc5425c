"""The feature files as a chapter writes them."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from support import curved_table

from featurebook import FeatureSearch, InputError
from featurebook.features.preparation import PrepareColumns
from featurebook.lesson import begin
from featurebook.lesson.files import write_features, write_recipe


def run_on(table, folder, name="table.csv"):
    write = table.to_parquet if name.endswith("parquet") else table.to_csv
    write(folder / name, index=False)
    return begin({"data": str(folder / name), "out": str(folder)})


def test_the_banknotes_file(tmp_path):
    finding = write_recipe(begin({"out": str(tmp_path / "new")}))
    features = pd.read_csv(tmp_path / "new/features.csv")
    assert list(features) == ["variance", "kurtosis_residual", "entropy_contrast", "class"]
    assert len(features) == 1372
    assert features["class"].dtype.kind == "i"
    expected = [
        [1.274436551, -0.554433047, -1.776443522, 0],
        [1.599696576, -0.407969222, -1.707452845, 0],
        [-0.894491460, 0.436693947, -0.328757834, 1],
    ]
    assert_allclose(features.iloc[[0, 1, -1]], expected, atol=1e-9, rtol=0)
    assert str(tmp_path / "new/features.csv") in finding.text
    divisors = finding.numbers["pipeline"]["features"]["divisor"]
    assert_allclose(divisors, [2.841726, 2.240544, 2.650469], atol=1e-6)


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_every_row_is_written_in_order_without_its_identifier(tmp_path, loans, suffix):
    table = loans()
    table.loc[0, "class"] = None
    table.loc[1, "class"] = "typo"
    run = run_on(table, tmp_path, f"table.{suffix}")
    write_features(run, PrepareColumns().fit(run.dataset.X), "plain")
    written = getattr(pd, f"read_{suffix}")(tmp_path / f"plain.{suffix}")
    assert written.columns[-1] == "class"
    assert written["class"].fillna("").tolist() == table["class"].fillna("").tolist()
    assert_allclose(written["debt"], table["debt"])
    assert written.drop(columns="class").notna().all(axis=None)
    assert not written.columns.str.contains("customer").any()


def test_a_feature_never_takes_the_name_of_the_class(tmp_path):
    table = curved_table().rename(columns={"class": "m1_residual"})
    write_recipe(run_on(table, tmp_path))
    written = pd.read_csv(tmp_path / "features.csv")
    assert list(written) == ["m0", "m1_residual_2", "m2", "m3_contrast", "m1_residual"]


def test_a_departure_from_the_plain_values_is_stated(tmp_path):
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(33, 12))).add_prefix("m")
    finding = write_recipe(run_on(table.assign(label=np.arange(33) % 2), tmp_path))
    assert "did not see that row" in finding.text
    assert "chosen without the labels" in finding.text
    numbers = finding.numbers["pipeline"]
    assert numbers["held_out_contrasts"] and numbers["roles_without_labels"]
    assert list(numbers["features"].index) == list(pd.read_csv(tmp_path / "features.csv"))[:-1]


def test_the_searched_features_are_written(tmp_path, loans):
    run = run_on(loans(), tmp_path)
    search = FeatureSearch().fit(run.dataset.X, run.dataset.y)
    assert search.features_
    write_features(run, search, "features_searched")
    written = pd.read_csv(tmp_path / "features_searched.csv")
    assert list(written) == [*search.get_feature_names_out(), "class"]
    for name, plain in search.transform(run.dataset.X).items():
        assert np.corrcoef(written[name], plain)[0, 1] > 0.9


def test_the_input_is_never_overwritten(tmp_path):
    run = run_on(curved_table(), tmp_path, "features.csv")
    before = (tmp_path / "features.csv").read_bytes()
    with pytest.raises(InputError, match="overwrite the input"):
        write_recipe(run)
    assert (tmp_path / "features.csv").read_bytes() == before
