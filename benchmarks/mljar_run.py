"""mljar-supervised in Explain mode. Run it with the Python of an environment that has it.

python mljar_run.py time TABLE.csv TARGET OUT [COLUMN_TO_DROP ...]
python mljar_run.py predict TRAIN.csv TARGET OUT TEST.csv
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from supervised import AutoML

mode, table, target, out, *rest = sys.argv[1:]
X = pd.read_csv(table, na_values=[" "])
y = X.pop(target)
if mode == "time":
    algorithms = ["Baseline", "Decision Tree", "Random Forest", "LightGBM"]
    AutoML(out, mode="Explain", algorithms=algorithms, verbose=0).fit(X.drop(columns=rest), y)
else:
    # The default Explain ensemble. Leaving out its plots changes no model.
    task = "binary_classification" if y.nunique() == 2 else "regression"
    model = AutoML(out, mode="Explain", ml_task=task, explain_level=0, verbose=0).fit(X, y)
    test = pd.read_csv(rest[0])
    np.save(
        Path(out) / "predicted.npy",
        model.predict_proba(test)[:, 1] if y.nunique() == 2 else model.predict(test),
    )
