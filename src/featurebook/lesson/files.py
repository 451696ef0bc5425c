"""Write a feature file: one row for each row of the input, with the class last."""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from featurebook.errors import InputError
from featurebook.features.feature_files import FileFeatures, Refittable, file_features, fit_recipe
from featurebook.features.table_recipe import TableRecipe
from featurebook.findings import Finding
from featurebook.lesson.run import Run
from featurebook.names import unique_names
from featurebook.tables.dataset import Dataset
from featurebook.tables.writing import write_table
from featurebook.wording import counted, quoted


def write_features(run: Run, transformer: Refittable, stem: str) -> Finding:
    """Write the features of a transformer that was fitted on the run's usable rows."""
    dataset = run.dataset
    features = file_features(transformer, dataset.X, dataset.y, dataset.groups)
    path = _write(run, features, stem)
    return Finding(_sentences(run, features, path))


def write_recipe(run: Run) -> Finding:
    """Fit the recipe on the whole table, and write its feature file."""
    dataset = run.dataset
    settings = run.settings
    asked = dataset.roles(settings)
    recipe = TableRecipe(asked, settings.degree, settings.scaler, settings.drop_predictor)
    recipe = fit_recipe(recipe, dataset.X, dataset.y)
    features = file_features(recipe, dataset.X, dataset.y, dataset.groups)
    path = _write(run, features, "features")

    sentences = _sentences(run, features, path)
    if features.blind_recipe is not None:
        recipe = features.blind_recipe
        predictor, residual_of, contrast_of = map(quoted, recipe.roles)
        sentences.append(
            "The best-ranked contrast parts the classes no better than luck could, so the file's "
            f"roles were chosen without the labels: the predictor is {predictor}, the residual is "
            f"of {residual_of}, and the contrast is of {contrast_of}."
        )
    scales = pd.DataFrame(
        {"offset": recipe.offset_, "divisor": recipe.scale_}, recipe.get_feature_names_out()
    )
    numbers = {
        "file": path.name,
        "features": scales,
        "held_out_contrasts": bool(features.fold_fits),
        "roles_without_labels": features.blind_recipe is not None,
    }
    return Finding(sentences, {"pipeline": numbers})


def destination(run: Run, name: str) -> Path:
    """Where a chapter may write a file of this name. It is never the run's own table."""
    path = run.out / name
    if path.exists() and path.samefile(run.dataset.source.path):
        raise InputError(f"Writing {name} would overwrite the input. Choose another `out`.")
    run.out.mkdir(parents=True, exist_ok=True)
    return path


def place(run: Run, path: Path) -> str:
    """A written file, as a sentence should name it."""
    # The command moves its files when it ends, and a report must not show a private path.
    return path.name if run.in_command else str(path)


def _write(run: Run, features: FileFeatures, stem: str) -> Path:
    path = destination(run, f"{stem}{run.dataset.source.suffix}")
    write_table(_with_class(features, run.dataset), path)
    return path


def _with_class(features: FileFeatures, dataset: Dataset) -> Iterator[pd.DataFrame]:
    target = str(dataset.labels.name)
    for block in features.blocks(dataset.inputs, dataset.usable):
        block.columns = pd.Index(unique_names(block.columns, taken=[target]))
        block[target] = dataset.labels.iloc[block.index]
        yield block


def _sentences(run: Run, features: FileFeatures, path: Path) -> list[str]:
    width = len(features.transformer.get_feature_names_out())
    rows = counted(len(run.dataset.inputs), "row")
    sentences = [
        f"The file {place(run, path)} has {counted(width, 'feature')} for all {rows}, "
        "then the class."
    ]
    if features.fold_fits:
        sentences.append(
            "Here a contrast would lean noticeably towards the labels that it was fitted on, so "
            "in the file each row's comes from curves that did not see that row."
        )
    return sentences
