"""Finds the numbers in the team's text whose results have changed since the team typed them.

A typed number is traced to the statements that printed it in the paper that the team was reading.
The ledger keeps those statements for as long as the number stands in the text.
"""

import difflib
import hashlib
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from decimal import MAX_PREC, ROUND_HALF_UP, Context, Decimal
from pathlib import PurePosixPath

from pydantic import BaseModel, ConfigDict

from reportgen.document.statements import MASK, NUMBER, Statement

# Links, pictures' files, citations, comments, and the numbers of list items, questions and codes.
NOT_RESULTS = re.compile(
    r"\[[^\[\]\n]*\]\((?:tab|fig|eq):[^()\n]*\)|\]\([^()\n]*\)(?:\{[^{}\n]*\})?|\[@[^\[\]\n]*\]"
    r"|<!--(?s:.*?)-->|^ *[0-9]+[.)] |(?:Question|问题) ?[0-9]+|[(（][0-9]\\?[)）]|(?<![0-9.,])0[0-9]+",
    re.MULTILINE,
)
FULL_WIDTH = str.maketrans("０１２３４５６７８９．％－", "0123456789.%-")
# Characters on each side of a number that are compared, and the share of them that makes a likeness.
CONTEXT = 24
ALIKE = 0.25
# Statements whose score is this close to the best one's may be meant as well.
NEARLY_AS_LIKE = 0.02
BONUS = 0.08
# Below this score the words decide little, so statements within a wider margin count too.
CLEARLY_LIKE = 0.4
LOOSELY_AS_LIKE = 0.15
MOST_READINGS = 3
# A sentence that shares this much with a vanished one has taken its place.
SUCCESSOR = 0.75
# So has one that holds this much of it. Either must still name the same columns.
EXTENDED = 0.92
QUOTED = re.compile("“[^”]*”")


class Reading(BaseModel):
    """The stock text of a section, as it was when the team last changed its own version."""

    digest: str
    wordings: list[str]


class Ledger(BaseModel):
    """What a render leaves for the next."""

    model_config = ConfigDict(defer_build=True)

    paper: list[Statement] = []
    quoted: dict[str, list[Statement]] = {}
    """By the name of a team's file, the statements that its numbers came from."""
    read: dict[str, Reading] = {}


@dataclass(frozen=True)
class TypedNumber:
    """A number in one of the team's files."""

    file: str
    line: int
    shown: str
    context: frozenset[str]


@dataclass(frozen=True)
class StaleNumber:
    """A typed number, and what the paper says in its place."""

    file: str
    line: int
    old: str
    new: str | None
    """None if the paper no longer has its statement."""
    statement: str
    """As it reads now or, without a new value, as it read."""
    is_doubtful: bool = False
    """Whether the new value may be about something else: words changed, or other statements fit."""


@dataclass(frozen=True)
class NumberCheck:
    """The outcome for one paper."""

    stale: list[StaleNumber]
    untraced: list[TypedNumber]
    """Decimals and percentages that no statement holds."""
    news: dict[str, list[str]]
    """By rewritten file, the stock sentences whose words have changed since the team wrote it."""
    ledger: Ledger


def check_numbers(texts: dict[str, str], paper: list[Statement], ledger: Ledger) -> NumberCheck:
    """`texts` has the team's files by name, and `paper` the statements of the present results."""
    check = NumberCheck([], [], {}, Ledger(paper=paper))
    if not texts:
        return check
    present = _Present(paper)
    last_paper = _Index(ledger.paper)
    for file, text in texts.items():
        quoted = _Index(ledger.quoted.get(file, []))
        kept: dict[Statement, None] = {}
        for typed in _typed_numbers(file, text):
            sources = _sources(typed, [quoted, last_paper, present.index])
            kept.update(dict.fromkeys(statement for statement, _ in sources))
            check.stale.extend(_distinct([present.change(typed, *source) for source in sources]))
            if not sources and re.search("[.%]", typed.shown):
                check.untraced.append(typed)
        check.ledger.quoted[file] = list(kept)
        if "/" in file:
            check.ledger.read[file] = _reading(file, text, ledger, paper)
            known = check.ledger.read[file].wordings
            news = [now.text for now in _sentences(file, paper) if now.wording not in known]
            if news:
                check.news[file] = news
    return check


def _distinct(changes: list[StaleNumber | None]) -> list[StaleNumber]:
    """One for each new value that a number's possible sources have. None is a source that still holds."""
    by_value: dict[str | None, StaleNumber] = {}
    for change in filter(None, changes):
        by_value.setdefault(change.new, change)
    found = [change for change in by_value.values() if change.new] or list(by_value.values())
    if len(by_value) > 1 or None in changes:
        return [replace(change, is_doubtful=True) for change in found[:MOST_READINGS]]
    return found


def _sentences(file: str, paper: list[Statement]) -> list[Statement]:
    section = PurePosixPath(file).stem
    return [
        statement for statement in paper if statement.section == section and not statement.exhibit
    ]


def _reading(file: str, text: str, ledger: Ledger, paper: list[Statement]) -> Reading:
    digest = hashlib.sha256(text.encode()).hexdigest()
    if file in ledger.read and ledger.read[file].digest == digest:
        return ledger.read[file]
    sentences = _sentences(file, ledger.paper or paper)
    return Reading(digest=digest, wordings=[sentence.wording for sentence in sentences])


def _typed_numbers(file: str, text: str) -> Iterator[TypedNumber]:
    plain = NOT_RESULTS.sub(lambda found: "\n" * found[0].count("\n"), text.translate(FULL_WIDTH))
    plain = re.sub(r"[*\\](?![A-Za-z])|\*", "", plain)
    for number, line in enumerate(plain.split("\n"), 1):
        for found in NUMBER.finditer(line):
            yield TypedNumber(file, number, found[0], _context(found))


def _context(number: re.Match[str], about: str = "") -> frozenset[str]:
    """The pairs of characters around a number. The nearest count again, with their distance."""
    before = _squeezed(number.string[: number.start()])[-CONTEXT:]
    after = _squeezed(number.string[number.end() :])[: CONTEXT // 2]
    pairs = {f"before {before[-count:]}" for count in (2, 4, 6, 8, 12) if before}
    pairs |= {f"after {after[:count]}" for count in (2, 4) if after}
    for words in (before, after, _squeezed(about)):
        pairs |= {words[start : start + 2] for start in range(len(words) - 1)}
    return frozenset(pairs)


def _squeezed(text: str) -> str:
    return "".join(NUMBER.sub(MASK, text).lower().split())


def _value(shown: str) -> Decimal:
    value = Decimal(shown.rstrip("%").replace("−", "-").replace(",", ""))
    return value.scaleb(-2) if shown.endswith("%") else value


def _n_digits(shown: str) -> int:
    return len(_value(shown).as_tuple().digits)


def _places(shown: str) -> int:
    return -int(_value(shown).as_tuple().exponent)


def _as_typed(printed: str, typed: str) -> str:
    """A printed number, rounded as the team has rounded, and in percent if the team's is."""
    places = min(_places(typed), _places(printed))
    step = Decimal(1).scaleb(-places)
    value = _value(printed).quantize(step, ROUND_HALF_UP, Context(prec=MAX_PREC))
    text = f"{value.scaleb(2):f}%" if typed.endswith("%") else f"{value:f}"
    return text.replace("-", "−")


def _quotes(typed: str, printed: str) -> bool:
    """Whether the typed number is the printed one, perhaps rounded to two digits or more."""
    if _value(typed) == _value(printed):
        return True
    return _n_digits(typed) > 1 and _value(_as_typed(printed, typed)) == _value(typed)


class _Index:
    """The statements' numbers, by their rough size."""

    def __init__(self, statements: list[Statement]) -> None:
        self.by_size: dict[int, list[tuple[Statement, int, re.Match[str]]]] = defaultdict(list)
        for statement in statements:
            for position, number in enumerate(statement.numbers):
                self.by_size[int(_value(number[0]))].append((statement, position, number))

    def quoted_by(self, typed: str) -> Iterator[tuple[Statement, int, re.Match[str]]]:
        whole = int(_value(typed))
        for size in (whole - 1, whole, whole + 1):
            yield from (entry for entry in self.by_size[size] if _quotes(typed, entry[2][0]))


def _sources(typed: TypedNumber, papers: list[_Index]) -> list[tuple[Statement, int]]:
    """The statements that the number is likeliest to come from, each with its place in them.

    Of `papers`, the oldest comes first, and wins among equals.
    """
    section = PurePosixPath(typed.file).stem
    best: dict[tuple[Statement, int], float] = {}
    for paper in papers:
        scores = {}
        for statement, position, number in paper.quoted_by(typed.shown):
            context = _context(number, statement.about if statement.exhibit else "")
            shared = typed.context & context
            is_alike = len(shared) >= ALIKE * max(min(len(typed.context), len(context)), 8)
            is_beside = any(pair.startswith(("before ", "after ")) for pair in shared)
            is_near = statement.section == section
            # A short number is common, so it takes more to say that it was quoted.
            if (is_alike and is_beside) or _n_digits(typed.shown) >= (2 if is_near else 3):
                is_exact = _value(number[0]) == _value(typed.shown)
                likeness = 2 * len(shared) / max(len(typed.context) + len(context), 1)
                scores[statement, position] = likeness + BONUS * (is_near + is_exact)
        if scores and (not best or max(scores.values()) > max(best.values()) + NEARLY_AS_LIKE):
            best = scores
    ranked = sorted(best, key=lambda source: -best[source])
    top = max(best.values(), default=0)
    margin = NEARLY_AS_LIKE if top >= CLEARLY_LIKE else LOOSELY_AS_LIKE
    return [source for source in ranked if best[source] >= top - margin]


class _Present:
    """Finds what an earlier statement has become."""

    def __init__(self, paper: list[Statement]) -> None:
        self.by_place = {statement.place: statement for statement in paper}
        self.index = _Index(paper)

    def change(self, typed: TypedNumber, old: Statement, position: int) -> StaleNumber | None:
        """None if the typed number still holds."""
        found = self._successor(old, position)
        if found is None:
            # The sentence may have gone while a table still prints the number.
            still = self.index.quoted_by(typed.shown)
            if _n_digits(typed.shown) > 2 and any(
                now.section == old.section for now, _, _ in still
            ):
                return None
            return StaleNumber(typed.file, typed.line, typed.shown, None, _told(old))
        now, printed = found
        if _quotes(typed.shown, printed):
            return None
        was_printed = old.numbers[position][0]
        new = printed if was_printed == typed.shown else _as_typed(printed, typed.shown)
        return StaleNumber(
            typed.file, typed.line, typed.shown, new, _told(now), now.place != old.place
        )

    def _successor(self, old: Statement, position: int) -> tuple[Statement, str] | None:
        if old.place in self.by_place:
            now = self.by_place[old.place]
            return now, now.numbers[position][0]
        beside = [
            now for now in self.by_place.values() if now.place[:2] == old.place[:2] and now.numbers
        ]
        if old.exhibit:
            beside = [now for now in beside if now.about == old.about]
        if not beside:
            return None
        now = max(
            beside,
            key=lambda now: _matcher(old.about + old.wording, now.about + now.wording).ratio(),
        )
        matcher = _matcher(old.wording, now.wording)
        n_kept = sum(length for _, _, length in matcher.get_matching_blocks())
        is_alike = matcher.ratio() >= SUCCESSOR or n_kept >= EXTENDED * len(old.wording)
        if not is_alike or not set(QUOTED.findall(old.wording)) <= set(QUOTED.findall(now.wording)):
            return None
        at = _mask_places(old)[position]
        for start, new_start, length in matcher.get_matching_blocks():
            new_at = at - start + new_start
            if start <= at < start + length and new_at in _mask_places(now):
                return now, now.numbers[_mask_places(now).index(new_at)][0]
        return None


def _matcher(old: str, new: str) -> difflib.SequenceMatcher[str]:
    return difflib.SequenceMatcher(None, old, new, autojunk=False)


def _mask_places(statement: Statement) -> list[int]:
    """Where each number's mask stands in the wording."""
    places = []
    saved = 0
    for number in statement.numbers:
        places.append(number.start() - saved)
        saved += len(number[0]) - len(MASK)
    return places


def _told(statement: Statement) -> str:
    return (
        f"{statement.about}: {statement.text}"
        if statement.exhibit and statement.about
        else statement.text
    )
