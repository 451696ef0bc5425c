"""Decide which of a notebook's cells reach the report, from their tags and their outputs."""

from dataclasses import dataclass

from nbformat import NotebookNode

SET_UP_TAGS = {"parameters", "injected-parameters"}  # the report has a table of these instead
TEACHING_TAGS = {"lesson", "example", "exercise"}  # left out of a report without code


@dataclass(frozen=True)
class Selected:
    """A cell, and where on the page it may appear.

    Attributes
    ----------
    in_chapter : bool
        Whether its chapter shows it.
    in_opening : bool
        Whether the opening may quote it, which it may not if the cell works on a borrowed table.
    """

    cell: NotebookNode
    in_chapter: bool = True
    in_opening: bool = True


def tags_of(cell: NotebookNode) -> set[str]:
    return set(cell.metadata.get("tags", []))


def select(notebook: NotebookNode, *, code: bool) -> list[Selected]:
    unwanted = SET_UP_TAGS if code else SET_UP_TAGS | TEACHING_TAGS
    borrowing = _borrowing(notebook)
    selected = []
    borrowed = False
    for cell in notebook.cells:
        notices = [output for output in cell.get("outputs", []) if _in_report(output)]
        if notices:
            borrowed = True
        if notices and borrowing == "sentence":
            selected.append(Selected(_without_code(cell, notices)))
            continue
        if cell.cell_type == "raw" or tags_of(cell) & unwanted:
            continue

        always = "always" in tags_of(cell)
        if borrowing == "sentence":
            in_chapter = always
        elif borrowing == "lesson":
            in_chapter = code
        else:
            in_chapter = True
        in_opening = always or not borrowed
        if in_chapter or in_opening:
            selected.append(Selected(cell, in_chapter, in_opening))
    return selected


def _borrowing(notebook: NotebookNode) -> str:
    """What is left of a chapter that turns to a built-in table: "lesson" or "sentence"."""
    outputs = (output for cell in notebook.cells for output in cell.get("outputs", []))
    return next(filter(None, map(_in_report, outputs)), "")


def _in_report(output: NotebookNode) -> str:
    return output.get("metadata", {}).get("featurebook", {}).get("in_report", "")


def _without_code(cell: NotebookNode, outputs: list[NotebookNode]) -> NotebookNode:
    return NotebookNode(cell, source="", outputs=outputs)
