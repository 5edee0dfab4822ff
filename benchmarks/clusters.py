"""Clustering 100,000 synthetic rows, against a plain script that tries the same counts.

python benchmarks/clusters.py
"""

import sys
import tempfile
from pathlib import Path

import pandas as pd
from common import REPORTGEN, measure
from sklearn.datasets import make_blobs

PLAIN_SCRIPT = """
import sys
import pandas as pd
from sklearn.cluster import KMeans
from sklearn.metrics import silhouette_score
from sklearn.preprocessing import scale

points = scale(pd.read_csv(sys.argv[1]))
for k in range(2, 9):
    labels = KMeans(k, n_init=10, random_state=0).fit_predict(points)
    print(k, silhouette_score(points, labels, sample_size=5000, random_state=0))
"""


def main() -> None:
    points, _ = make_blobs(100_000, 10, centers=4, cluster_std=3, random_state=0)
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "rows.csv")
        pd.DataFrame(points.round(3), columns=list("abcdefghij")).to_csv(file, index=False)
        plain = measure(sys.executable, "-c", PLAIN_SCRIPT, file)
        print(f"plain script: {plain.seconds:.1f} s, {plain.megabytes:.0f} MB")
        for command in ("analyze", "run"):
            out = Path(folder, command)
            ours = measure(*REPORTGEN, command, file, "--kind", "cluster", "-o", out)
            print(f"{command}: {ours.seconds / plain.seconds:.2f}×, {ours.megabytes:.0f} MB")


if __name__ == "__main__":
    main()
