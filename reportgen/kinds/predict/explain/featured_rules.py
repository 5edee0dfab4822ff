"""Picks the few rules of a tree that are worth telling in words."""

from reportgen.kinds.predict.records.rules import Rule

FEATURED_RULES = 3
FEATURED_SUPPORT = 0.03
# A class rule must beat its class's share: by any margin if it is mostly right, or else twofold.
LEAST_LIFT = 1
LEAST_LIFT_IF_MOSTLY_WRONG = 2


def with_featured(rules: list[Rule]) -> list[Rule]:
    """The same rules, which come widest first, with the featured ones numbered from 1."""
    positions = []
    for rule in _worth_telling(rules):
        position = rules.index(rule)
        if position not in positions:
            positions.append(position)
    numbered = list(rules)
    for place, position in enumerate(positions[:FEATURED_RULES], start=1):
        numbered[position] = rules[position].model_copy(update={"featured": place})
    return numbered


def _worth_telling(rules: list[Rule]) -> list[Rule]:
    """The strongest rule of each class, or the highest and lowest mean; then the widest rules."""
    common = [rule for rule in rules if rule.support >= FEATURED_SUPPORT]
    if not common:
        common = rules
    if any(rule.confidence is None for rule in rules):
        by_mean = sorted(common, key=_strength, reverse=True)
        return [by_mean[0], by_mean[-1], *common]
    telling = [rule for rule in common if _beats_its_class(rule)]
    strongest: dict[float | str, Rule] = {}
    for rule in sorted(telling, key=_strength, reverse=True):
        strongest.setdefault(rule.prediction, rule)
    return [*strongest.values(), *telling]


def _strength(rule: Rule) -> float:
    return rule.lift or rule.mean or 0


def _beats_its_class(rule: Rule) -> bool:
    lift = rule.lift or 0
    confidence = rule.confidence or 0
    if confidence > 0.5:
        return lift > LEAST_LIFT
    return lift > LEAST_LIFT_IF_MOSTLY_WRONG
