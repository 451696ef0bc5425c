"""What the report needs of Jupyter: its parameters cell, a line of progress, and its outputs."""

from collections.abc import Iterator, MutableMapping, Sequence
from contextlib import contextmanager
from itertools import groupby
from typing import Any

from IPython.core.getipython import get_ipython
from IPython.display import display
from tqdm import tqdm

from featurebook.analysis.report.blocks import Block, Picture, Text, as_output
from featurebook.drawing.display import show_picture
from featurebook.evaluation.parallel import Progress
from featurebook.lesson.beginning import output_folder
from featurebook.lesson.stopping import refuse_after_a_failure, stopping_at_a_refusal
from featurebook.parameters import AUTO, PARAMETERS


@contextmanager
def parameters_in(namespace: MutableMapping[str, Any]) -> Iterator[dict[str, object]]:
    """A notebook's parameters but `data`, for `analyse`. A refusal ends Run All Cells there.

    An `out` of "auto" becomes a folder that is named after the table.
    """
    with stopping_at_a_refusal():
        refuse_after_a_failure()
        data = namespace.get("data")
        name = data if isinstance(data, str) else "table"
        namespace["out"] = output_folder(namespace.get("out", AUTO), name)
        yield {name: namespace.get(name) for name in PARAMETERS if name != "data"}


@contextmanager
def progress_line() -> Iterator[Progress]:
    """Show how far the work is, in a notebook or a terminal, and leave nothing behind."""
    if _in_notebook():
        # It starts and ends empty, so that the stored output is the same in every run.
        line = display({"text/plain": ""}, raw=True, display_id=True)
        try:
            yield lambda words: line.update({"text/plain": words}, raw=True)
        finally:
            line.update({"text/plain": ""}, raw=True)
    else:
        with tqdm(bar_format="{desc} {elapsed}", leave=False, disable=None) as bar:  # if a terminal
            yield bar.set_description_str


def show_blocks(blocks: Sequence[Block]) -> None:
    """Text that stands together is one output."""
    for _, alike in groupby(blocks, type):
        together = list(alike)
        texts = [block for block in together if isinstance(block, Text)]
        pictures = [block for block in together if isinstance(block, Picture)]
        if not _in_notebook():
            titles = (f"Figure: {picture.caption.title}" for picture in pictures)
            print(as_output(texts)["text/plain"] or "\n".join(titles), end="\n\n")
            continue
        if texts:
            display(as_output(texts), raw=True)
        for picture in pictures:
            show_picture(picture.png, picture.caption)


def _in_notebook() -> bool:
    return hasattr(get_ipython(), "kernel")
