"""What a kind of question gives the rest of the product. docs/source.md shows how to add one."""

from abc import abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any, Protocol

from reportgen.errors import refusal
from reportgen.figures.charts import Chart
from reportgen.language.tables import Table
from reportgen.language.words import Words
from reportgen.results.answer import Answer, Finding
from reportgen.running.run import Run
from reportgen.settings.base import Question
from reportgen.settings.workspace import Workspace

if TYPE_CHECKING:
    from reportgen.preparing.answered import AnsweredRows
    from reportgen.preparing.row_models import RowModel


@dataclass(frozen=True)
class Headline:
    """An answer in brief and in one language, for the terminal, a notebook and a batch's summary."""

    task: str
    """What was asked, in a few words."""
    answer: str
    """One or two sentences."""
    subject: str | None = None
    """What it is about, such as the target's name."""
    details: Sequence[str] = ()
    """Lines that the terminal shows before the answer."""
    notes: Sequence[str] = ()
    """How the files were read, where that may surprise. In the language of messages."""
    table: str | None = None
    """The name of the table that a notebook shows."""
    cells: Mapping[str, Any] = field(default_factory=dict)
    """Any of a batch summary's columns: count, n_features, model, metric, estimate, baseline, leading."""
    beats_baseline: bool | None = None
    """None where there is no baseline."""
    losses: Mapping[str, float] = field(default_factory=dict)
    """Each method that was compared, by its name in words, and a score on which lower is better."""


@dataclass(frozen=True)
class Script:
    """A program that is written from a template, such as `code/rules.py.j2`."""

    name: str
    template: str
    variables: Callable[[], Mapping[str, Any]] = dict
    """Gives what the template needs besides the answer, `r`."""


@dataclass(frozen=True)
class TextFile:
    """A file whose text the answer holds."""

    name: str
    text: str


@dataclass(frozen=True)
class Sheet:
    """Rows of answers, written as .csv and .xlsx. The first row is the header."""

    name: str
    rows: Callable[[], Sequence[Sequence[Any]]]


# Names are those of a first question, such as rules.py; the second's becomes rules_q2.py.
SupportingFile = Script | TextFile | Sheet


class Kind[QuestionT: Question, PlanT, AnswerT: Answer, WordsT: Words](Protocol):
    """A kind subclasses this. Only `plan`, `answer`, `rows` and `model` may touch data or import pandas."""

    name: str
    settings: type[QuestionT]
    record: type[AnswerT]
    words: type[WordsT]
    """Its public methods are the functions that this kind's templates can call."""
    sections: Sequence[str]
    """The sections of a question's own chapter, in order."""
    tables: Mapping[str, Callable[..., Table | None]] = {}
    figures: Mapping[str, Callable[..., Chart | None]] = {}
    """Each takes the words, and gives None if the answer holds nothing for it."""
    main_figures: Sequence[str] = ()
    """Those that the page shows beside the answer; by default the first ones."""
    cutoffs: Mapping[str, Any] = {}
    """The values behind the findings, for templates to quote."""
    preload: Sequence[str] = ()
    """The modules that its tasks need."""
    answers_rows: bool = False
    """Whether it has an answer for each row, which `rows` gives."""
    templates: Path | None = None
    """For a kind outside this package: a folder that is laid out like templates/."""

    @property
    def section_folder(self) -> str:
        """Where its sections and its findings' sentences lie, inside a language's folder."""
        return f"{self.name}/"

    @abstractmethod
    def plan(self, question: QuestionT, workspace: Workspace) -> PlanT:
        """Read the input and refuse what cannot work, before any question is answered."""

    @abstractmethod
    def answer(self, plan: PlanT, run: Run) -> AnswerT:
        """Compute the facts."""

    @abstractmethod
    def headline(self, words: WordsT) -> Headline:
        """The answer in brief."""

    def rows(self, plan: PlanT, answer: AnswerT, run: Run) -> AnsweredRows:
        """The answer for each row. It is asked for only if a later table or question takes it."""
        raise TypeError(f"The kind {self.name} has no answer for each row.")

    def model(self, plan: PlanT, answer: AnswerT, run: Run) -> RowModel:
        """The fitted model. It is asked for only if a later question searches its inputs."""
        raise refusal(
            f"A question of the kind {self.name} has no model whose inputs could be varied.",
            f"{self.name} 类型的问题没有可供优化的模型。",
        )

    def method(self, words: WordsT) -> str:
        """How the question was answered, in a few words for the paper's flow chart."""
        return self.headline(words).task

    def uses_models(self, answer: AnswerT) -> list[int]:
        """The positions of the earlier questions whose models it works on."""
        return []

    def findings(self, answer: AnswerT) -> list[Finding]:
        """Judge the facts."""
        return []

    def n_steps(self, question: QuestionT) -> int:
        """How often `answer` calls `run.report`."""
        return 0

    def versions(self, answer: AnswerT) -> dict[str, str]:
        """The version of each library that computed the answer."""
        return {}

    def files(self, answer: AnswerT) -> list[SupportingFile]:
        """What is written beside results.json, and packed into the archive."""
        return []

    def listings(self, words: WordsT) -> dict[str, str]:
        """Plain text for a language's folder, by file name. All questions' texts are joined."""
        return {}

    def pictures(self, answer: AnswerT) -> dict[str, bytes]:
        """PNG or JPEG files that its text shows, by the name that the Markdown uses."""
        return {}

    def further_exhibits(self, answer: AnswerT) -> list[str]:
        """Such as `fig:tree-2`, which is the figure `tree` with 1 as a second argument."""
        return []


AnyKind = Kind[Any, Any, Any, Any]


def versions_of(*libraries: str) -> dict[str, str]:
    """The installed version of each library."""
    modules = {"scikit-learn": "sklearn"}
    return {name: import_module(modules.get(name, name)).__version__ for name in libraries}


def answer_rows(
    identifiers: Mapping[str, Sequence[Any]], answers: Mapping[str, Sequence[Any]]
) -> list[Sequence[Any]]:
    """The header and the rows of an answer file, from its columns."""
    names = [f"{name} (input)" if name in answers else name for name in identifiers]
    rows = zip(*identifiers.values(), *answers.values(), strict=True)
    return [[*names, *answers], *rows]


def constants_of(module: ModuleType) -> dict[str, Any]:
    """Its constants by their names in lower case, as templates read a kind's cut-offs."""
    return {name.lower(): value for name, value in vars(module).items() if name.isupper()}


def of_later_groups(exhibits: list[str], n_groups: int) -> list[str]:
    """The names that these exhibits have for the second group, the third, and so on."""
    return [f"{name}-{number}" for number in range(2, n_groups + 1) for name in exhibits]
