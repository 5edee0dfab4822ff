"""Joins a team's own chapter to the product."""

import base64

from reportgen.kinds.protocol import Headline, Kind, SupportingFile, TextFile
from reportgen.kinds.text.cleaning import has_html
from reportgen.kinds.text.labels import has_tags
from reportgen.kinds.text.record import TextAnswer
from reportgen.kinds.text.settings import TextQuestion
from reportgen.kinds.text.typed_numbers import has_numbered_captions
from reportgen.kinds.text.words import TextWords
from reportgen.results.answer import Finding
from reportgen.running.run import Run
from reportgen.settings.workspace import Workspace


class OwnText(Kind[TextQuestion, TextAnswer, TextAnswer, TextWords]):
    """The team's own question. Once its files are read, nothing is left to compute."""

    name = "text"
    settings = TextQuestion
    record = TextAnswer
    words = TextWords
    sections = ("chapter",)

    def plan(self, question: TextQuestion, workspace: Workspace) -> TextAnswer:
        from reportgen.kinds.text.gathering import gather

        return gather(question)

    def answer(self, plan: TextAnswer, run: Run) -> TextAnswer:
        return plan

    def findings(self, answer: TextAnswer) -> list[Finding]:
        texts = [chapter.markdown for chapter in answer.chapters.values()]
        found = {
            "no_abstract": not answer.abstract,
            "typed_numbers": any(has_tags(text) or has_numbered_captions(text) for text in texts),
            "html_as_text": any(map(has_html, texts)),
        }
        return [Finding(code=code, kind="note") for code, holds in found.items() if holds]

    def method(self, words: TextWords) -> str:
        return ""

    def headline(self, words: TextWords) -> Headline:
        answer = words.answer
        sentence = words.term(
            "headline.answer",
            pictures=len(answer.pictures),
            tables=len(answer.tables),
            programs=len(answer.code),
        )
        return Headline(task=words.term("headline.task"), answer=sentence)

    def files(self, answer: TextAnswer) -> list[SupportingFile]:
        return [TextFile(f"own_code/{name}", text) for name, text in answer.code.items()]

    def pictures(self, answer: TextAnswer) -> dict[str, bytes]:
        return {key: base64.b64decode(content) for key, content in answer.pictures.items()}


KIND = OwnText()
