"""The README and the manual: their code runs, their links lead somewhere, and the reference is current."""

import re
import runpy
from pathlib import Path

import matplotlib
import matplotlib.pyplot
import pytest

ROOT = Path(__file__).parents[1]
PAGES = {
    page: page.read_text(encoding="utf-8") for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
}
BLOCK = re.compile(r"^```python\n(.*?)^```", re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize(
    "page", [page for page in PAGES if BLOCK.search(PAGES[page])], ids=lambda page: page.name
)
def test_the_code_of_a_page_runs(page, tmp_path, monkeypatch):
    if "import onnxruntime" in PAGES[page]:
        pytest.importorskip("onnxruntime", reason="onnxruntime has no build for Python 3.15")
    monkeypatch.chdir(tmp_path)
    matplotlib.use("Agg")
    namespace = {"__name__": "__main__"}
    for block in BLOCK.finditer(PAGES[page]):
        padding = "\n" * PAGES[page].count("\n", 0, block.start(1))  # Tracebacks then give the page's lines.
        exec(compile(padding + block[1], str(page), "exec"), namespace)
    matplotlib.pyplot.close("all")


def test_links_lead_to_files():
    links = [(page, link) for page, text in PAGES.items() for link in re.findall(r"\]\(([\w./-]+)[#)]", text)]
    assert [(page.name, link) for page, link in links if not (page.parent / link).exists()] == []


def test_the_reference_is_current():
    script = runpy.run_path(str(ROOT / "docs" / "make_reference.py"))
    assert PAGES[script["PAGE"]] == script["page"](), "Run python docs/make_reference.py"
