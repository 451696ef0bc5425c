"""Put together the files of one report, from what its notebooks left."""

import json
import shutil
from collections.abc import Collection, Iterable, Mapping, Sequence
from importlib.metadata import version
from pathlib import Path
from platform import python_version

import nbformat

from featurebook.command.execution import RESULTS_FOLDER, Execution
from featurebook.command.jobs import (
    REPORT,
    RESULTS,
    SAVED_PARAMETERS,
    SWEEP_INDEX,
    Job,
    Options,
    Request,
)
from featurebook.command.report import SweepLink, render_report
from featurebook.output.replay import parameters_text
from featurebook.output.workspace import writing
from featurebook.parameters import Settings
from featurebook.tables.dataset import Source

PACKAGES = (
    "featurebook",
    "numpy",
    "pandas",
    "scipy",
    "scikit-learn",
    "matplotlib",
    "seaborn",
    "pyarrow",
    "papermill",
)


def gather_files(executions: Iterable[Execution], staged: Path, keep: Collection[Job]) -> None:
    """Bring the notebooks' own files into `staged`. Those of the jobs in `keep` are copied."""
    unwanted = shutil.ignore_patterns(RESULTS_FOLDER, "__pycache__")
    for execution in executions:
        # A feature file may run to gigabytes, so the last report that needs it moves it.
        transfer = shutil.copy if execution.job in keep else shutil.move
        shutil.copytree(
            execution.folder, staged, ignore=unwanted, copy_function=transfer, dirs_exist_ok=True
        )


def gather_results(
    settings: Settings, source: Source, executions: Iterable[Execution]
) -> dict[str, object]:
    """The contents of results.json. It names the table, but not the folder that holds it."""
    results: dict[str, object] = {
        "parameters": settings.as_values() | {"data": source.name},
        "source": {"name": source.name, "sha256": source.checksum},
        "versions": {"Python": python_version()} | {name: version(name) for name in PACKAGES},
    }
    for execution in executions:
        for key, value in execution.results.items():
            earlier = results.get(key)
            if isinstance(earlier, dict) and isinstance(value, dict):
                results[key] = earlier | value
            else:
                results[key] = value
    return results


def write_documents(
    request: Request,
    source: Source,
    executions: Sequence[Execution],
    results: Mapping[str, object],
    staged: Path,
    options: Options,
) -> None:
    """Write the report, results.json, parameters.yaml and the executed notebooks."""
    notebooks = {execution.job.chapter.path.stem: execution.notebook for execution in executions}
    report = render_report(
        notebooks,
        results,
        code=options.code,
        sweep=SweepLink(request.name, f"../{SWEEP_INDEX}") if options.is_sweep else None,
        edited=options.notebooks is not None,
    )
    texts = {
        REPORT: report,
        RESULTS: json.dumps(results, indent=1, ensure_ascii=False),
        SAVED_PARAMETERS: parameters_text(request.settings, source.checksum),
    }
    for stem, notebook in notebooks.items():
        texts[f"notebooks/{stem}.ipynb"] = nbformat.writes(notebook)
    (staged / "notebooks").mkdir(exist_ok=True)
    for name, text in texts.items():
        with writing(request.out / name):
            (staged / name).write_text(text, encoding="utf-8")
