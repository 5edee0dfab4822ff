"""Curves against the certified values of NIST's Statistical Reference Datasets.

    python benchmarks/certified.py FOLDER

FOLDER holds NIST's .dat files for nonlinear regression, such as Misra1a.dat. Prints how many digits
of the worst parameter and standard error agree: from each of NIST's two starts, and from none.
"""

import re
import sys
from pathlib import Path

import numpy as np
import pandas as pd

import reportgen
from reportgen.errors import InputError

EXPONENTIALS = "b1*exp(-b2*x) + b3*exp(-b4*x) + b5*exp(-b6*x)"
PEAKS = "b1*exp(-b2*x) + b3*exp(-(x-b4)**2/b5**2) + b6*exp(-(x-b7)**2/b8**2)"
CYCLES = [("12", "b2", "b3"), ("b4", "b5", "b6"), ("b7", "b8", "b9")]
# The sets of lower difficulty, then those of average difficulty.
CURVES = {
    "Misra1a": "b1*(1-exp(-b2*x))",
    "Chwirut2": "exp(-b1*x)/(b2+b3*x)",
    "Chwirut1": "exp(-b1*x)/(b2+b3*x)",
    "Lanczos3": EXPONENTIALS,
    "Gauss1": PEAKS,
    "Gauss2": PEAKS,
    "DanWood": "b1*x**b2",
    "Misra1b": "b1*(1-(1+b2*x/2)**(-2))",
    "Kirby2": "(b1+b2*x+b3*x**2)/(1+b4*x+b5*x**2)",
    "Hahn1": "(b1+b2*x+b3*x**2+b4*x**3)/(1+b5*x+b6*x**2+b7*x**3)",
    "Nelson": "b1 - b2*x1*exp(-b3*x2)",
    "MGH17": "b1 + b2*exp(-x*b4) + b3*exp(-x*b5)",
    "Lanczos1": EXPONENTIALS,
    "Lanczos2": EXPONENTIALS,
    "Gauss3": PEAKS,
    "Misra1c": "b1*(1-(1+2*b2*x)**(-0.5))",
    "Misra1d": "b1*b2*x/(1+b2*x)",
    "Roszman1": "b1 - b2*x - arctan(b3/(x-b4))/pi",
    "ENSO": "b1" + "".join(f" + {a}*cos(2*pi*x/{t}) + {b}*sin(2*pi*x/{t})" for t, a, b in CYCLES),
}


def read(path):
    """The table, and per parameter its two starts, its value and its standard error."""
    text = path.read_text()
    lines = re.findall(r"^\s*(b\d)\s*=(.*)$", text, re.MULTILINE)
    parameters = {name: list(map(float, numbers.split())) for name, numbers in lines}
    header, *rows = text.rpartition("Data:")[2].strip().splitlines()
    table = pd.DataFrame([row.split() for row in rows], columns=header.split()).astype(float)
    if path.stem == "Nelson":
        table["y"] = np.log(table.y)
    return table, parameters


def digits(found, certified):
    return min(
        -np.log10(abs(a - b) / abs(b) + 1e-11) for a, b in zip(found, certified, strict=True)
    )


def agreement(name, table, parameters, start):
    try:
        results = reportgen.analyze(
            table, "y", kind="regress", curve=CURVES[name], start=start, jobs=1
        )
    except InputError:
        return "refused"
    fitted = [next(item for item in results.coefficients if item.term == key) for key in parameters]
    values = digits([item.estimate for item in fitted], [row[2] for row in parameters.values()])
    errors = digits([item.se for item in fitted], [row[3] for row in parameters.values()])
    if values < 1 and not start:
        return f"residual SD {results.first.sigma:.6g}"  # Perhaps with terms that changed places.
    return f"{values:4.1f} and {errors:4.1f}"


for name in CURVES:
    table, parameters = read(Path(sys.argv[1]) / f"{name}.dat")
    starts = [{key: row[which] for key, row in parameters.items()} for which in (0, 1)]
    found = [agreement(name, table, parameters, start) for start in (*starts, {})]
    certified = re.search(
        r"Residual Standard Deviation:\s*(\S+)", (Path(sys.argv[1]) / f"{name}.dat").read_text()
    )[1]
    print(
        f"{name:9}",
        *(f"{text:24}" for text in found),
        f"certified SD {float(certified):.6g}",
        flush=True,
    )
