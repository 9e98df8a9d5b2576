"""Whether a pattern's steps grow in proportion to its text."""

import re
import sys
from contextlib import contextmanager
from re import _constants as op
from re import _parser

from pattern_steps import StepCounter, TooManyStepsError, is_loop, walk
from pattern_texts import Texts

MOST_STEPS_A_CHARACTER = 1_000
"""A bounded repeat is linear on paper, even where it tries 2 ** 30 ways at each place."""
SMALL_BOUND, NO_BOUND = 3, 1_000


def _shrunk(least, most):
    """Up to its bound, `.{0,200}` grows as `.*` does. With a small bound, a short text shows the rest."""
    return op.MAXREPEAT if most >= NO_BOUND else min(most, least + SMALL_BOUND)


@contextmanager
def _deep_stack():
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(100_000)
    try:
        yield
    finally:
        sys.setrecursionlimit(limit)


def _steps(counter, method, text):
    counter.spans(method, text, MOST_STEPS_A_CHARACTER * (len(text) + 10))
    return counter.steps


def _bend(counter, method, text, first, stride):
    """The second difference of the steps: 0 for a straight line, and `stride ** 2` for n * n / 2."""
    short, middle, long = (_steps(counter, method, text.of(first + n * stride)) for n in range(3))
    return long - 2 * middle + short


def _grows(counter, method, text, least):
    if _bend(counter, method, text, least + 4, 2) <= 0:
        return False
    return all(_bend(counter, method, text, least + n, n) >= n * n / 8 for n in (12, 48))


def _fill_bounds(counter, method, text, bound):
    """Raises if the real bounds allow too many steps. Only a text that starts badly is made longer."""
    for count in (10, 40, 2 * bound):
        long = text.of(count)
        if _steps(counter, method, long) < len(long) * count:
            break


def slow_text(pattern: re.Pattern, method):
    """A text on which `pattern` is not linear, or None."""
    loops = [node[1] for node in walk(_parser.parse(pattern.pattern, pattern.flags)) if is_loop(node)]
    if not loops:
        return None
    least = max((least for least, most, _ in loops if most >= NO_BOUND), default=None)
    bound = max((most for least, most, _ in loops if least < most < NO_BOUND), default=None)
    shrunk, real = StepCounter(pattern, _shrunk), bound and StepCounter(pattern)
    with _deep_stack():
        for text in Texts(pattern):
            try:
                if least is not None and _grows(shrunk, method, text, least):
                    return text
                if real:
                    _fill_bounds(real, method, text, bound)
            except TooManyStepsError:
                return text
    return None
