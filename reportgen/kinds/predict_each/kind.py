"""Joins several predictions to the product. Rendering imports this, so the analysis comes on use."""

from typing import TYPE_CHECKING

from reportgen.errors import refusal
from reportgen.kinds.predict.kind import KIND as PREDICT
from reportgen.kinds.predict.settings import PredictQuestion
from reportgen.kinds.predict_each.findings import judge
from reportgen.kinds.predict_each.paper.files import supporting_files
from reportgen.kinds.predict_each.paper.tables import FIGURES, TABLES
from reportgen.kinds.predict_each.paper.words import EachWords, words_of
from reportgen.kinds.predict_each.records import EachAnswer
from reportgen.kinds.protocol import Headline, Kind, SupportingFile
from reportgen.results.answer import Finding
from reportgen.running.run import Run
from reportgen.settings.workspace import Workspace

if TYPE_CHECKING:
    from reportgen.kinds.predict_each.planning import Plan
    from reportgen.preparing.answered import AnsweredRows
    from reportgen.preparing.row_models import RowModel


class PredictEach(Kind[PredictQuestion, "Plan", EachAnswer, EachWords]):
    """How well can each target, or each group, be predicted, and from what?"""

    name = "predict_each"
    settings = PredictQuestion
    record = EachAnswer
    words = EachWords
    sections = ("data", "comparison")
    tables = TABLES
    figures = FIGURES
    answers_rows = True
    preload = PREDICT.preload

    def plan(self, question: PredictQuestion, workspace: Workspace) -> Plan:
        from reportgen.kinds.predict_each.planning import make_plan

        return make_plan(question, workspace)

    def answer(self, plan: Plan, run: Run) -> EachAnswer:
        from reportgen.kinds.predict_each.analysis import analyse_each

        return analyse_each(plan, run)

    def rows(self, plan: Plan, answer: EachAnswer, run: Run) -> AnsweredRows:
        from reportgen.kinds.predict_each.analysis import joined_rows

        return joined_rows(plan, answer, run)

    def model(self, plan: Plan, answer: EachAnswer, run: Run) -> RowModel:
        raise refusal(
            "A prediction with `targets` or `by` has several models. To optimize one, "
            "give it a question of its own, with one `target`.",
            "设置了 targets 或 by 的预测含有多个模型。要优化其中之一，请为它单独写一个只含 target 的问题。",
        )

    def findings(self, answer: EachAnswer) -> list[Finding]:
        return judge(answer)

    def headline(self, words: EachWords) -> Headline:
        answer = words.answer
        own = [PREDICT.headline(words_of(words, part)) for part in answer.parts]
        details = []
        for part, headline in zip(answer.parts, own, strict=True):
            details.append(
                words.term("headline.part", part=words.subject(part), answer=headline.answer)
            )
        counts = {"count": len(answer.skilled_parts), "total": len(answer.parts)}
        return Headline(
            task=words.term("headline.task"),
            answer=words.term("headline.parts", **counts),
            subject=words.term("words.comma").join(answer.targets),
            details=details,
            notes=list(dict.fromkeys(note for headline in own for note in headline.notes)),
            table="parts",
            cells={
                "count": answer.data.n_rows,
                "n_features": len(answer.data.features),
                "leading": words.term("words.comma").join(map(words.plain_name, answer.leaders)),
            },
            beats_baseline=bool(answer.skilled_parts),
        )

    def n_steps(self, question: PredictQuestion) -> int:
        # How many groups there are shows only once the table is read.
        return PREDICT.n_steps(question) * max(len(question.targets), 1)

    def versions(self, answer: EachAnswer) -> dict[str, str]:
        return PREDICT.versions(answer.members[0])

    def files(self, answer: EachAnswer) -> list[SupportingFile]:
        return supporting_files(answer)

    def listings(self, words: EachWords) -> dict[str, str]:
        texts = []
        for part in words.answer.parts:
            rules = PREDICT.listings(words_of(words, part))["rules.txt"]
            texts.append(f"{words.plain_subject(part)}\n{rules}")
        return {"rules.txt": "\n".join(texts)}


KIND = PredictEach()
