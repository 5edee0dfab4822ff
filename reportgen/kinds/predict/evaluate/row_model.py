"""The chosen model, fitted to all labelled rows, for a later question that searches its inputs."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from reportgen.errors import refusal
from reportgen.kinds.predict.data.dataset import Dataset
from reportgen.kinds.predict.evaluate.intervals import within
from reportgen.kinds.predict.models.fitting import Fitted
from reportgen.kinds.predict.portable.features import to_matrix
from reportgen.kinds.predict.records.answer import PredictAnswer
from reportgen.kinds.predict.search.experiment import Choice, Experiment, fit_choice
from reportgen.preparing.row_models import N_VERSIONS, RowModel
from reportgen.running.run import Run


def row_model(experiment: Experiment, answer: PredictAnswer, run: Run) -> RowModel:
    """Its other versions are fitted to resamples of whole subjects."""
    dataset = experiment.dataset
    assert dataset.prepared is not None
    if answer.task == "multiclass":
        raise refusal(
            f"“{answer.target}” has several classes, and so no one number to optimize. "
            "Merge them into two with `relabel`.",
            f"“{answer.target}”有多个类别，没有单一的数值可供优化。请用 relabel 合并为两类。",
        )
    if answer.balanced:
        raise refusal(
            f"The classes of “{answer.target}” are weighted, so its probabilities are not real ones. "
            'To optimize it, give that question `class_weight = "none"`.',
            f"“{answer.target}”的模型作了类别加权，其概率不是真实的概率。"
            '要用于优化，请为该问题设置 class_weight = "none"。',
        )
    rows = experiment.plan.splitter.sample(np.arange(len(dataset.y)), answer.best.most_rows)
    members = list(pd.Series(rows).groupby(dataset.units[rows]).indices.values())
    rng = np.random.default_rng(answer.split.seed)
    samples = [rows]
    while len(samples) <= N_VERSIONS:
        drawn = rows[
            np.concatenate(
                [members[unit] for unit in rng.integers(len(members), size=len(members))]
            )
        ]
        if np.ptp(dataset.y[drawn]):
            samples.append(drawn)
    choice = Choice(answer.best_model, answer.best.best_params)
    fits = run.map(
        fit_choice, [(choice, experiment.problem, experiment.part(part)) for part in samples]
    )
    main, *versions = [partial(_predict, fitted, dataset) for fitted in fits]
    return RowModel(
        prepared=dataset.prepared,
        facts=answer.data,
        inputs=answer.data.features,
        predict=main,
        versions=list(versions),
        is_sound=answer.finding("beats_baseline") is not None,
        is_weak=answer.finding("weak_fit") is not None,
        error=answer.best.test.get("rmse"),
        positive=answer.positive,
        has_steps=answer.is_made_of_trees,
        predict_uncut=None if answer.classes else partial(_predict_uncut, fits[0], dataset),
    )


def _values(fitted: Fitted, dataset: Dataset, rows: pd.DataFrame) -> np.ndarray:
    return fitted.predict(to_matrix(rows, dataset.features)).values[:, -1]


def _predict_uncut(fitted: Fitted, dataset: Dataset, rows: pd.DataFrame) -> np.ndarray:
    limits = (1e-300, 1e300) if fitted.log_target else (-np.inf, np.inf)
    return _values(replace(fitted, limits=limits), dataset, rows)


def _predict(fitted: Fitted, dataset: Dataset, rows: pd.DataFrame) -> np.ndarray:
    values = _values(fitted, dataset, rows)
    return values if dataset.target.classes else within(values, dataset.record.target_bounds)
