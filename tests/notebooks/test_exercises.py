"""Every chapter's exercises can be solved, and their checks tell right from wrong."""

import pytest
from lessons import chapter, exercises_of
from support import NOTEBOOKS

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_a_starter_waits_for_an_answer_and_accepts_the_solution(path):
    done = chapter(int(path.name[:2]))
    assert exercises_of(path)
    for number, (starter, _) in enumerate(exercises_of(path), 1):
        assert "Not answered yet" in done.run_more(starter)[1]
        done.solve(number)


@pytest.mark.parametrize(
    ("number", "exercise", "slip"),
    [
        (1, 1, "steps**3"),
        (1, 1, "0 * steps"),
        (1, 2, "'entropy'"),
        (2, 1, "x.cov(response) / x.var() * x"),
        (2, 2, "abs(x - x.median())"),
        (3, 1, "table[target]"),
        (3, 2, "new_flats['rent'] - new_flats.groupby('town')['rent'].transform('mean')"),
        (4, 1, "X / (X.max() - X.min())"),
        (4, 2, "KNeighborsClassifier()"),
        (4, 2, "make_pipeline(StandardScaler(), KNeighborsClassifier())"),
        (5, 1, "Oddness"),
        (6, 1, "0"),
        (6, 1, "standard_error"),
    ],
)
def test_a_likely_slip_gets_the_hint(number, exercise, slip):
    done = chapter(number)
    starter, _ = exercises_of(done.path)[exercise - 1]
    _, printed = done.run_more(starter.replace("answer = ...", f"answer = {slip}"))
    assert printed.startswith("Not right yet. ")
