"""Which of a diagnosis's recordings get charts, decided as they pass, with few in memory."""

import heapq
from collections.abc import Callable
from itertools import pairwise

from bearing_jax.report.diagnosis_page import Histories
from bearing_jax.report.drawing import Drawing
from bearing_jax.report.summary import Summary


class Selection:
    """The `most` worst, each point's latest, and each that may be a point's first with a fault."""

    def __init__(self, histories: Histories, most: int) -> None:
        orders = [[index for _, index in history] for history in histories.values()]
        self._latest = {order[-1] for order in orders}
        self._before = {later: earlier for order in orders for earlier, later in pairwise(order)}
        self._after = {earlier: later for later, earlier in self._before.items()}
        self._most = most
        self._faulty: set[int] = set()
        self._worst: list[tuple[tuple[float, ...], int, Drawing]] = []
        self._key: dict[int, Drawing] = {}

    def offer(self, index: int, summary: Summary, draw: Callable[[], Drawing]) -> None:
        is_first = False
        if summary.reading.fault and index in self._after:
            self._faulty.add(index)
            is_first = self._before.get(index) not in self._faulty
            if self._after[index] not in self._latest:
                self._key.pop(self._after[index], None)
        if is_first or index in self._latest:
            self._key[index] = draw()
        rank = summary.badness, -index
        if len(self._worst) < self._most or rank > self._worst[0][:2]:
            keep = heapq.heappush if len(self._worst) < self._most else heapq.heapreplace
            keep(self._worst, (*rank, self._key.get(index) or draw()))

    def drawings(self) -> dict[int, Drawing]:
        return {-negated: drawing for _, negated, drawing in self._worst} | self._key
