"""Refuse a bad table before any notebook runs, and prepare the table that the lessons get."""

import hashlib
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from featurebook.command.chapters import FIRST_CHAPTERS, Chapter
from featurebook.command.jobs import LessonTable, Request
from featurebook.errors import InputError
from featurebook.locations import BUILT_IN
from featurebook.output.workspace import writing
from featurebook.parameters import Settings
from featurebook.tables.dataset import Dataset, open_dataset

FOLDER_DIGITS = 16
UNFIT = "Chapters 1 to 6 cannot use these parameters, so they keep their defaults."


def check_tables(
    chapters: Mapping[Request, Sequence[Chapter]], scratch: Path
) -> dict[Request, LessonTable]:
    """Read each table once. Gives the table for chapters 1 to 6, of each request that has any."""
    by_table = defaultdict[str, list[Request]](list)
    for request in chapters:
        by_table[request.settings.table_key].append(request)

    for_lessons = {}
    for requests in by_table.values():
        dataset = open_dataset(requests[0].settings)
        for request in requests:
            # Each of these refuses a name that the table lacks.
            dataset.roles(request.settings)
            if dataset.task == "class":
                dataset.positive(request.settings)
            if any(chapter.path.name in FIRST_CHAPTERS for chapter in chapters[request]):
                for_lessons[request] = _lesson_table(dataset, request.settings, scratch)
    return for_lessons


def _lesson_table(dataset: Dataset, settings: Settings, scratch: Path) -> LessonTable:
    """A lesson takes no options for reading a file, so it gets one that needs none."""
    data = settings.data
    if data in BUILT_IN and settings.table_key == Settings.defaults_for(data).table_key:
        return LessonTable(settings)

    from featurebook.lesson.ready import ready_table  # slow, and seldom needed

    try:
        ready = ready_table(dataset, settings)
    except InputError:
        if data != Settings.data:
            raise
        return LessonTable(Settings(), [UNFIT])

    # Settings that get the same rows get the same path, and so can share a chapter's execution.
    digest = hashlib.sha256(ready.rows.to_csv().encode()).hexdigest()
    path = scratch / digest[:FOLDER_DIGITS] / f"{Path(data).stem}.parquet"
    with writing(path):
        path.parent.mkdir(exist_ok=True)
        ready.rows.to_parquet(path, index=False)
    predictor, residual_of, contrast_of = ready.roles
    handed = replace(
        settings,
        data=str(path),
        target=dataset.schema.target,
        predictor=predictor,
        residual_of=residual_of,
        contrast_of=contrast_of,
    )
    return LessonTable(handed, ready.notes)
