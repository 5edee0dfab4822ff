"""What the rest of the product assumes of every built-in kind."""

import pytest
from support import edition

from reportgen.document.catalogue import sample_results
from reportgen.document.functions import (
    EXHIBIT_FUNCTIONS,
    MANUSCRIPT_FUNCTIONS,
    NUMBER_FUNCTIONS,
    public_methods,
)
from reportgen.document.library import Library
from reportgen.kinds import all_kinds
from reportgen.settings.columns import ColumnRule
from reportgen.settings.rendering import Rendering
from reportgen.settings.steps import Join

KINDS = {kind.name: kind for kind in all_kinds()}


def keys_of(values):
    return {
        key: keys_of(value) if isinstance(value, dict) else None for key, value in values.items()
    }


@pytest.mark.parametrize(
    "model", [*(kind.settings for kind in KINDS.values()), Rendering, ColumnRule, Join]
)
def test_every_setting_is_described_in_both_languages(model):
    assert set(model.descriptions()) == set(model.model_fields)


@pytest.mark.parametrize("name", KINDS)
def test_it_has_the_same_files_and_terms_in_both_languages(name):
    folders = [Library().folders[0] / lang / name for lang in ("zh", "en")]
    zh, en = ({path.relative_to(folder) for path in folder.rglob("*")} for folder in folders)
    assert zh == en and zh
    zh, en = (keys_of(Library().values(f"{lang}/{name}/terms.toml")) for lang in ("zh", "en"))
    assert zh == en
    for section in KINDS[name].sections:
        assert edition().template(KINDS[name].section_folder + section)


@pytest.mark.parametrize("name", KINDS)
def test_it_has_a_sample_with_a_headline(name):
    answers = [answer for results in sample_results() for answer in results.questions]
    answers = [answer for answer in answers if answer.kind == name]
    assert answers
    for lang in ("zh", "en"):
        headline = KINDS[name].headline(edition(lang).words(answers[0]))
        assert headline.answer and "{" not in headline.answer


def test_no_kind_hides_another_name_of_the_templates():
    cutoffs = [name for kind in KINDS.values() for name in kind.cutoffs]
    assert len(cutoffs) == len(set(cutoffs))
    for kind in KINDS.values():
        assert set(public_methods(kind.words)).isdisjoint(
            NUMBER_FUNCTIONS + EXHIBIT_FUNCTIONS + MANUSCRIPT_FUNCTIONS
        )
