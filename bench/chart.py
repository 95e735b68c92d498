"""Draw each family's ratios from the benchmark's JSON: python -m bench.chart PICTURE RESULTS.json ..."""

import json
import statistics
import sys
from collections import defaultdict
from pathlib import Path

from matplotlib.figure import Figure

FAMILIES = (
    "SVM fit",
    "SVM linear fit",
    "SVM scoring",
    "SVM decision values",
    "SVCCV",
    "LDA fit",
    "QDA fit",
    "LDA probabilities",
    "QDA probabilities",
    "AUC",
    "ROC curve",
    "LDA one row",
    "SVM one row",
)


def ratios_to_fastest(files: list[str]) -> dict[str, list[float]]:
    """By family, each row's ratio against the fastest of all its peers."""
    ratios = defaultdict(list)
    for file in files:
        for row in json.loads(Path(file).read_text())["rows"]:
            if row["comparisons"]:
                ratios[row["name"].split(",")[0]].append(min(each["ratio"] for each in row["comparisons"]))
    return {family: ratios[family] for family in FAMILIES if ratios[family]}


def draw(ratios: dict[str, list[float]]) -> Figure:
    figure = Figure(figsize=(7.5, 4.2), layout="constrained")
    axes = figure.subplots()
    for line, values in enumerate(ratios.values()):
        mean = statistics.geometric_mean(values)
        axes.barh(line, mean - 1, left=1, height=0.6, color="#b9d3ea")
        axes.plot(values, [line] * len(values), "o", markersize=3, color="#1f4e79")
        axes.text(1.01, line, f"{mean:.1f}x", va="center", transform=axes.get_yaxis_transform())
    axes.axvline(1, color="black", linewidth=0.8)
    axes.set(xscale="log", xlabel="Times faster than the fastest peer (dots: inputs; bars: geometric mean)")
    axes.xaxis.set_major_formatter("{x:g}x")
    axes.set_yticks(range(len(ratios)), list(ratios))
    axes.invert_yaxis()
    return figure


if __name__ == "__main__":
    draw(ratios_to_fastest(sys.argv[2:])).savefig(sys.argv[1], dpi=110)
