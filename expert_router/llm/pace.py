"""Finding the pace that an account allows, from nothing but its refusals.

What was let through lately, over the time that it took with the waits, is the account's rate, whether the
account counts tokens or requests, in a bucket or in windows. After a refusal the run rests, goes on a little
faster than that rate, and speeds up until the next. Times are seconds on any one clock.

A server that answers 429 at random, whatever the pace, looks like a low limit and slows the run needlessly.
"""

import math

_HEADROOM = 0.75
"""The time between requests, as a share of what it has been."""
_DOUBLES_AFTER, _STEEPNESS = 60, 4
"""Requests without a refusal after which the pace has doubled, and the power by which it rises."""
_REST, _FEW = 3, 5
"""A refusal brings a rest of so many requests' time. One after fewer than `_FEW` is of the same block."""
_SHORTEST_PAUSE, _LONGEST_PAUSE, _SHARE_OF_THE_BLOCK = 0.1, 5.0, 0.25
_KEPT, _MOST_REMEMBERED = 0.95, 500
_LONGEST_WINDOW = 60.0


class Pace:
    def __init__(self) -> None:
        self.next_at = -math.inf
        """When the next request may leave."""
        self._interval = 0.0
        self._last_sent = self._last_refused = self._counted_to = self._blocked_since = -math.inf
        self._through = 0
        """Requests sent since `_counted_to`, and not refused."""
        self._requests = self._seconds = 0.0
        """The same for the time before, in which the older counts for less."""

    @property
    def has_slowed(self) -> bool:
        """A refusal has set the pace, and the run has not left that far behind."""
        return self._last_refused > -math.inf and self._through < 2 * _DOUBLES_AFTER

    def sent(self, now: float) -> None:
        if now - max(self._last_sent, self.next_at) > _LONGEST_WINDOW:
            self.skip_to(now)
        self._through += 1
        self._last_sent = now
        self.next_at = now + self._interval / (1 + (self._through / _DOUBLES_AFTER) ** _STEEPNESS)

    def skip_to(self, now: float) -> None:
        """The time until now says nothing of the account's rate, as after idleness or an outage."""
        self._counted_to, self._blocked_since, self._through = now, now, 0

    def refused(self, sent_at: float, now: float, retry_after: float) -> None:
        if sent_at < self._last_refused:
            # It left before the news of the last refusal came, and was counted as let through.
            self._requests = max(self._requests - 1, 0)
            self.next_at = max(self.next_at, now + retry_after)
            return
        through = max(self._through - 1, 0)
        if through >= _FEW:
            self._blocked_since, pause = now, _REST * self._interval
        else:
            pause = max(self._interval, _SHARE_OF_THE_BLOCK * (now - self._blocked_since))
        resume = now + max(retry_after, min(max(pause, _SHORTEST_PAUSE), _LONGEST_PAUSE))
        kept = min(_KEPT, _MOST_REMEMBERED / max(self._requests, 1)) if through else 1
        self._requests = kept * self._requests + through
        self._seconds = kept * self._seconds + resume - self._counted_to
        # Until some have been let through, there is no rate to tell.
        self._interval = _HEADROOM * self._seconds / self._requests if self._requests >= 1 else 0.0
        self._interval = min(self._interval, _LONGEST_WINDOW)
        self._last_refused, self._through, self._counted_to, self.next_at = now, 0, resume, resume
