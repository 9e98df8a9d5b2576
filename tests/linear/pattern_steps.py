"""A backtracking matcher that takes the same paths as `re`, and counts its steps.

It is built from `re`'s own parse tree. Whatever cannot backtrack is handed to `re`, and costs one step.
"""

import re
from itertools import groupby
from re import _compiler, _parser
from re import _constants as op

CHARACTERS = (op.LITERAL, op.NOT_LITERAL, op.IN, op.ANY)
REPEATS = (op.MAX_REPEAT, op.MIN_REPEAT, op.POSSESSIVE_REPEAT)
LOOKS = (op.ASSERT, op.ASSERT_NOT)


class TooManyStepsError(Exception):
    pass


def children(node):
    """The sequences of nodes directly inside `node`."""
    kind, value = node
    if kind is op.BRANCH:
        return value[1]
    if kind is op.ATOMIC_GROUP:
        return [value]
    if kind is op.GROUPREF_EXISTS:
        return [value[1], value[2] or []]
    return [value[-1]] if kind in (*REPEATS, *LOOKS, op.SUBPATTERN) else []


def walk(nodes):
    for node in nodes:
        yield node
        for child in children(node):
            yield from walk(child)


def is_loop(node):
    return node[0] in REPEATS and node[1][1] > 1


def compiled(nodes, tree, flags):
    """Some of the nodes of `tree`, as a pattern of their own."""
    state = _parser.State()
    state.flags, state.groupwidths = flags, tree.state.groupwidths
    return _compiler.compile(_parser.SubPattern(state, list(nodes)))


def _is_plain(node):
    return not any(is_loop(n) or n[0] in (op.GROUPREF, op.GROUPREF_EXISTS) for n in walk([node]))


def _done(position):
    return position


class StepCounter:
    """`bounds` may change the upper bound of each repeat.

    Each part is a function from a position to the end of the whole match, or None. `then` is the rest.
    """

    def __init__(self, pattern, bounds=lambda least, most: most):
        self.steps = 0
        self._tree, self._bounds = _parser.parse(pattern.pattern, pattern.flags), bounds
        self._has_references = any(n[0] in (op.GROUPREF, op.GROUPREF_EXISTS) for n in walk(self._tree))
        self._first = self._sequence(self._tree, self._tree.state.flags, self._end)

    def spans(self, method, text, limit=float("inf")):
        """What `match`, `fullmatch`, `search` or `finditer` finds. `steps` then holds the cost."""
        self.steps, self._limit, self._text = 0, limit, text
        self._is_whole, self._not_at, self._groups = method == "fullmatch", None, {}
        found, start, last = [], 0, 0 if method.endswith("match") else len(text)
        while start <= last:
            end = self._first(start)
            self._spend(1)
            if end is None:
                start += 1
                continue
            found.append((start, end))
            if method != "finditer":
                break
            start, self._not_at, self._groups = end, end if end == start else None, {}
        return found

    def _spend(self, steps):
        self.steps += steps
        if self.steps > self._limit:
            raise TooManyStepsError

    def _end(self, position):
        is_refused = position == self._not_at or (self._is_whole and position < len(self._text))
        return None if is_refused else position

    def _has_one_way(self, node):
        is_free_look = node[0] in LOOKS and not self._has_references and _is_plain(node)
        return node[0] in (*CHARACTERS, op.AT, op.FAILURE) or is_free_look

    def _sequence(self, nodes, flags, then):
        for has_one_way, run in reversed([(k, list(run)) for k, run in groupby(nodes, self._has_one_way)]):
            if has_one_way:
                then = self._fixed(run, flags, then)
                continue
            for node in reversed(run):
                then = self._node(node, flags, then)
        return then

    def _node(self, node, flags, then):
        kind, value = node
        if kind is op.BRANCH:
            return self._branch(node, flags, then)
        if kind is op.SUBPATTERN:
            return self._group(value[0], value[3], (flags | value[1]) & ~value[2], then)
        if kind in REPEATS:
            return self._repeat(kind, *value, flags, then)
        if kind is op.ATOMIC_GROUP:
            return self._atomic(self._sequence(value, flags, _done), then)
        if kind in LOOKS:
            return self._look(kind is op.ASSERT, *value, flags, then)
        if kind is op.GROUPREF:
            return self._reference(value, flags, then)
        if kind is op.GROUPREF_EXISTS:
            yes, no = (self._sequence(child, flags, then) for child in children(node))
            return lambda position: (yes if self._groups.get(value[0]) else no)(position)
        raise NotImplementedError(kind)

    def _fixed(self, nodes, flags, then):
        match = compiled(nodes, self._tree, flags).match

        def fixed(position):
            self.steps += 1
            found = match(self._text, position)
            return found and then(found.end())

        return fixed

    def _branch(self, node, flags, then):
        ways = [self._sequence(way, flags, then) for way in children(node)]
        # One call of `re` rules out a whole list of words, which is most of the work in most patterns.
        plain = [way for way in children(node) if all(map(_is_plain, way))]
        others = [w for w, way in zip(ways, children(node), strict=True) if not all(map(_is_plain, way))]
        any_plain = compiled([(op.BRANCH, (None, plain))], self._tree, flags).match if plain else None

        def branch(position):
            self._spend(1)
            for way in ways if any_plain and any_plain(self._text, position) else others:
                if (end := way(position)) is not None:
                    return end
            return None

        return branch

    def _group(self, number, nodes, flags, then):
        if number is None or not self._has_references:
            return self._sequence(nodes, flags, then)

        def noting(key, value, rest):
            def note(position):
                old, self._groups[key] = self._groups.get(key), value(position)
                if (end := rest(position)) is None:
                    self._groups[key] = old
                return end

            return note

        close = noting(number, lambda position: (self._groups[-number], position), then)
        return noting(-number, _done, self._sequence(nodes, flags, close))

    def _reference(self, number, flags, then):
        fold = str.lower if flags & re.IGNORECASE else str

        def reference(position):
            if not (span := self._groups.get(number)):
                return None
            wanted = self._text[slice(*span)]
            is_there = fold(self._text[position : position + len(wanted)]) == fold(wanted)
            self._spend(1 + len(wanted) * is_there)
            return then(position + len(wanted)) if is_there else None

        return reference

    def _atomic(self, inner, then):
        return lambda position: None if (end := inner(position)) is None else then(end)

    def _look(self, is_wanted, direction, nodes, flags, then):
        inner, back = self._sequence(nodes, flags, _done), nodes.getwidth()[0] if direction < 0 else 0

        def look(position):
            is_there = position >= back and inner(position - back) is not None
            return then(position) if is_there == is_wanted else None

        return look

    def _repeat(self, kind, least, most, nodes, flags, then):
        most = self._bounds(least, most)
        if len(nodes) == 1 and nodes[0][0] in CHARACTERS and kind is not op.MIN_REPEAT:
            return self._run(kind is op.POSSESSIVE_REPEAT, least, most, nodes, flags, then)
        if kind is op.POSSESSIVE_REPEAT:
            return self._atomic(self._loop(True, least, most, nodes, flags, _done), then)
        return self._loop(kind is op.MAX_REPEAT, least, most, nodes, flags, then)

    def _run(self, is_possessive, least, most, nodes, flags, then):
        match = compiled([(op.MAX_REPEAT, (0, most, nodes))], self._tree, flags).match

        def run(position):
            longest, shortest = match(self._text, position).end(), position + least
            self._spend(1 + longest - position)
            for stop in range(longest, max(shortest, longest * is_possessive) - 1, -1):
                if (end := then(stop)) is not None:
                    return end
            return None

        return run

    def _loop(self, is_greedy, least, most, nodes, flags, then):
        state = 0, None

        def turn(position, begins=False):
            nonlocal state
            self._spend(1)
            old = state
            count, previous = (0, None) if begins else state
            end = then(position) if count >= least and not is_greedy else None
            if end is None and (count < least or (count < most and position != previous)):
                state = count + 1, position
                end = body(position)
                state = old
            return then(position) if end is None and count >= least and is_greedy else end

        body = self._sequence(nodes, flags, turn)
        return lambda position: turn(position, True)
