"""The methods as formulas with one series' numbers. T is the last step, and h the steps ahead."""

from reportgen.kinds.forecast.records import ForecastAnswer, SeriesForecast
from reportgen.language.numbers import Numbers, in_latex

MEMBER_NAMES = {"ets": "ETS", "arima": "ARIMA", "theta": "Theta", "drift": "Drift"}


def treatment_formula(series: SeriesForecast, numbers: Numbers) -> str:
    """z is the target without the known effects, on the models' scale."""
    if not series.is_treated:
        return ""
    text = r"z_t = \ln y_t" if series.is_logged else "z_t = y_t"
    for number, effect in enumerate(series.effects, 1):
        text += _term(-effect, f"x_{{{number},t}}", numbers)
    return text + " - g_t" * (series.has_cycle or bool(series.events))


def method_formula(
    series: SeriesForecast, method: str, answer: ForecastAnswer, numbers: Numbers
) -> str:
    """Empty for the trees, which have none."""
    fitted = series.parameters.get(method, {})
    letter = "z" if series.is_treated else "y"
    forecast = _forecast_symbol(letter, method if series.method == "combination" else None)
    season = " + s_{T+h}" if series.period > 1 else ""
    match method:
        case "naive":
            return r"\hat{y}_{T+h} = y_T"
        case "seasonal_naive":
            period = answer.periods[0] if len(answer.periods) == 1 else series.period
            return rf"\hat{{y}}_{{T+h}} = y_{{T+h-{period}k}}"
        case "mean":
            return r"\hat{y}_{T+h} = \frac{1}{T} \sum_{t=1}^{T} y_t"
        case "grey":
            return _grey(fitted, numbers)
        case "arima":
            return _arima(fitted, letter, series.period, numbers)
        case "combination":
            parts = [
                f"{w:g} {_forecast_symbol(letter, name)}" for name, w in series.weights.items()
            ]
            return f"{forecast} = {' + '.join(parts)}"
        case "ets" | "theta" | "drift":
            steps = rf"\sum_{{i=1}}^{{h}} {fitted['phi']:.3f}^i" if method == "ets" else "h"
            level, slope = fitted["level"], fitted["slope"]
            # The level gets the digits that show the slope, and a slope of mere rounding is left out.
            trend = _term(slope, steps, numbers) if abs(slope) > 1e-7 * abs(level) else ""
            start = in_latex(numbers.number(level, max(10 * abs(slope), 1e-3 * abs(level))))
            return f"{forecast} = {start}{trend}{season}"
    return ""


def _forecast_symbol(letter: str, method: str | None) -> str:
    name = MEMBER_NAMES.get(method or "")
    return rf"\hat{{{letter}}}_{{T+h}}" + (rf"^{{\mathrm{{{name}}}}}" if name else "")


def _term(value: float, symbol: str, numbers: Numbers) -> str:
    """A summand with its sign."""
    return f" {'-' if value < 0 else '+'} {in_latex(numbers.number(abs(value)))} {symbol}".rstrip()


def _grey(fitted: dict[str, float], numbers: Numbers) -> str:
    scale = in_latex(numbers.number(fitted["second"]))
    rate = in_latex(numbers.number(-fitted["a"]))
    shift = _term(-fitted["shift"], "", numbers) if fitted["shift"] else ""
    return rf"\hat{{y}}_t = {scale} \exp\left( {rate} (t - 2) \right){shift}"


def _arima(fitted: dict[str, float], letter: str, period: int, numbers: Numbers) -> str:
    def polynomial(name: str, sign: int, step: int = 1) -> str:
        terms = ""
        for lag in (1, 2):
            if f"{name}{lag}" in fitted:
                value = sign * fitted[f"{name}{lag}"]
                power = f"^{{{lag * step}}}" if lag * step > 1 else ""
                terms += f" {'-' if value < 0 else '+'} {abs(value):.3f} B{power}"
        return f"(1{terms})" if terms else ""

    has_own_season = "seasonal_ma1" in fitted
    values = f"{letter}_t" if has_own_season or period == 1 else f"({letter}_t - s_t)"
    values = ("", r"\nabla ", r"\nabla^2 ")[int(fitted["d"])] + values
    values = (rf"\nabla_{{{period}}} " if has_own_season else "") + values
    if fitted["constant"]:
        values += _term(-fitted["constant"], "", numbers)
        values = f"({values})" if fitted["p"] else values
    errors = polynomial("ma", 1) + polynomial("seasonal_ma", 1, period)
    return rf"{polynomial('ar', -1)} {values} = {errors} \varepsilon_t".strip()
