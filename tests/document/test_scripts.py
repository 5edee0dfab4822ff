"""The product's own functions in a script, and its comments in the paper's language."""

import ast
import re
from collections import Counter

import pytest
from support import PROJECT, TASKS, edition, stored

from reportgen.document.comments import comments_in, translated
from reportgen.document.library import Library
from reportgen.document.scripts import write_scripts
from reportgen.document.shared_code import PLACE, completed, defined_by, portable_files
from reportgen.language.fonts import CJK


def code_of(script):
    tree = ast.parse(script)
    for node in ast.walk(tree):
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
            node.value.value = ""
    return ast.dump(tree)


def test_a_name_means_one_thing_in_all_portable_files():
    names = Counter()
    for path in portable_files():
        for node in ast.parse(path.read_text(encoding="utf-8")).body:
            names.update(defined_by(node))
            module = getattr(node, "module", "")
            assert not module.startswith("reportgen") or ".portable" in module, path
    assert [name for name, count in names.items() if count > 1] == []


def test_a_script_gets_what_it_calls_and_no_more():
    script = completed(f"import sys\n{PLACE}\nkey = match_key('００7Ａ')\n")
    names = {}
    exec(script, names)
    assert names["key"] == "7a" and "def fold" in script
    assert "def tidy" not in script and "pandas" not in script


def comments_to_translate():
    found = set()
    for path in portable_files():
        source = path.read_text(encoding="utf-8")
        # A file's own docstring is not printed.
        found |= {text for token, text in comments_in(source) if token.start != (1, 0)}
    for path in (PROJECT / "templates/code").rglob("*.j2"):
        source = re.sub(r"(?s){#.*?#}", "", path.read_text(encoding="utf-8"))
        found |= {" ".join(text.split()) for text in re.findall(r'(?s)"""(.*?)"""', source)}
        found |= set(re.findall(r"(?m)(?:^| )# (.*)", source.replace(PLACE, "")))
    return found


def test_every_comment_has_its_chinese_and_none_is_left_over():
    assert comments_to_translate() == set(Library().values("zh/comments.toml"))


@pytest.mark.parametrize("task", TASKS)
@pytest.mark.parametrize("name", ["reproduce.py", "rules.py"])
def test_the_languages_differ_in_their_comments_only(task, name):
    zh, en = (write_scripts(stored(task), edition(lang))[name] for lang in ("zh", "en"))
    assert code_of(zh) == code_of(en)
    assert all(CJK.search(text) for _, text in comments_in(zh))
    assert not any(CJK.search(text) for _, text in comments_in(en))


@pytest.mark.parametrize("text", ['"""\nharm()\n"""', "\nharm()", "\rharm()", "ends with \\"])
def test_a_translation_stays_a_comment(text):
    script = 'def f():\n    """One."""\n    return "# Two."  # Two.\n'
    assert code_of(translated(script, {"One.": text, "Two.": text})) == code_of(script)
