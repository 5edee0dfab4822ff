"""A test's formula with the numbers of this data."""

from reportgen.kinds.relate.records import Test
from reportgen.language.numbers import Numbers, in_latex

CORRELATION = (
    r"\frac{\sum_i \left( X_i - \bar{X} \right) \left( Y_i - \bar{Y} \right)}"
    r"{\sqrt{\sum_i \left( X_i - \bar{X} \right)^2 \sum_i \left( Y_i - \bar{Y} \right)^2}}"
)


def worked_formula(test: Test, numbers: Numbers) -> str | None:
    """LaTeX; None for a test whose formula would tell a reader little."""
    statistic = in_latex(numbers.number(test.statistic))
    # In braces, a minus is a sign and not an operator.
    statistic = f"{{{statistic}}}"
    effect = f"{{{numbers.fixed(test.effect)}}}"
    sizes = [group.n for group in test.groups]
    if test.test == "chi2" and test.table:
        smaller_side = min(len(test.table.rows), len(test.table.columns))
        return (
            rf"\chi^2 = \sum_{{i,j}} \frac{{\left( O_{{ij}} - E_{{ij}} \right)^2}}{{E_{{ij}}}} = {statistic}, \quad "
            rf"V = \sqrt{{\frac{{{statistic}}}{{{test.n} \times ({smaller_side} - 1)}}}} = {effect}"
        )
    if test.test == "welch" and test.groups:
        means = [in_latex(numbers.number(group.mean, group.sd)) for group in test.groups]
        if test.groups[1].mean < 0:
            means[1] = f"({means[1]})"
        spreads = [
            f"{{{in_latex(numbers.number(group.sd))}}}^2 / {group.n}" for group in test.groups
        ]
        if any(r"\times" in spread for spread in spreads):
            return None
        return (
            r"t = \frac{\bar{x}_1 - \bar{x}_2}{\sqrt{s_1^2 / n_1 + s_2^2 / n_2}} = "
            rf"\frac{{{' - '.join(means)}}}{{\sqrt{{{' + '.join(spreads)}}}}} = {statistic}"
        )
    if test.test == "mann_whitney" and sizes:
        u = numbers.exact(test.statistic or 0)
        return (
            r"\delta = \frac{2U}{n_1 n_2} - 1 = "
            rf"\frac{{2 \times {u}}}{{{sizes[0]} \times {sizes[1]}}} - 1 = {effect}"
        )
    if test.test == "kruskal":
        return (
            r"H = (n - 1) \frac{\sum_k n_k \left( \bar{R}_k - \bar{R} \right)^2}"
            rf"{{\sum_i \left( R_i - \bar{{R}} \right)^2}} = {statistic}"
        )
    if test.test == "pearson" and test.unadjusted is None:
        return f"r = {CORRELATION.replace('X', 'x').replace('Y', 'y')} = {effect}"
    if test.test == "spearman" and test.unadjusted is None:
        return rf"\rho = {CORRELATION.replace('X', 'R').replace('Y', 'S')} = {effect}"
    return None
