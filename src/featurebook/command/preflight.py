"""Refuse a bad table before any notebook runs, and prepare the table that the lessons get."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import groupby
from operator import attrgetter
from pathlib import Path

from featurebook.command.chapters import FIRST_CHAPTERS, Chapter
from featurebook.command.requests import Request
from featurebook.errors import InputError
from featurebook.locations import BUILT_IN
from featurebook.parameters import Settings
from featurebook.tables.dataset import Dataset, open_dataset

UNFIT = "Chapters 1 to 6 cannot use these parameters, so they keep their defaults."


def check_tables(
    chapters: Mapping[Request, Sequence[Chapter]], scratch: Path
) -> dict[Request, Settings]:
    """Read each table once. Gives the parameters of chapters 1 to 6, for the requests with any."""
    table_key = attrgetter("settings.table_key")
    for_lessons = {}
    for _, (first, *others) in groupby(sorted(chapters, key=table_key), table_key):
        dataset = open_dataset(first.settings)
        for request in (first, *others):
            # Each of these refuses a name that the table lacks.
            dataset.roles(request.settings)
            if dataset.task == "class":
                dataset.positive(request.settings)
            if any(chapter.path.name in FIRST_CHAPTERS for chapter in chapters[request]):
                handed = _for_lessons(dataset, request.settings, scratch)
                for_lessons[request], request.lesson_notes = handed
    return for_lessons


def _for_lessons(dataset: Dataset, settings: Settings, scratch: Path) -> tuple[Settings, list[str]]:
    """A lesson takes no options for reading a file. So it gets one that needs none, with notes."""
    data = settings.data
    if data in BUILT_IN and settings.table_key == Settings.defaults_for(data).table_key:
        return settings, []

    from featurebook.lesson.ready import ready_table  # slow, and seldom needed

    try:
        rows, (predictor, residual_of, contrast_of), notes = ready_table(dataset, settings)
    except InputError:
        if data != Settings.data:
            raise
        return Settings(), [UNFIT]

    # Settings that get the same rows get the same path, and so can share a chapter's execution.
    folder = scratch / hashlib.blake2b(rows.to_csv().encode(), digest_size=8).hexdigest()
    folder.mkdir(exist_ok=True)
    path = folder / f"{Path(data).stem}.parquet"
    rows.to_parquet(path, index=False)
    handed = replace(settings, data=str(path), target=dataset.schema.target, predictor=predictor)
    return replace(handed, residual_of=residual_of, contrast_of=contrast_of), notes
