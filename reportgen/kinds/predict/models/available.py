"""Checks that the models which a study names can be fitted here, and on this target."""

import importlib
import importlib.util
import sys

from reportgen.errors import choose, refusal
from reportgen.kinds.predict.models.problem import Problem
from reportgen.kinds.predict.models.specs import BASELINE, SPECS

# The wheels of LightGBM and XGBoost expect it from the system.
OPENMP = {
    "darwin": "brew install libomp",
    "linux": "apt install libgomp1",
    "win32": "Microsoft Visual C++ Redistributable",
}


def require_extra(package: str) -> None:
    """Refuse, with the cure, if an optional package is not installed."""
    if importlib.util.find_spec(package) is None:
        raise refusal(
            f"{package} is not installed. Install it with: pip install {package}",
            f"尚未安装 {package}，请运行：pip install {package}",
        )


def _check_loads(package: str) -> None:
    try:
        importlib.import_module(package)
    except (OSError, ValueError) as error:  # XGBoost's error is a ValueError.
        cure = OPENMP.get(sys.platform, OPENMP["linux"])
        reason = str(error).strip().partition("\n")[0]
        raise refusal(
            f"{package} does not load ({reason}). It needs the OpenMP library: {cure}",
            f"无法载入 {package}（{reason}）。它需要 OpenMP 库：{cure}",
        ) from error


def chosen_models(wanted: list[str], problem: Problem) -> list[str]:
    """The models to fit, in the order of SPECS; every comparison needs the baseline."""
    # C4.5 may be typed with its point.
    names = {choose(name.lower().replace(".", ""), SPECS, "model", "模型") for name in wanted}
    names.add(BASELINE)
    if len(names) == 1:
        raise refusal("Name a model besides the baseline.", "除基准模型外，请至少再选一个模型。")
    chosen = [name for name in SPECS if name in names]
    for name in chosen:
        _check_usable(name, problem)
    return chosen


def _check_usable(name: str, problem: Problem) -> None:
    spec = SPECS[name]
    if spec.package:
        require_extra(spec.package)
        _check_loads(spec.package)
    if spec.class_name(problem.classifies) is not None:
        return
    if problem.classifies:
        raise refusal(f"{name} only predicts numbers.", f"{name} 只能用于数值目标。")
    raise refusal(
        f"{name} only classifies. For a number, use the model “tree”.",
        f"{name} 只能用于分类；数值目标请使用 tree。",
    )
