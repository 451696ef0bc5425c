"""The commands and snippets in the docs are executed, in order, page by page."""

import os
import re
import shlex
import shutil
import sys
from functools import cache

import pytest
from support import ROOT, execute

from featurebook.limits import LIMITS, MAX_CLASSES
from featurebook.parameters import PARAMETERS

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]
TEXTS = {page: page.read_text(encoding="utf-8") for page in PAGES}
# These would install or test the project again. test_install.py covers pip.
SET_UP = {"pip", "micromamba", "pytest"}
TUTORIAL = ("featurebook", "run")  # the fixture `default_run` executes this line, once for all


def blocks(page, language):
    return re.findall(f"```{language}\n(.*?)```", TEXTS[page], re.DOTALL)


def commands(page):
    """The words of each line that is to be executed."""
    lines = [shlex.split(line, comments=True) for line in "".join(blocks(page, "sh")).splitlines()]
    return [tuple(words) for words in lines if words[0] not in {"make", *SET_UP}]


def carry_out(words, folder):
    program, *arguments = words
    execute([sys.executable, "-m", os.path.split(program)[1], *arguments], cwd=folder)


@pytest.fixture(scope="session")
def folder_after(tmp_path_factory):
    """A reader's folder after these commands. Pages that start alike share their execution."""

    @cache
    def folder_after(*lines):
        folder = tmp_path_factory.mktemp("reader")
        if lines:
            shutil.copytree(folder_after(*lines[:-1]), folder, dirs_exist_ok=True)
            carry_out(lines[-1], folder)
        else:
            for name in ("measurements.csv", "next_week.csv"):
                shutil.copy(ROOT / "data/penguins.csv", folder / name)
        return folder

    return folder_after


@pytest.mark.slow
@pytest.mark.parametrize("page", [p for p in PAGES if "```" in TEXTS[p]], ids=lambda p: p.name)
def test_commands_and_snippets(page, folder_after, tmp_path):
    lines = [words for words in commands(page) if words != TUTORIAL]
    shutil.copytree(folder_after(*lines), tmp_path, dirs_exist_ok=True)
    execute([sys.executable, "-W", "error", "-c", "".join(blocks(page, "python"))], cwd=tmp_path)


def test_the_make_targets_exist():
    shell = "".join(block for page in PAGES for block in blocks(page, "sh"))
    targets = re.findall(r"^\s*make +(\S+)", shell, re.MULTILINE)
    assert targets
    assert [name for name in targets if f"\n{name}:" not in (ROOT / "Makefile").read_text()] == []


@pytest.mark.slow
def test_the_examples_in_docstrings():
    # In a process of their own, as other tests change how pandas prints.
    line = [sys.executable, "-m", "pytest", "--doctest-modules", "src"]
    passed = re.search(r"(\d+) passed", execute(line, cwd=ROOT).stdout)
    assert int(passed[1]) > 10


def test_links_lead_to_files():
    links = [(p, link) for p in PAGES for link in re.findall(r"\]\(([^):#]+)[)#]", TEXTS[p])]
    assert len(links) > 10
    assert [link for page, link in links if not (page.parent / link).exists()] == []


def test_every_parameter_and_limit_is_documented():
    text = "".join(TEXTS.values())
    assert [name for name in PARAMETERS if f"`{name}`" not in text] == []
    assert all(f"| {limit:,} |" in text for limit in [*LIMITS.values(), MAX_CLASSES])


def test_the_source_files_that_the_docs_name_exist():
    named = re.findall(r"`((?:\w+/)+\w+\.py)`", "".join(TEXTS.values()))
    package = ROOT / "src/featurebook"
    assert named
    assert [n for n in named if not (package / n).exists() and not (ROOT / n).exists()] == []
