"""Telling one plug-in from another, by its code and the values that it holds."""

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
from numbers import Number
from pathlib import PurePath
from types import CodeType, ModuleType, SimpleNamespace
from typing import Any

import numpy as np
from pydantic import BaseModel

_PLAIN = (type(None), Number, str, bytes, PurePath, Enum, date, timedelta, range, type(...))
_INSTALLED = tuple(sysconfig.get_paths()[kind] for kind in ("stdlib", "purelib", "platlib"))
_WITHOUT_EFFECT = ("_thread", "threading", "asyncio", "logging", "typing", "types", "_abc")
"""Locks, loggers and type annotations change no answer."""
_SECRET = re.compile(r"(?:^|_)(?:api_?key|token|secret|password)$", re.IGNORECASE)
_CALLED = ("__init__", "__post_init__", "__call__")
_DEEPEST = 60


def fingerprint(part: Any) -> tuple[str, list[str]]:
    """A digest that is the same in every process, and the names of what could not be looked into."""
    stated = getattr(part, "identity", None)
    walk = _Walk(part)
    words = [stated] if isinstance(stated, str) else walk.words(part, "it", 0)
    digest = hashlib.sha256(ascii(list(words)).encode()).hexdigest()[:12]
    return digest, list(dict.fromkeys(walk.unseen))


def _package(value: Any) -> str:
    name = value.__name__ if isinstance(value, ModuleType) else getattr(value, "__module__", None)
    return str(name).partition(".")[0]


def _global_names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for inner in filter(inspect.iscode, code.co_consts):
        yield from _global_names(inner)


class _Walk:
    """Follows the user's own code and data. Of an installed library it takes only the names."""

    def __init__(self, part: Any) -> None:
        self._part = part
        self._visited: dict[int, tuple[int, object]] = {}
        self.unseen: list[str] = []

    def _is_own(self, value: Any) -> bool:
        package = _package(value)
        if package == "expert_router" or package in sys.stdlib_module_names:
            return False
        file = getattr(sys.modules.get(package), "__file__", None) or ""
        return package in (_package(self._part), "__main__") or not file.startswith(_INSTALLED)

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
                return {0: value.__name__}
            case type():
                return self._inside_class(value) if self._is_own(value) else {0: value.__qualname__}
        if inspect.ismethod(value):
            return {0: value.__func__, 1: value.__self__}
        if inspect.isfunction(value) and self._is_own(value):
            return self._inside_function(value)
        if inspect.isroutine(value):
            wrapped = getattr(value, "__wrapped__", None) or getattr(value, "func", None)
            return {0: getattr(value, "__qualname__", None), 1: wrapped}
        if self._is_own(type(value)) or isinstance(value, BaseModel | SimpleNamespace) or is_dataclass(value):
            slots = [n for n, slot in inspect.getmembers(type(value)) if inspect.ismemberdescriptor(slot)]
            held = {n: getattr(value, n, None) for n in slots if not n.startswith("__")}
            return {0: type(value), **held, **getattr(value, "__dict__", {})}
        return {} if _package(type(value)) in _WITHOUT_EFFECT or inspect.isdatadescriptor(value) else None

    def _inside_class(self, kind: type) -> dict[Any, Any]:
        # A dataclass's __init__ is written by the library.
        called = _CALLED[is_dataclass(kind) :]
        members = {n: member for n, member in vars(kind).items() if not n.startswith("__") or n in called}
        form = re.sub(r" at 0x\w+", "", repr(kind.model_fields)) if issubclass(kind, BaseModel) else None
        return {0: kind.__name__, 1: kind.__bases__, 2: form, **members}

    def _inside_function(self, function: Any) -> dict[Any, Any]:
        code, names = function.__code__, list(_global_names(function.__code__))
        used = {name: function.__globals__[name] for name in names if name in function.__globals__}
        for name, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
            with suppress(ValueError):
                used[name] = cell.cell_contents
        for module in [m for m in used.values() if isinstance(m, ModuleType) and self._is_own(m)]:
            used |= {f"{module.__name__}.{n}": vars(module)[n] for n in names if n in vars(module)}
        return {0: code, 1: function.__defaults__, 2: function.__kwdefaults__, **used}
