"""Fits of classes, grades and counts, by maximum likelihood."""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy import optimize, stats
from statsmodels.genmod import families
from statsmodels.genmod.generalized_linear_model import GLM
from statsmodels.miscmodels.ordinal_model import OrderedModel

from reportgen.kinds.regress.portable.estimates import Estimate


def crowding(Z: np.ndarray) -> float:
    """With many coefficients for the rows, a likelihood understates their variances by about this."""
    n, width = Z.shape
    return n / max(n - width, 1) if width > max(n / 20, 5) else 1.0


def glm_fit(name: str, family: Any, Z: np.ndarray, y: np.ndarray, back: np.ndarray) -> Estimate:
    """A generalised linear model."""
    result = GLM(y, Z, family).fit(tol=1e-10, maxiter=50)
    roots = Z * np.sqrt(family.weights(result.mu))[:, None]
    return Estimate(
        name,
        back @ result.params,
        back,
        roots=roots,
        scores=roots * result.resid_pearson[:, None],
        residuals=result.resid_pearson,
        log_likelihood=result.llf,
        df=np.full(len(back), np.inf),
        dispersion=crowding(Z),
        has_converged=bool(result.converged),
    )


def logistic_fit(Z: np.ndarray, y: np.ndarray, back: np.ndarray, units: np.ndarray) -> Estimate:
    """For two classes."""
    return glm_fit("logistic", families.Binomial(), Z, y, back)


def poisson_fit(Z: np.ndarray, y: np.ndarray, back: np.ndarray, units: np.ndarray) -> Estimate:
    """For counts whose variance equals their mean."""
    return glm_fit("poisson", families.Poisson(), Z, y, back)


def likeliest_alpha(y: np.ndarray, means: np.ndarray) -> float:
    """The alpha of counts whose variance is mean + alpha * mean**2."""

    def deviance(log_alpha: float) -> float:
        size = np.exp(-log_alpha)
        return -stats.nbinom.logpmf(y, size, size / (size + means)).sum()

    return np.exp(optimize.minimize_scalar(deviance, bounds=(-14, 6), options={"xatol": 1e-8}).x)


def negative_binomial_fit(
    Z: np.ndarray, y: np.ndarray, back: np.ndarray, units: np.ndarray
) -> Estimate:
    """For counts that vary more. The coefficients and alpha are improved in turn."""
    same = np.eye(Z.shape[1])
    fit = poisson_fit(Z, y, same, units)
    alpha = 0.0
    for _ in range(25):
        earlier, alpha = alpha, likeliest_alpha(y, fit.expected(Z))
        fit = glm_fit("negative_binomial", families.NegativeBinomial(alpha=alpha), Z, y, same)
        if abs(alpha - earlier) < 1e-6 * (1 + alpha):
            break
    # alpha is estimated, as a linear fit's variance is, so the tests are t tests.
    df = np.full(len(back), float(max(len(y) - len(same), 1)))
    return replace(fit, values=back @ fit.values, back=back, df=df, extras={"alpha": alpha})


def ordinal_fit(Z: np.ndarray, y: np.ndarray, back: np.ndarray, units: np.ndarray) -> Estimate:
    """Proportional odds. The first cut is 0, and the intercept takes its place."""
    model = OrderedModel(y, Z[:, 1:], distr="logit")
    result = model.fit(method="bfgs", maxiter=500, gtol=1e-7, disp=False, skip_hessian=True)
    cuts = model.transform_threshold_params(result.params)[1:-1]
    n_slopes = Z.shape[1] - 1
    back = np.column_stack([back[:, 1:], -back[:, 0], np.zeros((len(back), len(cuts) - 1))])
    scores = model.score_obs(result.params)
    # The scores, mixed so that their products add up to the information.
    information = -model.hessian(result.params)
    mixing = np.linalg.solve(
        np.linalg.cholesky(scores.T @ scores).T, np.linalg.cholesky(information).T
    )
    return Estimate(
        "ordinal",
        back @ result.params,
        back,
        roots=scores @ mixing,
        scores=scores,
        residuals=-scores[:, n_slopes],
        log_likelihood=result.llf,
        df=np.full(len(back), np.inf),
        dispersion=crowding(Z),
        classes=tuple(np.unique(y)),
        cuts=tuple(cuts - cuts[0]),
        has_converged=bool(np.abs(scores.mean(axis=0)).max() < 1e-4),
    )
