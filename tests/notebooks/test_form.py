"""What every chapter owes its reader, checked without running it."""

import ast
import re

import nbformat
import pytest
from support import NOTEBOOKS, ROOT, solutions, tagged

EACH = pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
STORY_MARK = "> **Banknotes, default run.** "
BANKNOTE_WORDS = r"banknote|skewness|kurtosis|entropy|forge[dr]|photograph"


def cells_of(path, kind):
    return [cell for cell in nbformat.read(path, 4).cells if cell.cell_type == kind]


def glossary():
    text = "\n".join(cell.source for cell in cells_of(NOTEBOOKS[-1], "markdown"))
    terms = re.findall(r"^(?:> )?\| (.*?) \|", text.partition("## Glossary")[2], re.MULTILINE)
    return {singular(term) for entry in terms for term in entry.split(", ")}


def singular(term):
    return term.lower().replace("-", " ").removesuffix("s")


@EACH
def test_a_chapter_imports_only_the_documented_names(path):
    page = (ROOT / "docs/notebooks.md").read_text(encoding="utf-8")
    documented = {
        module: re.findall(r"`(\w+)`", names)
        for module, names in re.findall(r"^\| `(featurebook[\w.]*)` \| (.*?) \|", page, re.M)
    }
    code = "\n".join([*(cell.source for cell in cells_of(path, "code")), *solutions(path)])
    imports = [node for node in ast.walk(ast.parse(code)) if isinstance(node, ast.ImportFrom)]
    ours = [node for node in imports if node.module.startswith("featurebook")]
    assert ours and "import featurebook" not in code
    for node in ours:
        assert {alias.name for alias in node.names} <= set(documented[node.module])


@EACH
def test_a_folded_cell_is_a_call_or_two_and_defines_nothing(path):
    folded = [
        c for c in cells_of(path, "code") if c.metadata.get("jupyter", {}).get("source_hidden")
    ]
    assert [cell.source for cell in folded] == tagged(path, "narration")
    for cell in folded:
        statements = ast.parse(cell.source).body
        assert len(statements) <= 2
        assert all(isinstance(statement, ast.Expr) for statement in statements)


@EACH
def test_the_story_is_marked_and_the_other_text_holds_for_any_table(path):
    assert len(tagged(path, "default-run")) >= 1
    for cell in cells_of(path, "markdown"):
        tags = cell.metadata.get("tags", [])
        if "default-run" in tags:
            assert cell.source.startswith(STORY_MARK)
            assert all(line.startswith(">") for line in cell.source.splitlines())
        elif not {"lesson", "example"} & set(tags):
            assert not re.search(BANKNOTE_WORDS, cell.source, re.IGNORECASE), cell.source


@EACH
def test_each_solution_is_python_and_shares_a_cell_with_its_question(path):
    exercises = [source for source in tagged(path, "exercise") if "<details>" in source]
    assert 2 <= len(exercises) <= 3
    for number, source in enumerate(exercises, 1):
        assert source.startswith(f"**{number}. ")
        assert re.findall(r"```(\w+)", source) == ["python"]
    assert any("Invent" in source for source in exercises)


@EACH
def test_the_glossary_has_every_term_in_bold(path):
    prose = [
        cell.source.removeprefix(STORY_MARK)
        for cell in cells_of(path, "markdown")
        if "exercise" not in cell.metadata.get("tags", [])
    ]
    bold = re.findall(r"\*\*(.+?)\*\*", "\n".join(prose))
    terms = [term for term in bold if term != "You will learn" and term[-1] not in ".?:"]
    assert terms
    assert {singular(term) for term in terms} - glossary() == set()
