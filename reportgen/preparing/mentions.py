"""Which columns a question speaks of, and what happens to packed text that it leaves alone."""

from reportgen.portable.columns import column_type
from reportgen.preparing.changes import add_derived
from reportgen.preparing.expressions import names_in
from reportgen.preparing.identifiers import is_named_id
from reportgen.preparing.packed import unpacking
from reportgen.preparing.prepared import Prepared
from reportgen.reading.names import fits_pattern, matches, name_key, split_at_commas
from reportgen.results.preparation import Derived
from reportgen.settings.table import TableQuestion


def partial_names(question: TableQuestion, names: list[str]) -> dict[str, str]:
    """The full name of each column that the study calls by only a part of it."""
    typed_names = [question.target, question.group, question.time]
    if not question.regroups:
        typed_names += question.columns
    for text in (*question.features, *question.drop, *question.keep):
        typed_names += [text, *split_at_commas(text)]
    if not question.regroups:
        for expression in (*question.derive.values(), *question.filter):
            typed_names += names_in(expression)
    matched = {}
    for name in filter(None, typed_names):
        found = matches(name.strip(), names)
        if len(found) == 1 and name_key(found[0]) != name_key(name):
            matched[name.strip()] = found[0]
    return matched


def unpack_unmentioned(prepared: Prepared, question: TableQuestion) -> list[Derived]:
    """Add the parts of packed text that the study says nothing about to the table."""
    frame = prepared.frame
    spoken_for = _mentioned_columns(prepared, question)
    steps = []
    for name in list(frame):
        if name in spoken_for or column_type(frame[name]) != "category" or is_named_id(name):
            continue
        steps += [step for step in unpacking(frame[name]) if step.name not in frame]
    return [add_derived(frame, step, {}, {}) for step in steps]


def _mentioned_columns(prepared: Prepared, question: TableQuestion) -> set[str | None]:
    """The columns whose use or type the study decides."""
    mentioned = {prepared.target}
    for text in (*question.drop, *question.keep, question.group or "", question.time or ""):
        for entry in (text.strip(), *split_at_commas(text)):
            mentioned.update(matches(entry, prepared.frame))
            mentioned.update(name for name in prepared.frame if fits_pattern(name, entry))
    for name, rule in prepared.rules.items():
        if rule.type or rule.levels or rule.relabel:
            mentioned.add(name)
    for table in (*prepared.record.earlier_tables, prepared.record):
        for step in table.derived:
            mentioned.update([step.name, *step.inputs])
    return mentioned
