"""The [columns] at the top of a study with several tables, of which each has only some."""

from reportgen.reading.names import find_column, matches, name_key
from reportgen.settings.columns import ColumnRule
from reportgen.settings.steps import Steps
from reportgen.settings.table import TableQuestion
from reportgen.settings.workspace import Workspace

# A question on a named table applies a rule again, so the table takes what may be done twice.
REPEATABLE = {"name", "unit", "labels", "type", "case", "missing", "blank"}


def with_shared_rules(steps: Steps, names: list[str], workspace: Workspace) -> Steps:
    """The steps with the study's rules for the columns `names` and for their own indicators."""
    if steps.summarize:
        names = [*names, *steps.summarize.columns]
    workspace.seen_columns.update(names)
    rules = dict(steps.columns)
    keys = set(map(name_key, names)) - set(map(name_key, rules))
    for name, rule in workspace.shared_rules.items():
        if isinstance(steps, TableQuestion):
            # A pivot's columns are not known yet.
            if not steps.pivot and not _is_meant(name, names, workspace):
                rules.pop(name, None)
        elif name_key(name) in keys and not any(matches(own, [name]) for own in steps.columns):
            rules[name] = rule if _is_summed_up(name, steps) else _repeatable_part(rule)
    return steps.model_copy(update={"columns": rules})


def _is_summed_up(name: str, steps: Steps) -> bool:
    """Whether no question will see the column, so that the table must apply the whole rule."""
    if not steps.summarize:
        return False
    return not any(
        matches(kept, [name]) for kept in (*steps.summarize.by, *steps.summarize.columns)
    )


def _repeatable_part(rule: ColumnRule) -> ColumnRule:
    settings = rule.model_dump(include=REPEATABLE, exclude_unset=True)
    # These are about a question's target, or need the rule's own conversion first.
    if rule.blank == "predict":
        del settings["blank"]
    if rule.convert or rule.relabel:
        settings.pop("type", None)
    return ColumnRule(**settings)


def _is_meant(name: str, names: list[str], workspace: Workspace) -> bool:
    """A rule for "price" is not for "mean price" if that has its own, or some table has a "price"."""
    found = set(map(name_key, matches(name, names)))
    if name_key(name) in found:
        return True
    if name_key(name) in map(name_key, workspace.seen_columns):
        return False
    return bool(found - set(map(name_key, workspace.shared_rules)))


def check_shared_rules(workspace: Workspace) -> None:
    """Refuse a rule that fits no column of any table, once all have been made."""
    for name in workspace.shared_rules:
        if not matches(name, workspace.seen_columns):
            find_column(name, sorted(workspace.seen_columns))
