"""A learner's first hour: `featurebook lab`, and real JupyterLab in Chromium."""

import json
import os
import re
import shutil
import subprocess
import sys
from contextlib import contextmanager
from threading import Thread

import nbformat
import pytest
from support import COMMAND, NOTEBOOKS, ROOT, outputs_of, text_of

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(sys.platform == "win32", reason="types into a POSIX shell"),
]

CHAPTER = "02_regression.ipynb"
PATIENCE = 120_000  # milliseconds
SERVER_OPTIONS = [
    "--no-browser",
    "--allow-root",
    "--ip=127.0.0.1",
    "--port=0",
    "--expose-app-in-browser",  # to ask when cells have finished, which the page shows only in part
    # These would otherwise reach for the internet.
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    "--LabApp.extension_manager=readonly",
]
SETTINGS = "settings/@jupyterlab/apputils-extension/notification.jupyterlab-settings"
NOTEBOOK = "jupyterapp.shell.currentWidget"


@contextmanager
def serving(home, folder):
    """Start the command as `make lab` does, with no environment activated. Gives the address."""
    (home / SETTINGS).parent.mkdir(parents=True)
    (home / SETTINGS).write_text(json.dumps({"fetchNews": "false"}))
    environment = {
        "HOME": str(home),
        "PATH": os.defpath,
        "SHELL": shutil.which("bash") or "sh",
        "JUPYTERLAB_SETTINGS_DIR": str(home / "settings"),
        "PYTHONPATH": os.environ.get("PYTHONPATH", ""),
        "OMP_NUM_THREADS": "1",
    }
    line = [*COMMAND, "lab", folder, "--", *SERVER_OPTIONS]
    with subprocess.Popen(line, env=environment, stderr=subprocess.PIPE, text=True) as server:
        try:
            log = []
            for entry in server.stderr:
                log.append(entry)
                if "?token=" in entry:
                    break
            address = re.search(r"(http://127\.0\.0\.1:\d+)/lab(\?token=\w+)", "".join(log))
            assert address, "".join(log)
            Thread(target=server.stderr.read, daemon=True).start()  # a full pipe would stop it
            yield address.groups()
        finally:
            server.terminate()
            server.wait()


class Lab:
    """What a learner does, in JupyterLab's own words."""

    def __init__(self, page, folder):
        self.page = page
        self.folder = folder

    def choose(self, *labels):
        for label in labels:
            items = self.page.locator(".lm-MenuBar-itemLabel, .lm-Menu-itemLabel")
            items.filter(has_text=re.compile(f"^{label}$")).last.click()

    def type_into_cell(self, position, source):
        self.page.evaluate(
            f"""async position => {{
                const notebook = {NOTEBOOK}.content;
                notebook.activeCellIndex = position;
                await notebook.scrollToItem(position, "start");
            }}""",
            position,
        )
        self.page.locator(".jp-Cell.jp-mod-active .cm-content").click()
        self.page.keyboard.press("ControlOrMeta+a")
        self.page.keyboard.insert_text(source)

    def add_cell(self, source):
        """Add a cell at the end, and run it."""
        last = self.page.evaluate(f"{NOTEBOOK}.content.widgets.length - 1")
        self.page.evaluate(f"{NOTEBOOK}.content.activeCellIndex = {last}")
        self.page.get_by_role("button", name="Insert a cell below").first.click()
        self.type_into_cell(last + 1, source)
        self.page.keyboard.press("ControlOrMeta+Enter")
        self.wait_for_cell(last + 1)
        return self.page.locator(".jp-Cell.jp-mod-active .jp-OutputArea-output")

    def run_all(self):
        self.choose("Run", "Run All Cells")

    def wait_for_cell(self, position):
        model = f"{NOTEBOOK}.content.widgets[{position}].model"
        self.page.wait_for_function(f"{model}.executionCount && {model}.executionState == 'idle'")

    def save(self):
        self.page.evaluate(f"{NOTEBOOK}.context.save()")
        return nbformat.read(self.folder / CHAPTER, 4)


@pytest.fixture(scope="module")
def lab(browser, tmp_path_factory):
    """The chapter, after Run All Cells. The tests below follow one another, as a learner would."""
    home = tmp_path_factory.mktemp("home")
    folder = home / "my-notebooks"
    with serving(home, folder) as (origin, token), browser.new_context() as context:
        context.set_default_timeout(PATIENCE)
        context.route(re.compile(r"^https?://(?!127\.0\.0\.1:)"), lambda route: route.abort())
        page = context.new_page()
        page.goto(f"{origin}/lab/tree/{CHAPTER}{token}")
        page.wait_for_function(
            "window.jupyterapp?.shell.currentWidget?.sessionContext?.kernelDisplayStatus == 'idle'"
        )
        lab = Lab(page, folder)
        lab.run_all()
        cells = nbformat.read(ROOT / "notebooks" / CHAPTER, 4).cells
        lab.wait_for_cell(max(n for n, cell in enumerate(cells) if cell.cell_type == "code"))
        yield lab


def test_run_all_is_clean_and_in_the_learners_own_copy(lab):
    assert sorted(lab.folder.glob("[0-9]*.ipynb")) == [lab.folder / path.name for path in NOTEBOOKS]
    code = [cell for cell in lab.save().cells if cell.cell_type == "code"]
    assert [cell.execution_count for cell in code] == list(range(1, len(code) + 1))
    outputs = outputs_of(lab.folder / CHAPTER)
    assert [o for o in outputs if o.output_type == "error" or o.get("name") == "stderr"] == []
    assert any("image/png" in output.get("data", {}) for output in outputs)


def test_a_pasted_solution_passes_its_check(lab):
    exercises = [c for c in lab.save().cells if "exercise" in c.metadata.get("tags", [])]
    starter = next(cell.source for cell in exercises if cell.cell_type == "code")
    solution = re.search("```python\n(.*?)```", "".join(c.source for c in exercises), re.DOTALL)[1]
    check = starter[starter.index("run.check(") :]
    assert lab.add_cell(solution + check).last.inner_text().startswith("Right")


def test_the_export_is_readable(lab, tmp_path):
    cells = lab.save().cells
    lab.choose("File", "Save and Export Notebook As", "HTML")
    with lab.page.context.expect_event("download") as download:
        lab.page.locator(".jp-Dialog .jp-mod-accept").click()
    assert "sanitize_html=true" in download.value.url
    download.value.save_as(tmp_path / "chapter.html")

    with lab.page.context.new_page() as page:
        page.goto((tmp_path / "chapter.html").as_uri())
        shown = " ".join(page.locator(".jp-RenderedHTMLCommon").all_inner_texts())
        assert shown and re.findall(r"</?(?:p|h\d|th|table|details|img)\b", shown) == []
        assert cells[0].source.startswith(f"# {page.inner_text('h1')}")
        assert page.locator("table thead th").count() and page.locator("table tbody th").count()
        solutions = sum(cell.source.count("<details>") for cell in cells)
        assert page.locator("details:not([open]) summary").count() == solutions > 0
        figures = [o.get("metadata", {}).get("image/png") for o in outputs_of(lab.folder / CHAPTER)]
        shown = page.evaluate("[...document.images].map(i => i.naturalWidth && i.alt)")
        assert shown == [figure["alt"] for figure in figures if figure]


def test_saved_work_that_fails_does_not_break_the_command(lab, command, tmp_path):
    assert "NameError" in lab.add_cell("not_yet_defined").inner_text()
    lab.save()
    (tmp_path / "mine").mkdir()
    for name in (CHAPTER, CHAPTER.replace(".ipynb", "-Copy1.ipynb")):
        shutil.copy(lab.folder / CHAPTER, tmp_path / "mine" / name)
    printed = command("run", "--notebooks", "mine", "--out", "out")
    assert "Skipped 02_regression-Copy1.ipynb" in printed.err and "predate" not in printed.err
    assert text_of(tmp_path / "out").count("'not_yet_defined' is not defined") == 1


def set_parameters(lab, old, new):
    """Change the original parameters cell, and Run All Cells. Gives the set-up cell's error."""
    cells = nbformat.read(ROOT / "notebooks" / CHAPTER, 4).cells
    position = next(n for n, c in enumerate(cells) if "parameters" in c.metadata.get("tags", []))
    lab.type_into_cell(position, cells[position].source.replace(old, new))
    lab.run_all()
    # The learner's failing cell is still at the end, so look only at the cell that checks values.
    set_up = lab.page.locator(".jp-CodeCell", has_text="begin(globals()")
    return set_up.locator("[data-mime-type='application/vnd.jupyter.stderr']")


def test_a_bad_parameter_gives_one_visible_sentence(lab):
    from playwright.sync_api import expect

    error = set_parameters(lab, "degree = 2", "degree = 11")
    sentence = "`degree` must be a whole number from 1 to 10, not 11."
    expect(error).to_have_text(sentence, timeout=PATIENCE)
    expect(error).to_be_in_viewport(timeout=PATIENCE)


def test_a_syntax_error_among_the_parameters_gives_no_fresh_results(lab):
    # With good values left over in the kernel, the chapter could well be drawn again.
    lab.add_cell("degree = 2")
    set_parameters(lab, "degree = 2", 'degree = "3')
    models = (
        f"[...{NOTEBOOK}.content.widgets].map(cell => cell.model).filter(m => m.type == 'code')"
    )
    lab.page.wait_for_function(
        f"JSON.stringify({models}[0].outputs.toJSON()).includes('SyntaxError')"
    )
    lab.page.wait_for_function(f"{models}.every(model => model.executionState == 'idle')")

    code = [cell for cell in lab.save().cells if cell.cell_type == "code"]
    failed = code[0].execution_count
    fresh = [cell for cell in code if (cell.execution_count or 0) >= failed]
    kinds = {output.output_type for cell in fresh for output in cell.outputs}
    assert not any("image/png" in o.get("data", {}) for cell in fresh for o in cell.outputs)
    assert "error" in kinds and len(fresh) <= 2


def test_the_terminal_finds_the_command_and_the_notebooks(lab):
    received = []
    lab.page.on("websocket", lambda socket: socket.on("framereceived", received.append))
    with lab.page.expect_websocket(lambda socket: "terminals" in socket.url) as opened:
        lab.choose("File", "New", "Terminal")

    def wait_for(pattern):
        def screen():
            messages = [json.loads(frame) for frame in received if frame[:1] == "["]
            return "".join(message[1] for message in messages if message[0] == "stdout")

        while not re.search(pattern, screen()):
            opened.value.wait_for_event("framereceived", timeout=PATIENCE)
        return screen()

    wait_for(r"[$#] ")
    lab.page.locator(".xterm").click()
    lab.page.keyboard.type("pwd; featurebook --help; echo status $?\n")
    screen = wait_for(r"status \d")
    assert "usage: featurebook" in screen and "status 0" in screen
    assert f"{lab.folder}\r\n" in screen
