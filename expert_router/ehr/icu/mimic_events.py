"""The queries for the first 48 hours of stays. Each table is read once, and DuckDB keeps only those hours."""

from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime
from itertools import chain, groupby
from operator import itemgetter
from typing import NamedTuple

from expert_router.ehr.database import RecordFiles, connect
from expert_router.ehr.icu.mimic_items import (
    ARTERIAL,
    ARTERIAL_ONLY,
    INVASIVE_VENTILATION,
    ITEMS,
    SPECIMEN_TYPE,
)
from expert_router.ehr.icu.stay import STAGE_ENDS

EVENT_TABLES = (*ITEMS, "procedureevents")
_LAST = f"intime + INTERVAL {STAGE_ENDS[-1]} HOUR"
_ROWS_AT_ONCE = 10_000


class Event(NamedTuple):
    measured: int
    """In minutes since the stay began."""
    known: int
    """When both its chart time and its store time had passed."""
    item: int
    value: float
    unit: str
    """Given for a laboratory's values only."""


def _listed(items: Iterable[Iterable[int]]) -> str:
    return ", ".join(map(str, chain(*items)))


def _in_stays(database: RecordFiles, table: str, *more_items: int) -> str:
    return f"""{database.select(table, "specimen_id")} JOIN stays USING (subject_id)
        WHERE itemid IN ({_listed([*ITEMS[table].values(), more_items])})
        AND charttime BETWEEN intime AND {_LAST} AND storetime <= {_LAST}"""


def _laboratory(database: RecordFiles) -> str:
    """A gas counts once its specimen is known to be arterial."""
    gases = _listed(ITEMS["labevents"][name] for name in ARTERIAL_ONLY)
    return f"""
        WITH results AS MATERIALIZED (FROM {_in_stays(database, "labevents", SPECIMEN_TYPE)}),
        arterial AS (
            SELECT stay_id, specimen_id, min(greatest(charttime, storetime)) AS typed FROM results
            WHERE itemid = {SPECIMEN_TYPE} AND upper(trim(value)) LIKE '{ARTERIAL}%' GROUP BY ALL
        )
        SELECT stay_id, intime, charttime, greatest(storetime, if(itemid IN ({gases}), typed, storetime)),
            itemid, valuenum, coalesce(valueuom, '')
        FROM results LEFT JOIN arterial USING (stay_id, specimen_id)
        WHERE itemid <> {SPECIMEN_TYPE} AND (itemid NOT IN ({gases}) OR typed IS NOT NULL)"""


def _bedside(database: RecordFiles, table: str) -> str:
    """A ventilator's mode is a word, which says that there is a ventilator unless it is on standby."""
    number = "TRY_CAST(value AS DOUBLE)"
    if table == "chartevents":
        modes = _listed([ITEMS[table]["MechVent"]])
        in_use = "if(lower(value) NOT IN ('standby', 'ambient'), 1, NULL)"
        number = f"if(itemid IN ({modes}), {in_use}, coalesce(valuenum, {number}))"
    rows = _in_stays(database, table)
    return f"SELECT stay_id, intime, charttime, storetime, itemid, {number}, '' FROM {rows}"


def _ventilation(database: RecordFiles) -> str:
    """A point an hour, so that no stage can tell how much longer it went on."""
    hours = f"generate_series(greatest(starttime, intime), least(endtime, {_LAST}), INTERVAL 1 HOUR)"
    return f"""
        SELECT stay_id, intime, unnest({hours}), storetime, itemid, 1, ''
        FROM {database.select("procedureevents")} JOIN stays USING (subject_id)
        WHERE itemid = {INVASIVE_VENTILATION} AND starttime <= {_LAST} AND storetime <= {_LAST}"""


def _query(database: RecordFiles, table: str) -> str:
    if table == "labevents":
        return _laboratory(database)
    return _ventilation(database) if table == "procedureevents" else _bedside(database, table)


def events_of(
    database: RecordFiles, stays: Mapping[int, tuple[int, datetime]]
) -> Iterator[tuple[int, list[Event]]]:
    """Given each stay's patient and start by its id. A stay without events is passed over."""
    with connect() as connection:
        connection.execute("SET enable_progress_bar = false")
        connection.execute(
            "CREATE TABLE stays AS SELECT unnest(?) AS stay_id, unnest(?) AS subject_id, unnest(?) AS intime",
            [list(stays), *map(list, zip(*stays.values(), strict=True))],
        )
        connection.execute(
            "CREATE TABLE events (stay_id BIGINT, intime TIMESTAMP, charted TIMESTAMP, stored TIMESTAMP, "
            "item INTEGER, value DOUBLE, unit VARCHAR)"
        )
        for table in filter(database.has, EVENT_TABLES):
            with database.reading(table):
                connection.execute(f"INSERT INTO events {_query(database, table)}")
        measured, known = (
            f"ceil(epoch({time} - intime) / 60)::INTEGER" for time in ("charted", "greatest(charted, stored)")
        )
        connection.execute(
            f"SELECT stay_id, {measured}, {known}, item, value, unit FROM events "
            "WHERE isfinite(value) ORDER BY ALL"
        )
        rows = chain.from_iterable(iter(lambda: connection.fetchmany(_ROWS_AT_ONCE), []))
        for stay_id, own in groupby(rows, key=itemgetter(0)):
            yield stay_id, [Event(*row[1:]) for row in own]
