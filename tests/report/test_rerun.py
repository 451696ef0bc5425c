"""The footer's command, as a recipient would use it."""

import json
import re
import shutil
import subprocess
import sys
from html import unescape

import pytest
from report.samples import page, text
from support import curved_table, featurebook, page_of, results_of, write_notebook

from featurebook.parameters import Settings


def command_in(markup):
    return unescape(re.search('<code class="command">(.*?)</code>', markup, re.DOTALL)[1])


def test_the_command_names_only_what_changed():
    assert command_in(page([text("x")])) == "featurebook run banknotes"
    changed = page([text("x")], settings=Settings(degree=3, drop_predictor=False), code=False)
    assert command_in(changed) == "featurebook run banknotes --degree 3 --keep-predictor --no-code"
    birds = page([text("x")], settings=Settings.defaults_for("penguins"), lessons=True)
    assert command_in(birds) == "featurebook run penguins --lessons"


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("sh"), reason="the command is quoted for a POSIX shell")
def test_a_recipient_with_the_table_in_another_folder_repeats_the_run(tmp_path):
    sender, recipient = tmp_path / "sender", tmp_path / "recipient"
    sender.mkdir()
    recipient.mkdir()
    name = "-it's $(echo a) & b.csv"
    table = curved_table()
    table.columns = ["a,b", 'say "x"', "m2", "m3", "-kind of $HOME"]
    table.to_csv(sender / name, index=False)
    own = write_notebook(tmp_path / "own", "degree = 2", "degree")
    flags = ["--target=-kind of $HOME", "--ignore", '"a,b","say ""x"""', "--degree", 3]
    flags += ["--drop-predictor", "--cost", 2.5, "--no-code", "--notebooks", own]
    flags += ["--add", "big = max(m2, m3)", "--add", "low = -m2"]
    featurebook("run", sender / name, *flags, "--out", sender / "out")

    command = command_in(page_of(sender / "out"))
    assert str(tmp_path) not in command
    shutil.move(sender / name, recipient / name)
    shutil.copytree(sender / "out/notebooks", recipient / "notebooks")
    # The shell splits the line into words, and a stand-in for the program prints them.
    printer = 'featurebook() { "$0" -c "import json, sys; print(json.dumps(sys.argv))" "$@"; }'
    printed = subprocess.check_output(["sh", "-c", f"{printer}; {command}", sys.executable])
    featurebook(*json.loads(printed)[1:], "--out", "again", cwd=recipient)

    assert results_of(recipient / "again") == results_of(sender / "out")
    assert page_of(recipient / "again") == page_of(sender / "out")
