"""Telling one plug-in from another, by its code and the values that it holds.

A run whose plug-in has changed is not resumed, so that the results of two versions are not mixed. Comments
and keys are no part of the digest. It cannot see the contents of files that a plug-in reads, nor changes to
installed libraries, and a new minor version of Python changes it. A plug-in's `identity` text takes its place
for all these reasons. A consultation knows its plug-ins by name alone.
"""

import dis
import hashlib
import inspect
import re
import sys
import sysconfig
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import is_dataclass
from datetime import date, timedelta
from enum import Enum
from functools import partial
from importlib.util import find_spec
from numbers import Number
from pathlib import PurePath
from string import Template
from types import CodeType, ModuleType, SimpleNamespace
from typing import Any, get_args, get_origin

import numpy as np
from pydantic import BaseModel

_PLAIN = (type(None), Number, str, bytes, PurePath, Enum, date, timedelta, range, type(...))
_OPEN = (BaseModel, SimpleNamespace, Template)
_INSTALLED = tuple(sysconfig.get_paths()[kind] for kind in ("stdlib", "purelib", "platlib"))
_WITHOUT_EFFECT = ("_thread", "threading", "asyncio", "logging", "typing", "types", "_abc")
"""Locks, loggers and type annotations change no answer."""
_SECRET = re.compile(r"(?:^|_)(?:api_?key|token|secret|password)$", re.IGNORECASE)
_CALLED = ("__init__", "__post_init__", "__call__")
_DEEPEST = 60
_OF_ANY_TOOL = ("args_schema", "response_format", "handle_tool_error", "handle_validation_error")
"""The fields of every LangChain tool that can change its output, besides what a model is told of it."""
_OF_PYDANTIC = ("model_config", "model_post_init", "_abc_impl")
_ADDED_LATER = re.compile(
    r"tools|tool_\w+|citations|withheld|article|library|lessons"
    r"|task|leave_out|outcomes?|risk|risk_source|uncalibrated_risk|baselines|steps"
)
"""Fields that our own types have gained. Left at their defaults, they must not make a plug-in another."""

_before_use: dict[str, str] = {}
"""What a part did to itself during a run, such as counting its calls, does not make it another part."""


def fingerprint(part: Any) -> tuple[str, list[str]]:
    """A digest that is the same in every process, and the names of what could not be looked into."""
    stated = getattr(part, "identity", None)
    walk = _Walk(part)
    words = [stated] if isinstance(stated, str) else walk.words(part, "it", 0)
    digest = hashlib.sha256(ascii(list(words)).encode()).hexdigest()[:12]
    return digest, list(dict.fromkeys(walk.unseen))


def fingerprint_before_use(part: Any) -> tuple[str, list[str]]:
    digest, unseen = fingerprint(part)
    return _before_use.get(digest, digest), unseen


def note_use(part: Any, digest_before: str) -> None:
    _before_use[fingerprint(part)[0]] = digest_before


def _later_fields(kind: type) -> dict[str, Any]:
    """With their defaults."""
    ours = (
        base for base in kind.__mro__ if _package(base) == "expert_router" and issubclass(base, BaseModel)
    )
    fields = next((base.model_fields for base in ours), {})
    optional = {name: field.default for name, field in fields.items() if not field.is_required()}
    return {name: default for name, default in optional.items() if _ADDED_LATER.fullmatch(name)}


def _package(value: Any) -> str:
    name = value.__name__ if isinstance(value, ModuleType) else getattr(value, "__module__", None)
    return str(name).partition(".")[0]


def _is_tool(value: Any) -> bool:
    tools = sys.modules.get("langchain_core.tools.base")
    return tools is not None and isinstance(value, tools.BaseTool)


def _home(part: Any) -> str:
    """The package that it was written in. A tool's class is often LangChain's, around the user's function."""
    if not _is_tool(part):
        return _package(part)
    package = _package(getattr(part, "func", None) or getattr(part, "coroutine", None) or part)
    return "__main__" if package.startswith("langchain") else package


def _names(code: CodeType, *operations: str) -> list[str]:
    own = [step.argval for step in dis.get_instructions(code) if step.opname in operations]
    return own + [n for inner in filter(inspect.iscode, code.co_consts) for n in _names(inner, *operations)]


class _Walk:
    """Follows the user's own code and data. Of an installed library it takes only the names."""

    def __init__(self, part: Any) -> None:
        self._part = part
        self._visited: dict[int, tuple[int, object]] = {}
        self.unseen: list[str] = []

    def _is_own(self, value: Any) -> bool:
        package = value if isinstance(value, str) else _package(value)
        if package == "expert_router" or package in sys.stdlib_module_names:
            return False
        unloaded = package and package not in sys.modules and find_spec(package)
        file = getattr(sys.modules.get(package), "__file__", None) or getattr(unloaded, "origin", None) or ""
        return package in (_home(self._part), "__main__") or not file.startswith(_INSTALLED)

    def words(self, value: Any, name: str, depth: int) -> Iterator[str]:
        if isinstance(value, _PLAIN):
            yield "secret" if isinstance(value, str) and _SECRET.search(name) else repr(value)
        elif isinstance(value, set | frozenset):
            yield str(sorted(list(_Walk(self._part).words(item, name, depth + 1)) for item in value))
        elif id(value) in self._visited and not isinstance(value, tuple):
            yield f"as {self._visited[id(value)][0]}"
        else:
            if not isinstance(value, tuple):
                self._visited[id(value)] = (len(self._visited), value)
            inner = self._inside(value) if depth < _DEEPEST else None
            if inner is None:
                self.unseen.append(f"{name} (a {type(value).__name__})")
            yield f"{type(value).__qualname__}("
            for key, item in (inner or {}).items():
                yield str(key)
                yield from self.words(item, key if str(key).isidentifier() else name, depth + 1)
            yield ")"

    def _inside(self, value: Any) -> dict[Any, Any] | None:
        """What it is made of, or None if that cannot be seen."""
        match value:
            case dict() if all(isinstance(key, str) for key in value):
                return value
            case dict():
                return dict(enumerate(value.items()))
            case list() | tuple() | deque():
                return dict(enumerate(value))
            case re.Pattern():
                return {0: value.pattern, 1: value.flags}
            case np.ndarray() if not value.dtype.hasobject:
                return {0: value.shape, 1: hashlib.sha256(value.tobytes()).digest()}
            case partial():
                return {0: value.func, 1: value.args, **value.keywords}
            case property():
                return {0: value.fget}
            case staticmethod() | classmethod():
                return {0: value.__func__}
            case CodeType():
                return {0: value.co_code, 1: value.co_consts, 2: value.co_names}
            case ModuleType():
                return None if self._is_own(value) else {0: value.__name__}
            case _ if get_origin(value):
                return dict(enumerate(get_args(value)))
            case type():
                return self._inside_class(value) if self._is_own(value) else {0: value.__qualname__}
        if _is_tool(self._part) and _is_tool(value):
            return self._inside_tool(value)
        if inspect.ismethod(value):
            return {0: value.__func__, 1: value.__self__}
        if inspect.isfunction(value) and self._is_own(value):
            return self._inside_function(value)
        if inspect.isroutine(value):
            wrapped = getattr(value, "__wrapped__", None) or getattr(value, "func", None)
            return {0: getattr(value, "__qualname__", None), 1: wrapped}
        if self._is_own(type(value)) or isinstance(value, _OPEN) or is_dataclass(value):
            slots = [n for n, slot in inspect.getmembers(type(value)) if inspect.ismemberdescriptor(slot)]
            held = {n: getattr(value, n, None) for n in slots if not n.startswith("__")}
            later, state = _later_fields(type(value)), getattr(value, "__dict__", {})
            return {
                0: type(value),
                **held,
                **{n: v for n, v in state.items() if n not in later or v != later[n]},
            }
        return {} if _package(type(value)) in _WITHOUT_EFFECT or inspect.isdatadescriptor(value) else None

    def _inside_tool(self, tool: Any) -> dict[Any, Any]:
        from langchain_core.tools import BaseTool
        from langchain_core.utils.function_calling import convert_to_openai_tool

        classes = [
            {
                n: member
                for n, member in vars(kind).items()
                if not n.startswith("__") and n not in _OF_PYDANTIC
            }
            for kind in type(tool).__mro__
            if self._is_own(kind)
        ]
        fields = {n: v for n, v in tool if n in _OF_ANY_TOOL or n not in BaseTool.model_fields}
        return {0: convert_to_openai_tool(tool), 1: classes, **fields, **(tool.__pydantic_private__ or {})}

    def _inside_class(self, kind: type) -> dict[Any, Any]:
        # A dataclass's __init__ is written by the library.
        called = _CALLED[is_dataclass(kind) :]
        members = {n: member for n, member in vars(kind).items() if not n.startswith("__") or n in called}
        fields = kind.model_fields if issubclass(kind, BaseModel) else {}
        inherited = _later_fields(kind).keys() - inspect.get_annotations(kind).keys()
        fields = {name: field for name, field in fields.items() if name not in inherited}
        form = re.sub(r" at 0x\w+", "", repr(fields)), [field.annotation for field in fields.values()]
        # So is its docstring, where it has none.
        doc = not (kind.__doc__ or "").startswith(f"{kind.__name__}(") and kind.__doc__
        return {0: kind.__name__, 1: kind.__bases__, 2: form, 3: doc, **members}

    def _inside_function(self, function: Any) -> dict[Any, Any]:
        code, known = function.__code__, function.__globals__
        names = _names(code, "LOAD_GLOBAL", "LOAD_NAME")
        attributes = _names(code, "LOAD_ATTR", "LOAD_METHOD", "IMPORT_FROM")
        used = {name: known[name] for name in names if name in known}
        for name, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
            with suppress(ValueError):
                used[name] = cell.cell_contents
        # Of an own module only what is named is followed, unless the names are worked out as it runs.
        while modules := [n for n, m in used.items() if isinstance(m, ModuleType) and self._is_own(m)]:
            module, used[modules[0]] = used[modules[0]], None
            inner = {f"{module.__name__}.{n}": vars(module)[n] for n in attributes if n in vars(module)}
            used = inner | used
            self.unseen += [f"the module {module.__name__}"] if {"getattr", "vars"} & set(names) else []
        late = [name for name in _names(code, "IMPORT_NAME") if self._is_own(name.partition(".")[0])]
        self.unseen += [f"{name or 'a module'} (imported inside {code.co_name})" for name in late]
        self.unseen += [
            f"what {n} gives" for n in ("environ", "getenv", "globals") if n in names + attributes
        ]
        return {0: code, 1: function.__defaults__, 2: function.__kwdefaults__, **used}
