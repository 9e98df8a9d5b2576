"""From a tool's options to the service of literature that they name."""

from expert_router.core.errors import InputError
from expert_router.tools.literature.europe_pmc import EuropePmc
from expert_router.tools.literature.pubmed import PubMed
from expert_router.tools.online.service import ServiceAddress, checked_rate
from expert_router.tools.tool import Options

_SERVICES: dict[str, type[PubMed | EuropePmc]] = {"pubmed": PubMed, "europepmc": EuropePmc}


def literature_service(
    options: Options, *, tool: str, name: str, address: str, rate: str
) -> PubMed | EuropePmc:
    """`name`, `address` and `rate` are the keys of those options."""
    kind = _SERVICES.get((options.get(name) or "pubmed").lower())
    if kind is None:
        raise InputError(
            f"{tool}.{name}".rstrip(".")
            + f" should be {' or '.join(_SERVICES)}. Give a mirror's address as {tool}.{address}=URL."
        )
    place = ServiceAddress.checked(options.get(address, kind.ADDRESS), f"{tool}.{address}")
    most = kind.rate_at(place)
    chosen = checked_rate(options.get(rate), most, f"{tool}.{rate}")
    if chosen > most and kind.is_official(place):
        raise InputError(f"{tool}.{rate} may be at most {most:g}, except for a mirror.")
    return kind(place, chosen)
