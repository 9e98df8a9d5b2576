"""What the user plugs in."""

from collections.abc import Sequence
from dataclasses import dataclass
from inspect import iscoroutinefunction

from expert_router.core.errors import InputError
from expert_router.core.protocols import Expert, Memory, Router, SourceOpener


@dataclass(frozen=True)
class OwnParts:
    router: Router | None = None
    experts: Sequence[Expert] = ()
    memory: Memory | None = None
    source: SourceOpener | None = None

    def __post_init__(self) -> None:
        if self.source is not None and not callable(self.source):
            raise InputError(f"source is {self.source!r}: it should make an evidence source from a case.")
        needs = [("router", self.router, "route"), ("memory", self.memory, "remember")]
        for role, part, method in [*needs, *(("expert", expert, "consult") for expert in self.experts)]:
            found, is_async = getattr(part, method, None), role != "memory"
            if part is not None and (
                isinstance(part, type) or not found or iscoroutinefunction(found) != is_async
            ):
                wanted = f"an object with `{'async ' * is_async}def {method}`"
                raise InputError(
                    f"{role} is {part!r}: it should be {'true, false or ' * (not is_async)}{wanted}."
                )

    def by_role(self) -> dict[str, object]:
        experts = {f"expert {expert.profile.id}": expert for expert in self.experts}
        parts = {"router": self.router, "memory": self.memory, **experts, "source": self.source}
        return {role: part for role, part in parts.items() if part is not None}

    def names(self) -> tuple[str, ...]:
        return tuple(
            f"{role.removeprefix('expert ')}: {getattr(part, '__qualname__', type(part).__qualname__)}"
            for role, part in self.by_role().items()
        )
