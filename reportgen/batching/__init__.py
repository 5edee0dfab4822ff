"""Many studies at once, and a summary that compares them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from reportgen.batching.entries import list_entries
from reportgen.batching.running import Outcome, run_entries
from reportgen.batching.summary import write_summary
from reportgen.export.papers import editions
from reportgen.export.publishing import Written


@dataclass(frozen=True)
class Batch:
    """What became of each data set, and the summary's files."""

    outcomes: list[Outcome]
    summary: Written

    @property
    def failed(self) -> list[Outcome]:
        """The outcomes that have an error."""
        return [outcome for outcome in self.outcomes if outcome.error]


def batch(
    inputs: str | Path | Sequence[str | Path],
    out: str | Path = "out",
    *,
    progress: Callable[[Outcome, int], None] = lambda *_: None,
    **settings: Any,
) -> Batch:
    """Run each data set into its own folder under `out`, and compare them.

    `inputs` are files, folders, patterns or one batch.toml. `settings` are those of a study file,
    with `targets` and `each_sheet`. `progress` gets each outcome and the number of entries. A data
    set that fails is recorded in the outcomes, not raised.
    """
    sources = [inputs] if isinstance(inputs, str | Path) else list(inputs)
    entries, options = list_entries([Path(source) for source in sources], Path(out), settings)
    editions(options)  # Refuses an unknown language or style before any work.
    outcomes = run_entries(entries, options.jobs, lambda outcome: progress(outcome, len(entries)))
    return Batch(outcomes, write_summary(outcomes, Path(out), options))
