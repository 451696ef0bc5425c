"""Put a report's folder together from what its jobs left."""

import json
import shutil
from collections.abc import Sequence
from pathlib import Path

import nbformat

from featurebook.command.jobs import Job
from featurebook.command.report.page import render_report
from featurebook.command.requests import REPORT, Options, Request
from featurebook.output.destination import LOCK, MANIFEST, write_manifest
from featurebook.output.replay import RESULTS, SAVED_PARAMETERS, provenance, write_records
from featurebook.tables.dataset import open_dataset

NOT_PUBLISHED = shutil.ignore_patterns(MANIFEST, LOCK, "__pycache__")


def gather(request: Request, all_jobs: Sequence[Job], options: Options, staged: Path) -> None:
    """Fill the request's folder in `staged`, beside which the jobs have theirs."""
    folder = staged / request.folder
    jobs = [job for job in all_jobs if request in job.requests]
    # The report's files come last, so that no other notebook's can take their place.
    jobs.sort(key=lambda job: (job.chapter.is_report, job.chapter.path.name))
    for job in jobs:
        # A feature file may run to gigabytes, so the last request that needs it moves it.
        bring = shutil.move if request is job.requests[-1] else shutil.copy
        left = staged.parent / job.folder
        shutil.copytree(left, folder, ignore=NOT_PUBLISHED, copy_function=bring, dirs_exist_ok=True)

    if not (folder / SAVED_PARAMETERS).exists():  # a user's own notebooks may save no analysis
        source = open_dataset(request.settings).source
        results = provenance(request.settings, source.name, source.checksum)
        write_records(folder, request.settings, results)
    request.results = json.loads((folder / RESULTS).read_bytes())

    notebooks = {job.executed.stem: nbformat.read(folder / job.executed, 4) for job in jobs}
    (folder / REPORT).write_text(render_report(notebooks, request, options), encoding="utf-8")
    if options.is_sweep:
        write_manifest(folder)  # so that a single run may later replace this one
