"""Telling whether a server is down, and how long to wait for it. Times are seconds on any one clock."""

import math

from expert_router.llm.faults import PassingError

_FAULTS_OF_AN_OUTAGE, _FAULTS_BETWEEN_CHECKS, _TRIES_TO_CONNECT = 3, 10, 4
_SHORTEST_PAUSE, _LONGEST_PAUSE, _SHARE_OF_THE_OUTAGE = 0.25, 10.0, 0.125
_WAIT_FOR_A_FIRST_ANSWER = 30.0
_LEAST_WAIT_WHEN_THROTTLED = 120.0
"""An account that has spent its minute is silent for that long, however short a wait its owner chose."""


class Outage:
    def __init__(self, longest: float) -> None:
        self._longest = longest
        self.next_at = -math.inf
        """When the next request may leave."""
        self.answered_up_to = -math.inf
        """When the latest request that got an answer was sent."""
        self.was_ever_up = False
        self.is_confirmed = False
        """A request that cannot be at fault has failed too."""
        self._since: float | None = None
        self._faults = 0

    @property
    def is_on(self) -> bool:
        return self._faults >= _FAULTS_OF_AN_OUTAGE

    @property
    def is_due_for_a_check(self) -> bool:
        return self._faults > 0 and self._faults % _FAULTS_BETWEEN_CHECKS == 0

    def seconds(self, now: float) -> float:
        """Since the first request that failed after the last answer."""
        return 0.0 if self._since is None else now - self._since

    def sent(self, now: float) -> None:
        if self.is_on:
            pause = _SHARE_OF_THE_OUTAGE * min(self.seconds(now), self._longest / 2)
            self.next_at = now + min(max(pause, _SHORTEST_PAUSE), _LONGEST_PAUSE)

    def answered(self, sent_at: float) -> None:
        self.answered_up_to, self.was_ever_up = max(self.answered_up_to, sent_at), True
        self.forget()

    def forget(self) -> None:
        self._since, self._faults, self.next_at = None, 0, -math.inf
        self.is_confirmed = False

    def failed(self, fault: PassingError, now: float) -> None:
        self._since = now if self._since is None else self._since
        if fault.kind == "throttled":
            self._faults, self.was_ever_up = 0, True
        else:
            self._faults += 1

    def is_hopeless(self, fault: PassingError, now: float) -> bool:
        if fault.kind == "throttled":
            return self.seconds(now) + fault.wait > max(self._longest, _LEAST_WAIT_WHEN_THROTTLED)
        if fault.kind == "unreachable" and not self.was_ever_up:
            return self._faults >= _TRIES_TO_CONNECT
        patience = self._longest if self.was_ever_up else min(self._longest, _WAIT_FOR_A_FIRST_ANSWER)
        return self.is_on and self.seconds(now) >= patience
