"""Tests each term of an equation, with all of its coefficients at once."""

import numpy as np
from scipy import special

from reportgen.kinds.regress.portable.estimates import Estimate
from reportgen.kinds.regress.portable.uncertainty import Spread, coefficient_table
from reportgen.kinds.regress.records import Regressor, TermTest
from reportgen.kinds.regress.terms import Term
from reportgen.portable.multiplicity import holm

# Larger statistics come from a fit that is exact but for rounding.
LARGEST_STATISTIC = 1e20


def wald(values: np.ndarray, spread: Spread, places: list[int]) -> tuple[float, int]:
    """The χ² for these coefficients all being 0, and how many of them are free."""
    if not places:
        return 0.0, 0
    covariance = spread.covariance[np.ix_(places, places)]
    errors = np.sqrt(np.diag(covariance)).clip(1e-150)
    sizes, directions = np.linalg.eigh(covariance / np.outer(errors, errors))
    is_free = sizes > 1e-13
    along = (values[places] / errors) @ directions[:, is_free]
    return float((along**2 / sizes[is_free]).sum()), int(is_free.sum())


def joint_test(
    name: str, fit: Estimate, spread: Spread, own: list[int], wider: list[int], is_classical: bool
) -> TermTest:
    """The `own` coefficients, leaving aside those of the `wider` terms that contain them."""
    both, df_both = wald(fit.values, spread, own + wider)
    theirs, df_theirs = wald(fit.values, spread, wider)
    chi2, df = max(both - theirs, 0), max(df_both - df_theirs, 1)
    df_error = float(np.median(spread.df[own]))
    f = chi2 / df
    if not is_classical:
        # An estimated covariance of several coefficients makes the statistic too large (Hotelling).
        f *= (df_error - df + 1) / df_error
        df_error -= df - 1
    if df_error < 1 or (not is_classical and df_both < len(own + wider) - 1):
        p = min(coefficient_table(fit.values, spread)["p"].to_numpy()[own].min() * len(own), 1)
        return TermTest(term=name, df=len(own), df_error=None, statistic=None, p=p, p_adjusted=p)
    if np.isinf(df_error):
        p = special.chdtrc(df, chi2)
        return TermTest(term=name, df=df, df_error=None, statistic=chi2, p=p, p_adjusted=p)
    p = special.fdtrc(df, df_error, f)
    is_plain = is_classical and fit.family == "linear" and not fit.extras
    return TermTest(
        term=name,
        df=df,
        df_error=df_error,
        statistic=f if f < LARGEST_STATISTIC else None,
        p=p,
        p_adjusted=p,
        sum_squares=chi2 * fit.dispersion if is_plain and f < LARGEST_STATISTIC else None,
    )


def places_of(regressors: list[Regressor], names: list[str]) -> list[int]:
    """The columns of the design matrix that belong to these terms."""
    return [place for place, regressor in enumerate(regressors, 1) if regressor.term in names]


def term_tests(
    fit: Estimate,
    spread: Spread,
    terms: list[Term],
    regressors: list[Regressor],
    is_classical: bool,
) -> list[TermTest]:
    """An analysis of variance of type II, for the terms that have a coefficient."""
    tests = []
    for term in terms:
        own = places_of(regressors, [term.name])
        wider = places_of(
            regressors, [other.name for other in terms if other.factors > term.factors]
        )
        if own:
            tests.append(joint_test(term.name, fit, spread, own, wider, is_classical))
    return tests


def adjusted(
    tests: list[TermTest], nuisances: list[str | None], n_families: float
) -> list[TermTest]:
    """Holm's adjustment over the question's own terms, and Bonferroni's over the values of `by`."""
    own = [test for test in tests if test.term not in nuisances]
    raised = dict(zip([test.term for test in own], holm([test.p for test in own]), strict=True))
    return [
        test.model_copy(update={"p_adjusted": min(raised.get(test.term, test.p) * n_families, 1.0)})
        for test in tests
    ]


def inflations(X: np.ndarray, terms: list[Term], regressors: list[Regressor]) -> dict[str, float]:
    """Each term's variance inflation. A square is meant to resemble its own number, so that is no fault."""
    if X.shape[1] < 3:
        return {}
    correlations = np.corrcoef(X[:, 1:].T)
    inverse = np.linalg.pinv(correlations, 1e-13, hermitian=True)
    found = {}
    for term in terms:
        kin = [other.name for other in terms if other.inputs & term.inputs]
        places = np.array(places_of(regressors, kin), int) - 1
        if len(places):
            block = np.ix_(places, places)
            # Fox and Monette's generalised factor, per coefficient.
            log_size = (
                np.linalg.slogdet(correlations[block])[1] + np.linalg.slogdet(inverse[block])[1]
            )
            found[term.name] = float(np.exp(np.clip(log_size / len(places), 0, 30)))
    return found
