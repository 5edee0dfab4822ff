"""Joins prediction to the product. Rendering imports this, so the analysis is imported on use."""

from typing import TYPE_CHECKING

from reportgen.kinds.predict.findings import judge
from reportgen.kinds.predict.paper import data_figures, diagrams, explanation_figures, model_figures
from reportgen.kinds.predict.paper.files import rules_text, supporting_files
from reportgen.kinds.predict.paper.headline import headline
from reportgen.kinds.predict.paper.tables import TABLES
from reportgen.kinds.predict.paper.words import PredictWords
from reportgen.kinds.predict.records import cutoffs
from reportgen.kinds.predict.records.answer import PredictAnswer
from reportgen.kinds.predict.settings import PredictQuestion
from reportgen.kinds.protocol import Headline, Kind, SupportingFile, constants_of
from reportgen.results.answer import Finding
from reportgen.running.run import Run
from reportgen.settings.workspace import Workspace

if TYPE_CHECKING:
    from reportgen.kinds.predict.search.experiment import Experiment
    from reportgen.preparing.answered import AnsweredRows
    from reportgen.preparing.row_models import RowModel

FIGURES = {
    describe.__name__: describe
    for describe in (
        diagrams.flow,
        *data_figures.FIGURES,
        *model_figures.FIGURES,
        diagrams.tree,
        *explanation_figures.FIGURES,
    )
}
CUTOFFS = constants_of(cutoffs)


class Predict(Kind[PredictQuestion, "Experiment", PredictAnswer, PredictWords]):
    """How well can a target be predicted, from what, and by which rules?"""

    name = "predict"
    settings = PredictQuestion
    record = PredictAnswer
    words = PredictWords
    sections = (
        *("data", "method", "tuning", "evaluation", "importance"),
        *("rules", "dependence", "predictions", "sensitivity"),
    )
    tables = TABLES
    figures = FIGURES
    main_figures = ("confusion", "residuals", "importance")
    cutoffs = CUTOFFS
    answers_rows = True
    preload = ("reportgen.kinds.predict.analysis", "sklearn.ensemble")

    @property
    def section_folder(self) -> str:
        """Its sections lie in the language's own folder, as do those that a team adds."""
        return ""

    def plan(self, question: PredictQuestion, workspace: Workspace) -> Experiment:
        from reportgen.kinds.predict.data.dataset import load_dataset

        dataset = load_dataset(question, workspace)
        # Only now, so that a fault in the file is reported before scikit-learn has loaded.
        from reportgen.kinds.predict.analysis import make_experiment

        return make_experiment(dataset, question)

    def answer(self, plan: Experiment, run: Run) -> PredictAnswer:
        from reportgen.kinds.predict.analysis import analyse

        return analyse(plan, run)

    def rows(self, plan: Experiment, answer: PredictAnswer, run: Run) -> AnsweredRows:
        from reportgen.kinds.predict.evaluate.every_row import answered_rows

        return answered_rows(plan, answer, run)

    def model(self, plan: Experiment, answer: PredictAnswer, run: Run) -> RowModel:
        from reportgen.kinds.predict.evaluate.row_model import row_model

        return row_model(plan, answer, run)

    def findings(self, answer: PredictAnswer) -> list[Finding]:
        return judge(answer)

    def method(self, words: PredictWords) -> str:
        return words.model()

    def headline(self, words: PredictWords) -> Headline:
        return headline(words)

    def n_steps(self, question: PredictQuestion) -> int:
        return len({"baseline", *question.models})

    def versions(self, answer: PredictAnswer) -> dict[str, str]:
        from reportgen.kinds.predict.analysis import library_versions

        return library_versions(answer)

    def files(self, answer: PredictAnswer) -> list[SupportingFile]:
        return supporting_files(answer)

    def listings(self, words: PredictWords) -> dict[str, str]:
        return {"rules.txt": rules_text(words)}

    def further_exhibits(self, answer: PredictAnswer) -> list[str]:
        names = []
        for number in range(2, len(answer.trees) + 1):
            names += [f"tab:rules-{number}", f"fig:tree-{number}"]
        return names


KIND = Predict()
