"""The long texts on which a pattern is tried. They are drawn from the pattern, which is also the seed."""

import random
import re
import string
from itertools import groupby, product
from re import _constants as op
from re import _parser
from typing import NamedTuple

from pattern_steps import CHARACTERS, REPEATS, children, compiled, is_loop, walk

ALPHABET = " \t\n\r1aA" + string.punctuation + string.digits + string.ascii_letters + "\xa0–—•’°µé中"
FAILING_END = "\0\nq\0"
MOST_WORDS, MOST_PAIRS, SAMPLES = 30, 30, 4


class LongText(NamedTuple):
    cue: str
    unit: str
    end: str

    def of(self, count):
        return self.cue + self.unit * count + self.end

    def __str__(self):
        return f"{self.cue!r} + {self.unit!r} * n + {self.end!r}"


class Texts:
    def __init__(self, pattern):
        self._tree = _parser.parse(pattern.pattern, pattern.flags)
        self._random = random.Random(ascii(pattern.pattern))
        atoms = {repr(node): node for node in walk(self._tree) if node[0] in CHARACTERS}
        literals = [chr(value) for kind, value in atoms.values() if kind is op.LITERAL]
        ranges = [v for node in atoms.values() if node[0] is op.IN for v in node[1]]
        members = [chr(v if k is op.LITERAL else v[0]) for k, v in ranges if k in (op.LITERAL, op.RANGE)]
        alphabet = "".join(dict.fromkeys([*ALPHABET, *literals, *members]))
        flags = self._tree.state.flags & ~re.IGNORECASE
        self._admitted = {
            key: compiled([node], self._tree, flags).findall(alphabet)
            for key, node in atoms.items()
            if not (node[0] is op.LITERAL and chr(node[1]).isalpha())
        }
        # Characters that the pattern cannot tell apart take the same steps, so one stands for them all.
        kinds = {}
        for character in alphabet:
            kind = character.isalnum(), character == "\n", *(character in a for a in self._admitted.values())
            kinds.setdefault(kind, character)
        self._characters = list(kinds.values())

    def __iter__(self):
        return iter(dict.fromkeys(text for text in [*self._of_loops(), *self._of_any()] if text.unit))

    def _some(self, values, most):
        values = list(dict.fromkeys(values))
        return self._random.sample(values, min(most, len(values)))

    def _choices(self, node):
        admitted = self._admitted.get(repr(node))
        return [chr(node[1])] if admitted is None else [c for c in self._characters if c in admitted] or [""]

    def sample(self, nodes=None, extra=1):
        """A text that `nodes` will probably match, with each repeat taken up to `extra` more times."""
        parts = []
        for node in self._tree if nodes is None else nodes:
            kind, value = node
            if kind in CHARACTERS:
                parts.append(self._random.choice(self._choices(node)))
            elif kind in REPEATS:
                count = min(value[1], value[0] + self._random.randint(0, extra))
                parts += [self.sample(value[2], extra) for _ in range(count)]
            elif kind is op.ASSERT:
                parts.append(self.sample(value[1], extra) if value[0] < 0 and not any(parts) else "")
            elif kind is not op.ASSERT_NOT and children(node):
                parts.append(self.sample(self._random.choice(children(node)), extra))
        return "".join(parts)

    def _loops(self, nodes, before=()):
        """The body of each loop, with the nodes that lead to it and those right after it."""
        for place, node in enumerate(nodes):
            leading = [*before, *list(nodes)[:place]]
            if is_loop(node):
                yield leading, node[1][2], list(nodes)[place + 1 :]
            for child in children(node):
                yield from self._loops(child, leading)

    def _of_loops(self):
        for leading, body, following in self._loops(self._tree):
            if len(body) == 1 and body[0][0] in CHARACTERS:
                units = self._choices(body[0])
            else:
                units = [self.sample(body, extra % 2) for extra in range(3 * SAMPLES)]
            shortest, other = self.sample(leading, 0), self.sample(leading)
            for unit in units:
                yield LongText(shortest, unit, FAILING_END)
                yield LongText(other, unit, self._random.choice(["", FAILING_END, *self._characters]))
            for cue, unit in product((shortest, other), self._some(units, 2)):
                yield from (LongText("", cue + unit + gap, FAILING_END) for gap in ("", " "))
                yield LongText(cue, unit + self._random.choice(self._characters), FAILING_END)
            for stop in self._some([c for c in self._characters if c not in units], SAMPLES):
                yield LongText(shortest, self._random.choice(units), stop + FAILING_END)
            for cue, end in product((shortest, other), ("", FAILING_END)):
                unit, after = self._random.choice(units), self.sample(following, 0)
                yield from (LongText("", cue + unit + after, end), LongText(cue, unit + after[:-1], end))
            yield from (LongText("", shortest, ""), LongText(other, other, FAILING_END))

    def _words(self):
        sequences = [self._tree, *(child for node in walk(self._tree) for child in children(node))]
        for nodes in sequences:
            for is_literal, run in groupby(nodes, lambda node: node[0] is op.LITERAL):
                if is_literal:
                    yield "".join(chr(value) for _, value in run)

    def _of_any(self):
        pairs = self._some(map("".join, product(self._characters, repeat=2)), MOST_PAIRS)
        spaced = [character + " " for character in self._characters]
        words = [word + gap for word in self._some(self._words(), MOST_WORDS) for gap in ("", " ")]
        wholes = [self.sample() for _ in range(SAMPLES)]
        for unit in self._characters:
            yield from (LongText("", unit, ""), LongText("", unit, FAILING_END))
        for unit in [*pairs, *spaced, *words, *(w + gap for w in wholes for gap in ("", " ", "\n"))]:
            yield LongText("", unit, FAILING_END)
        for unit in [*self._characters, *spaced]:
            whole = self._random.choice(wholes)
            yield LongText(whole[: self._random.randint(0, len(whole))], unit, FAILING_END)
