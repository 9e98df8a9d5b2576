"""Finds a package's regular expressions, and how each is used. `python pattern_search.py NAME` prints them.

Those compiled on import, or by a cached loader without arguments, are caught as `re` compiles them. The rest
are evaluated from the source, with a plain word for whatever only a caller knows.
"""

import ast
import builtins
import importlib
import importlib.util
import inspect
import json
import re
import sys
from collections import ChainMap, defaultdict
from contextlib import contextmanager, suppress
from pathlib import Path

FLAGS_AT = {"compile": 1, "split": 3, "sub": 4, "subn": 4} | dict.fromkeys(
    ["match", "fullmatch", "search", "findall", "finditer"], 2
)


class Unknown(str):
    """Stands for an argument, or any attribute of one."""

    def __getattr__(self, name):
        return self


def _names(node):
    return {name.id for name in ast.walk(node) if isinstance(name, ast.Name)}


def _method(name):
    """A pattern that is passed on may meet any method, so it is held to the costliest."""
    return name if name in ("match", "fullmatch", "search") else "finditer"


class Source:
    def __init__(self, path, root):
        self.path, self.name = path, path.relative_to(root.parent).as_posix()
        self.module = importlib.import_module(self.name[:-3].replace("/", ".").removesuffix(".__init__"))
        self.tree = ast.parse(path.read_text(encoding="utf-8"))
        self.parents = {child: node for node in ast.walk(self.tree) for child in ast.iter_child_nodes(node)}
        self.calls = [node for node in self.parents if self._function_of_re(node)]

    def _function_of_re(self, node):
        match node:
            case ast.Call(ast.Attribute(ast.Name(owner), name)) if vars(self.module).get(owner) is re:
                return name if name in FLAGS_AT else None
            case ast.Call(ast.Name(name)):
                return next((f for f in FLAGS_AT if getattr(re, f) is vars(self.module).get(name)), None)

    def uses(self):
        """Each mention of a pattern by name, with the method that it calls."""
        for node, parent in self.parents.items():
            match node:
                case ast.Name(name, ast.Load()):
                    value = vars(self.module).get(name)
                case ast.Attribute(ast.Name(owner), name):
                    owner = vars(self.module).get(owner)
                    value = getattr(owner, "__dict__", {}).get(name)
                case _:
                    continue
            if isinstance(value, re.Pattern) and getattr(parent, "attr", None) not in ("pattern", "flags"):
                yield value, _method(getattr(parent, "attr", None))

    def _function_around(self, node):
        while node in self.parents and not isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            node = self.parents[node]
        return node

    def methods(self, call):
        """What is called on its pattern, at once or through a local name."""
        if (name := self._function_of_re(call)) != "compile":
            return {_method(name)}
        mentions, function = [], self._function_around(call)
        match self.parents[call]:
            case ast.Assign([ast.Name(local) as target]) if function is not self.tree:
                names = (node for node in ast.walk(function) if isinstance(node, ast.Name))
                mentions = [node for node in names if node.id == local and node is not target]
        return {_method(getattr(self.parents[node], "attr", None)) for node in mentions or [call]}

    def is_built_in_a_function(self, call):
        is_written_out = call.args and isinstance(call.args[0], ast.Constant)
        return not is_written_out and self._function_around(call) is not self.tree

    def call_loaders(self):
        for value in list(vars(self.module).values()):
            is_own = hasattr(value, "cache_clear") and value.__module__ == self.module.__name__
            if is_own and (code := getattr(value.__wrapped__, "__code__", None)) and not code.co_argcount:
                value()

    def _value(self, node, local):
        known = ChainMap(local, vars(self.module), vars(builtins))
        scope = {name: known.get(name, Unknown("word")) for name in _names(node)}
        return eval(ast.unparse(node), scope)

    def _bindings(self, call, wanted):
        """The assignments and loops of the function around `call` that `wanted` depends on, in order."""
        found = []
        for node in ast.walk(self._function_around(call)):
            if isinstance(node, ast.For | ast.comprehension):
                found.append((node.target, node.iter))
            elif isinstance(node, ast.Assign) and node.lineno < call.lineno:
                found.append((node.targets[0], ast.List([node.value])))
        needed = []
        for target, values in sorted(found, key=lambda binding: -binding[0].lineno):
            if _names(target) & wanted:
                needed.insert(0, (target, values))
                wanted = wanted | _names(values)
        return needed

    def _scopes(self, call, wanted):
        scopes = [{}]
        for target, values in self._bindings(call, wanted):
            bound = []
            with suppress(Exception):
                for scope in scopes:
                    every = self._value(values, scope)
                    for value in () if isinstance(every, Unknown) else every:
                        exec(f"{ast.unparse(target)} = _", {"_": value}, inner := dict(scope))
                        bound.append(inner)
            scopes = bound or scopes
        return scopes

    def evaluated(self, call):
        """The patterns that `call` may be given. None is found where the whole pattern is an argument."""
        given = dict(enumerate(call.args)) | {keyword.arg: keyword.value for keyword in call.keywords}
        text = given.get(0) or given["pattern"]
        flags = given.get(FLAGS_AT[self._function_of_re(call)]) or given.get("flags") or ast.Constant(0)
        found = []
        for scope in self._scopes(call, _names(text) | _names(flags)):
            with suppress(Exception):
                if not isinstance(value := self._value(text, scope), Unknown):
                    found.append(re.compile(value, self._value(flags, scope)))
        return found


@contextmanager
def _recording(root):
    """By the file and line of a call of `re`: its patterns, each with the statement that asked for it."""
    seen, original = defaultdict(list), re._compile

    def record(pattern, flags):
        result, caller = original(pattern, flags), sys._getframe(2)
        if caller.f_code.co_filename.startswith(str(root)):
            outer = caller
            while (
                outer.f_code.co_flags & inspect.CO_OPTIMIZED and outer.f_back.f_code.co_filename != __file__
            ):
                outer = outer.f_back
            is_here = outer.f_code.co_filename == caller.f_code.co_filename
            line = (outer if is_here else caller).f_lineno
            seen[Path(caller.f_code.co_filename), caller.f_lineno].append((result, line))
        return result

    re._compile = record
    try:
        yield seen
    finally:
        re._compile = original


def patterns_in(package):
    """A row for each pattern and method. A call whose pattern could not be found has a row without one."""
    root = Path(importlib.util.find_spec(package).origin).parent
    with _recording(root) as seen:
        sources = [Source(path, root) for path in sorted(root.rglob("*.py")) if path.stem != "__main__"]
        for source in sources:
            if any(source.is_built_in_a_function(call) for call in source.calls):
                source.call_loaders()
    methods = defaultdict(set)
    for pattern, method in (use for source in sources for use in source.uses()):
        methods[pattern].add(method)
    rows = {}
    for source, call in [(one, call) for one in sources for call in one.calls]:
        caught = seen[source.path, call.lineno]
        found = caught + [(pattern, call.lineno) for pattern in ([] if caught else source.evaluated(call))]
        if not found:
            rows[call] = {"place": f"{source.name}:{call.lineno}", "pattern": None}
        for pattern, line in found:
            is_named = pattern in methods and any(pattern is value for value in vars(source.module).values())
            text = pattern.pattern if isinstance(pattern.pattern, str) else pattern.pattern.decode("latin-1")
            flags = pattern.flags if isinstance(pattern.pattern, str) else pattern.flags | re.ASCII
            for method in sorted(methods[pattern] if is_named else source.methods(call)):
                row = {"place": f"{source.name}:{line}", "pattern": text, "flags": flags, "method": method}
                rows[source.name, pattern, method] = row
    return list(rows.values())


if __name__ == "__main__":
    print(json.dumps(patterns_in(sys.argv[1])))
