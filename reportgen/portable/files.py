"""Finds the files that a script reads."""

import hashlib
import json
import sys
from pathlib import Path

import pandas as pd


def short_digest(content: bytes) -> str:
    """A fingerprint of a file's content."""
    return hashlib.sha256(content).hexdigest()[:12]


def locate(expected: dict, given: list[Path]) -> dict:
    """The path for each expected name and fingerprint: a given file, or one beside those."""
    folders = dict.fromkeys([*(path.parent for path in given), Path()])
    names = {name for name, _ in expected.values()}
    beside = [folder / name for folder in folders for name in names if (folder / name).is_file()]
    by_digest = {short_digest(path.read_bytes()): path for path in [*beside, *given]}
    found = {number: by_digest.get(digest) for number, (_, digest) in expected.items()}
    for number, (name, digest) in expected.items():
        if found[number] is not None:
            continue
        # It may have been saved again or renamed, or it was a DataFrame.
        unused = [path for path in [*given, *beside] if path not in found.values()]
        fitting = [path for path in unused if path.name == name]
        fitting = fitting or [path for path in unused if path in given and path.name not in names]
        if not fitting:
            sys.exit(f"Give the input file {name} on the command line.")
        found[number] = fitting[0]
        if digest:
            print(
                f"{fitting[0]} differs from the paper's {name}, and so may the numbers.",
                file=sys.stderr,
            )
    for path in given:
        if path not in found.values():
            print(
                f"{path} is none of this question's input files, and is not read.", file=sys.stderr
            )
    return found


def earlier_answer(name: str, types: dict[str, str]) -> pd.DataFrame:
    """An earlier question's answer for each row, from its file beside this script."""
    text = Path(__file__).with_name(f"answer_{name}.json").read_text(encoding="utf-8")
    answer = pd.DataFrame(json.loads(text))
    dtypes = {"number": float, "category": "str", "date": "M8[us]"}
    return answer.astype({key: dtypes[kind] for key, kind in types.items()})
