"""Finds the shortest tour of five made-up flats, and writes route.csv and route.png."""

import csv
from itertools import pairwise, permutations
from math import dist
from pathlib import Path

from matplotlib.figure import Figure

HERE = Path(__file__).parent
PLACES = {"O": (0, 0), "A": (2, 4), "B": (5, 1), "C": (6, 5), "D": (1, 2), "E": (4, 3)}


def length(tour):
    return sum(dist(PLACES[start], PLACES[end]) for start, end in pairwise(tour))


best = min((("O", *order, "O") for order in permutations("ABCDE")), key=length)
print("".join(best), f"{length(best):.2f}")

with (HERE / "route.csv").open("w", newline="", encoding="utf-8") as file:
    legs = [["→".join(leg), f"{length(leg):.2f}"] for leg in pairwise(best)]
    csv.writer(file, lineterminator="\n").writerows([["i → j", "d (km)"], *legs])

figure = Figure(figsize=(4, 3), layout="tight")
axes = figure.subplots()
axes.plot(*zip(*map(PLACES.get, best), strict=True), "o-")
for name, place in PLACES.items():
    axes.annotate(name, place, xytext=(5, -11), textcoords="offset points")
axes.set(xlabel="x (km)", ylabel="y (km)")
axes.margins(0.12)
figure.savefig(HERE / "route.png", dpi=150, metadata={"Software": None})
