"""The worked examples run, and show what their pages say that they show."""

import re
import runpy
from pathlib import Path

from matplotlib import pyplot

EXAMPLES = Path(__file__).parents[1] / "examples"


def run(name, tmp_path, capsys):
    runpy.run_path(str(EXAMPLES / f"{name}.py"))["main"](tmp_path / "picture.png")
    pyplot.close()
    assert pyplot.imread(tmp_path / "picture.png").std() > 0
    return capsys.readouterr().out


def test_costs_lower_the_cost_of_inspection(tmp_path, capsys):
    plain, costed = map(int, re.findall(r"total cost (\d+)", run("defect_inspection", tmp_path, capsys)))
    assert costed < plain


def test_the_marker_beats_the_grade(tmp_path, capsys):
    assert float(re.search(r"difference .* CI (\S+) to", run("compare_scores", tmp_path, capsys))[1]) > 0
