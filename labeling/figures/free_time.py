"""The part of one person's time that no piece of their work has been credited with yet."""

import math
from bisect import bisect_right
from datetime import datetime
from operator import itemgetter


class FreeTime:
    """Give it work in the order in which that ended.

    Each piece takes the earliest time that is free. That leaves the most for later ones, so work that could all have
    been done one piece at a time is never cut, however it was interleaved.
    """

    def __init__(self) -> None:
        # From and until, in order, in milliseconds.
        self._gaps: list[tuple[float, float]] = [(-math.inf, math.inf)]

    def take(self, wanted_ms: int, since: datetime, until: datetime) -> int:
        """As much of it as is free between the two moments."""
        earliest, latest = round(since.timestamp() * 1000), round(until.timestamp() * 1000)
        index, taken = bisect_right(self._gaps, earliest, key=itemgetter(1)), 0
        while True:
            opens, closes = self._gaps[index]
            start = max(opens, earliest)
            end = min(closes, latest, start + wanted_ms - taken)
            if end <= start:
                return taken
            taken += int(end - start)
            rest = [gap for gap in [(opens, start), (end, closes)] if gap[0] < gap[1]]
            self._gaps[index : index + 1] = rest
            index += opens < start
