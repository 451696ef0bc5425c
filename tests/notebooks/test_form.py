"""What every chapter owes its reader, checked without running it."""

import ast
import re
from itertools import pairwise

import papermill
import pytest
from lessons import STORY_MARK, cells_of, exercises_of
from support import NOTEBOOKS, ROOT, outputs_of

from featurebook.parameters import Settings

EACH = pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
OPENING = pytest.mark.parametrize("path", NOTEBOOKS[:6], ids=lambda path: path.stem)
DEFAULTS = Settings().as_values() | {"out": "auto"}
TAGS = {"parameters", "story", "exercise", "raises-exception"}
BANKNOTE_WORDS = r"banknote|skewness|kurtosis|entropy|forge[dr]|photograph"


def text_of(cells):
    return "\n".join(cell.source for cell in cells)


def code_of(path):
    return "\n\n".join(cell.source for cell in cells_of(path, "code"))


def glossary():
    text = text_of(cells_of(NOTEBOOKS[-1], "markdown"))
    terms = re.findall(r"^\| (.*?) \|", text.partition("## Glossary")[2], re.MULTILINE)
    return {singular(term) for entry in terms for term in entry.split(", ")}


def singular(term):
    return term.lower().replace("-", " ").removesuffix("s")


@EACH
def test_a_chapter_asks_a_question_and_ends_with_takeaways_and_work_to_do(path):
    text = text_of(cells_of(path, "markdown"))
    assert text.startswith(f"# {int(path.name[:2])}. ")
    assert text.splitlines()[0].endswith("?")
    assert re.search("You will learn.*## Takeaways.*## Exercises", text, re.DOTALL)
    assert "**To hand in.** " in text_of(cells_of(path, "markdown", "exercise"))


@EACH
def test_cells_have_known_ids_and_tags_and_hide_nothing(path):
    for cell in cells_of(path):
        assert cell.id.startswith("featurebook-")
        assert set(cell.metadata.get("tags", [])) <= TAGS
        assert "jupyter" not in cell.metadata


@EACH
def test_a_chapter_imports_only_the_documented_names(path):
    page = (ROOT / "docs/notebooks.md").read_text(encoding="utf-8")
    documented = {
        module: re.findall(r"`(\w+)`", names)
        for module, names in re.findall(r"^\| `(featurebook[\w.]*)` \| (.*?) \|", page, re.M)
    }
    solutions = [solution for _, solution in exercises_of(path)]
    code = "\n".join([text_of(cells_of(path, "code")), *solutions])
    imports = [node for node in ast.walk(ast.parse(code)) if isinstance(node, ast.ImportFrom)]
    ours = [node for node in imports if node.module.startswith("featurebook")]
    assert ours and "import featurebook" not in code
    for node in ours:
        assert {alias.name for alias in node.names} <= set(documented[node.module])


@EACH
def test_papermill_lists_every_parameter_with_its_help_and_the_shared_default(path):
    (cell,) = cells_of(path, tag="parameters")
    listed = papermill.inspect_notebook(str(path))
    assert list(listed) == re.findall(r"^\w+", cell.source, re.MULTILINE)
    assert all(about["help"] for about in listed.values())
    # Each chapter has its own table to start from, and the target follows the table.
    for name in listed.keys() & DEFAULTS.keys() - {"data", "target"}:
        assert ast.literal_eval(listed[name]["default"]) == DEFAULTS[name]


@EACH
def test_the_next_cell_checks_the_parameters_and_later_ones_use_them(path):
    parameters, set_up, *lesson = cells_of(path, "code")
    assert parameters.metadata.tags == ["parameters"]
    declared = set(papermill.inspect_notebook(str(path))) - {"data", "target", "out"}
    checked = re.findall(r'"(\w+)"', set_up.source.partition("begin(")[2])
    assert declared & DEFAULTS.keys() <= set(checked)
    used = {node.id for node in ast.walk(ast.parse(text_of(lesson))) if isinstance(node, ast.Name)}
    assert declared <= used


@EACH
def test_the_story_is_marked(path):
    stories = cells_of(path, "markdown", "story")
    assert stories == [c for c in cells_of(path, "markdown") if c.source.startswith(STORY_MARK)]
    assert stories and all(line.startswith(">") for line in text_of(stories).splitlines())


@pytest.mark.parametrize("path", NOTEBOOKS[5:6] + NOTEBOOKS[7:], ids=lambda path: path.stem)
def test_the_later_chapters_keep_score_as_chapter_6_does(path):
    def record_of(path):
        (source,) = re.findall(r"^def record.*?(?=\n\n|\Z)", code_of(path), re.M | re.S)
        return re.sub(r"\d", "", source)  # megapascals need fewer decimals

    assert record_of(path) == record_of(NOTEBOOKS[5])


@OPENING
def test_outside_the_story_the_opening_holds_for_any_table(path):
    stories = cells_of(path, tag="story")
    others = [
        cell for cell in cells_of(path) if cell not in stories + cells_of(path, tag="parameters")
    ]
    assert re.findall(BANKNOTE_WORDS, text_of(others), re.IGNORECASE) == []


@EACH
def test_links_lead_to_chapters_and_headings_that_exist(path):
    for link in re.findall(r"\]\((?!http)([^)]+)", text_of(cells_of(path, "markdown"))):
        name, _, heading = link.partition("#")
        text = text_of(cells_of(path.parent / name, "markdown"))
        assert not heading or f"# {heading.replace('-', ' ')}\n" in text


@pytest.mark.parametrize(
    ("path", "following"), list(pairwise(NOTEBOOKS)), ids=lambda path: path.stem
)
def test_the_takeaways_lead_to_the_next_chapter(path, following):
    assert f"({following.name})" in text_of(cells_of(path, "markdown")).partition("## Takeaways")[2]


@EACH
def test_the_glossary_has_every_term_in_bold(path):
    exercises = cells_of(path, tag="exercise")
    prose = text_of(cell for cell in cells_of(path, "markdown") if cell not in exercises)
    bold = re.findall(r"\*\*(.+?)\*\*", prose)
    terms = [term for term in bold if term != "You will learn" and term[-1] not in ".?:"]
    assert {singular(term) for term in terms} - glossary() == set()


@EACH
def test_stored_outputs_are_complete_and_clean(path):
    cells = cells_of(path, "code")
    assert [cell.execution_count for cell in cells] == list(range(1, len(cells) + 1))
    outputs = outputs_of(path)
    assert outputs[0].data["text/plain"].startswith("The table is ")
    for output in outputs:
        assert output.get("name") != "stderr"
        data = output.get("data", {})
        assert not re.match(
            r"\[?(Text\(|<Figure|<Axes|<matplotlib|<seaborn)", data.get("text/plain", "")
        )
        assert "image/png" not in data or output.metadata["image/png"]["alt"]
