"""Joins clustering to the product. Rendering imports this, so the analysis is imported on use."""

from functools import partial
from typing import TYPE_CHECKING, Any

from reportgen.kinds.cluster import records
from reportgen.kinds.cluster.findings import judge
from reportgen.kinds.cluster.paper.figures import FIGURES
from reportgen.kinds.cluster.paper.tables import OF_EACH_GROUP, TABLES
from reportgen.kinds.cluster.paper.words import ClusterWords
from reportgen.kinds.cluster.records import ClusterAnswer
from reportgen.kinds.cluster.settings import ClusterQuestion
from reportgen.kinds.protocol import (
    Headline,
    Kind,
    Script,
    Sheet,
    SupportingFile,
    answer_rows,
    constants_of,
    of_later_groups,
    versions_of,
)
from reportgen.language.brief import left_out
from reportgen.language.notes import reading_notes
from reportgen.results.answer import Finding
from reportgen.running.run import Run
from reportgen.settings.workspace import Workspace

if TYPE_CHECKING:
    from reportgen.kinds.cluster.planning import Plan
    from reportgen.preparing.answered import AnsweredRows

CUTOFFS = constants_of(records)


class Clustering(Kind[ClusterQuestion, "Plan", ClusterAnswer, ClusterWords]):
    """Which groups are there?"""

    name = "cluster"
    settings = ClusterQuestion
    record = ClusterAnswer
    words = ClusterWords
    sections = ("data", "clusters")
    tables = TABLES
    figures = FIGURES
    main_figures = ("scores", "elbow")
    cutoffs = CUTOFFS
    answers_rows = True
    preload = ("reportgen.kinds.cluster.portable.structure",)

    def plan(self, question: ClusterQuestion, workspace: Workspace) -> Plan:
        from reportgen.kinds.cluster.planning import make_plan

        return make_plan(question, workspace)

    def answer(self, plan: Plan, run: Run) -> ClusterAnswer:
        from reportgen.kinds.cluster.analysis import analyse

        return analyse(plan, run)

    def rows(self, plan: Plan, answer: ClusterAnswer, run: Run) -> AnsweredRows:
        return plan.items.answered(answer.data.features, {"cluster": answer.cluster})

    def findings(self, answer: ClusterAnswer) -> list[Finding]:
        return judge(answer)

    def method(self, words: ClusterWords) -> str:
        return words.method_name()

    def headline(self, words: ClusterWords) -> Headline:
        answer, data = words.answer, words.answer.data
        sentences = []
        for grouping in answer.groupings:
            sentence = words.term(
                "headline.real" if grouping.chosen.is_real else "headline.division",
                k=grouping.k,
                sizes=words.listing(cluster.n_rows for cluster in grouping.clusters),
                silhouette=words.numbers.fixed(grouping.chosen.silhouette),
            )
            sentences.append(f"{words.by_name(grouping.by)}: {sentence}" if answer.by else sentence)
        leading = list(answer.groupings[0].between)[:3]
        return Headline(
            task=words.term("headline.task"),
            answer=" ".join(sentences),
            details=left_out(words),
            notes=list(reading_notes(data.preparation, data.used)),
            table="profiles",
            cells={
                "count": data.n_rows,
                "n_features": len(data.features),
                "model": words.method_name(),
                "leading": words.term("words.comma").join(map(words.plain_name, leading)),
            },
        )

    def versions(self, answer: ClusterAnswer) -> dict[str, str]:
        return versions_of("scikit-learn", "scipy", "pandas", "numpy")

    def files(self, answer: ClusterAnswer) -> list[SupportingFile]:
        script = Script(
            "reproduce.py", "code/cluster/reproduce.py.j2", partial(dict, cutoffs=self.cutoffs)
        )
        return [script, Sheet("clusters.csv", partial(_sheet_rows, answer))]

    def further_exhibits(self, answer: ClusterAnswer) -> list[str]:
        tables = [f"tab:{table.__name__}" for table in OF_EACH_GROUP]
        figures = [f"fig:{name}" for name in FIGURES]
        return of_later_groups(tables + figures, len(answer.groupings))


def _sheet_rows(answer: ClusterAnswer) -> list[Any]:
    labels = [int(label) if label and not answer.by else label for label in answer.cluster]
    return answer_rows(answer.identifiers, {"cluster": labels, "certainty": answer.certainty})


KIND = Clustering()
