"""What a request costs. Prices steer the experts and are added up, but are no cap."""

from collections.abc import Mapping
from pathlib import Path

from expert_router.core.errors import InputError
from expert_router.files.tables import Column, read_table
from expert_router.files.tables.numbers import read_numbers
from expert_router.seeking.meaning import request_meaning, within

OTHER = "other"
_COLUMNS = (
    Column("test", ("test", "name", "item", "request"), required=True),
    Column("price", ("price", "cost"), required=True),
)


def request_price(request: str, prices: Mapping[str, float]) -> float | None:
    """That of the narrowest name that covers the request."""
    asked, covering = request_meaning(request), []
    for name, price in prices.items():
        priced = request_meaning(name)
        kinds = [kind for kind in priced.enquiries if any(within(own, kind) for own in asked.enquiries)]
        is_named = kinds if priced.enquiries else priced.words
        if is_named and priced.words <= asked.words and priced.sites <= asked.sites:
            covering.append((len(priced.words) + len(priced.sites), max(map(len, kinds), default=0), price))
    if covering:
        return max(covering)[2]
    return next((price for name, price in prices.items() if name.lower() == OTHER), None)


def read_prices(path: Path) -> dict[str, float]:
    """From a table with the columns test and price."""
    table = read_table(path, _COLUMNS)
    amounts = read_numbers([(row.where, table.text(row, "price")) for row in table.rows])
    prices = {}
    for row, amount in zip(table.rows, amounts, strict=True):
        name = table.text(row, "test")
        if not name or amount is None or amount < 0 or name in prices:
            raise InputError(
                f"{row.where}: each row needs a test that no other has, and a price of 0 or more."
            )
        prices[name] = amount
    return prices
