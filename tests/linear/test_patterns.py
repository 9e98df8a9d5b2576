"""Every regular expression in the package takes time linear in its text. Steps are counted, never timed."""

import json
import os
import random
import re
import subprocess
import sys
from pathlib import Path

import pytest
from pattern_growth import slow_text
from pattern_steps import StepCounter
from pattern_texts import Texts

SEARCH = Path(__file__).with_name("pattern_search.py")
ROOT = Path(__file__).parents[2]


def patterns_in(package, folder):
    """In a process of its own, since patterns are caught as their modules are first imported."""
    command, environment = [sys.executable, SEARCH, package], os.environ | {"PYTHONPATH": str(folder)}
    return json.loads(subprocess.check_output(command, env=environment))


def faults_of(rows):
    for row in rows:
        if row["pattern"] is None:
            yield f"{row['place']}: its pattern was not found. Compile it on import, or in a cached loader."
        elif text := slow_text(re.compile(row["pattern"], row["flags"]), row["method"]):
            yield f"{row['place']}: {row['method']} is not linear on {text}, with {row['pattern']!r:.80}"


@pytest.fixture(scope="module")
def rows():
    return patterns_in("expert_router", ROOT)


def test_every_pattern_is_linear(rows):
    faults = list(faults_of(rows))
    assert not faults, "\n".join(faults)


def test_every_module_that_imports_re_has_its_patterns_found(rows):
    sources = {
        path.relative_to(ROOT).as_posix(): path.read_text("utf-8")
        for path in (ROOT / "expert_router").rglob("*.py")
    }
    call = (
        r"\bre\.(?:compile|sub|split|search|match|fullmatch|find\w+)\(|^from re import|^import re(?:gex| as)"
    )
    callers = {name for name, source in sources.items() if re.search(call, source, re.MULTILINE)}
    assert callers
    assert callers == {row["place"].partition(":")[0] for row in rows}


def test_the_counter_finds_what_re_finds(rows):
    rare = [r"(a|ab)(?:c|bc)*?\1", r"(<)?\w+(?(1)>|!)", r"(?>a*)a|(?:a|ab)++c|(?:b*)*", r"(?i:x)+(?<!xx)|$"]
    patterns = [re.compile(row["pattern"], row["flags"]) for row in rows if row["pattern"] is not None]
    luck, matches = random.Random(0), 0
    for pattern in [*patterns, *map(re.compile, rare)]:
        counter, texts = StepCounter(pattern), Texts(pattern)
        for _ in range(10):
            text = luck.choice(["", " ", "\n"]).join(texts.sample()[:60] for _ in range(luck.randint(1, 3)))
            assert counter.spans("finditer", text) == [m.span() for m in pattern.finditer(text)], pattern
            for method in ("search", "match", "fullmatch"):
                found = getattr(pattern, method)(text)
                assert counter.spans(method, text) == ([found.span()] if found else []), pattern
                matches += bool(found)
    assert matches > 10 * len(patterns)


@pytest.mark.parametrize(
    ("pattern", "method"),
    [
        (r"\s+$", "search"),
        (r"\w+:", "search"),
        (r"\(.*?\)", "finditer"),
        (r"\s*,\s*", "finditer"),
        (r"\d+\.?\d*%", "match"),
        (r"\bsee [^.]*\.", "search"),
        (r"(?m)^\s*#", "finditer"),
        (r"-(?=.*;)|-", "finditer"),
        (r"[^,;]++,", "search"),
        (r"(?:ab){10,}c", "search"),
        (r"Sodium: (?:level )?\s*=?\s*\d", "match"),
        (r"\W*(?:is)?\W*(?:not)?\W*known", "match"),
        (r"(a+)+$", "match"),
        (r"(?:\w+\s?)*", "fullmatch"),
        (r"(?:(?<!\b[A-Z])\.|\.(?!\s+[a-z]))+(?=\s|$)", "finditer"),
        (r"(?:\s|:| :?){1,30}\d", "match"),
        (r".{0,200}.{0,200}.{0,200}!", "search"),
        (r"rater(?!.*(?:note|time)s?\d*$).+", "search"),
        (r"a.{0,100000}b", "search"),
    ],
)
def test_a_slow_pattern_is_caught(pattern, method):
    assert slow_text(re.compile(pattern), method)


@pytest.mark.parametrize(
    ("pattern", "method"),
    [
        (r"\s+$", "match"),
        (r"(?<!\s)\s+$", "search"),
        (r"\b\w+:", "finditer"),
        (r"\([^()]*\)", "finditer"),
        (r"\(.{0,200}?\)", "finditer"),
        (r"\d+(?:\.\d*)?%", "match"),
        (r"\W*+(?:is)?\W*+(?:not)?\W*+known", "match"),
        (r"-(?=.*;)|-", "search"),
    ],
)
def test_a_linear_pattern_passes(pattern, method):
    assert slow_text(re.compile(pattern), method) is None


MODULE = r"""import re
from functools import cache
from pathlib import Path
from re import sub
ANCHORED = re.compile(r"a+!")
SHARED = re.compile(r"b+!")  # slow
TABLE = {"c": [re.compile(r"c+!")]}  # slow
WRITTEN = {r"x!": 1, r"d+!": 2}
class Reader:
    ending = re.compile(r"e+!")  # slow
def _built(letter):
    return re.compile(letter + "+!")
@cache
def _loaded():
    return _built(Path(__file__).with_name("letter.txt").read_text())  # slow
def read(text, word, anything):
    ANCHORED.match(text), SHARED.fullmatch(text), re.match(r"g+!", text)
    local = re.compile(r"h+!")
    local.fullmatch(text)
    sub(r"i+!", "", text)  # slow
    re.search(r"j +!", text, flags=re.VERBOSE)  # slow
    re.split(rf"{re.escape(word)}.*!", text)  # slow
    [re.findall(written, text) for written in WRITTEN]  # slow
    re.search(anything, text)  # slow, for all that is known
"""


def test_a_slow_pattern_is_named_wherever_it_is_written(tmp_path):
    (package := tmp_path / "ward").mkdir()
    (package / "__init__.py").write_text("from ward.notes import SHARED\nfind = SHARED.search\n")
    (package / "notes.py").write_text(MODULE)
    (package / "letter.txt").write_text("f")
    faults = list(faults_of(patterns_in("ward", tmp_path)))
    slow = [f"ward/notes.py:{n}" for n, line in enumerate(MODULE.splitlines(), 1) if "# slow" in line]
    assert sorted(fault.partition(": ")[0] for fault in faults) == sorted(slow)
    assert any(fault.startswith("ward/notes.py:6: search is not linear on '' + 'b' * n") for fault in faults)
