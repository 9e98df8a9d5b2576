"""The limit on lists and objects inside one another, for JSON, YAML and Python values alike."""

from collections.abc import Mapping

from expert_router.core.errors import InputError

MAX_NESTING = 50
MAX_VALUES = 5_000_000


def nested_too_deeply(where: str) -> InputError:
    return InputError(f"{where}: nested too deeply, over the limit of {MAX_NESTING} levels.")


def check_nesting(value: object, where: str) -> None:
    """Refuse a value that later code could not walk, or not in reasonable time."""
    level, count = [value], 0
    for _ in range(MAX_NESTING + 1):
        inside: list[object] = []
        for item in level:
            if isinstance(item, Mapping | list | tuple):
                inside.extend(item.values() if isinstance(item, Mapping) else item)
                if count + len(inside) > MAX_VALUES:
                    raise InputError(f"{where}: over the limit of {MAX_VALUES:,} values in one record.")
        if not inside:
            return
        level, count = inside, count + len(inside)
    raise nested_too_deeply(where)
