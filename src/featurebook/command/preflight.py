"""Refuse a bad table or output folder before any notebook runs."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import pyarrow as pa

from featurebook.command.chapters import Chapter
from featurebook.command.jobs import (
    REPORT,
    RESULTS,
    SAVED_PARAMETERS,
    SWEEP_INDEX,
    Options,
    Request,
)
from featurebook.command.terminal import warn
from featurebook.errors import InputError
from featurebook.output.destination import MANIFEST, Destination
from featurebook.output.workspace import writing
from featurebook.parameters import Settings
from featurebook.tables.dataset import Source, open_dataset


def check_tables(
    requests: Sequence[Request], options: Options, scratch: Path
) -> dict[Request, Source]:
    """Read each table once, and leave it in `scratch` for the kernels to map."""
    sources = {request: _check_table(request.settings, scratch) for request in requests}
    if options.checksum:
        changed = [source for source in sources.values() if source.checksum != options.checksum]
        for name in dict.fromkeys(source.name for source in changed):
            warn(
                f"The checksum of {name} differs from the one in the parameters file. "
                "It is not the table of that run, so the results may differ too."
            )
    return sources


def check_destination(
    destination: Destination,
    sources: Mapping[Request, Source],
    chapters: Sequence[Chapter],
    options: Options,
) -> None:
    """Look for a clash with the files that a run is known to write. All are checked at the end."""
    names = [Path(SWEEP_INDEX)] if options.is_sweep else []
    for request, source in sources.items():
        files = [
            MANIFEST,
            REPORT,
            RESULTS,
            SAVED_PARAMETERS,
            f"features{source.suffix}",
            f"features_searched{source.suffix}",
            "predictions.csv",
            "model.json",
            *(f"notebooks/{chapter.path.name}" for chapter in chapters),
        ]
        subfolder = request.out.relative_to(options.out)
        names += [subfolder / name for name in files]
    destination.check(names)


def _check_table(settings: Settings, scratch: Path) -> Source:
    try:
        return _open_and_check(settings, scratch)
    except InputError as error:
        refusal = str(error)
    # Raised afresh: the first error's traceback would keep the table mapped, and then Windows
    # could not remove the scratch folder.
    raise InputError(refusal)


def _open_and_check(settings: Settings, scratch: Path) -> Source:
    with writing(scratch):
        dataset = open_dataset(settings, scratch)
    pa.default_memory_pool().release_unused()  # the kernels will need that memory
    dataset.roles(settings)
    dataset.positive(settings)
    return dataset.source
