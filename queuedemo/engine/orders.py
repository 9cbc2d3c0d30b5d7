"""A queue's store: which element leaves next. Waiting and closing are in queues.py."""

import heapq
from collections import deque
from collections.abc import Callable, Iterable
from itertools import islice

from queuedemo.scenario.model import QueueSpec
from queuedemo.scenario.tensors import Element
from queuedemo.scenario.values import ERASED

# Gives a number from 0 up to 1. It is told how many results there are to choose from (0: any).
Draw = Callable[[int], float]


class Fifo:
    def __init__(self, elements: Iterable[Element] = ()) -> None:
        self.elements = deque(elements)

    def add(self, element: Element) -> None:
        self.elements.append(element)

    def remove(self, draw: Draw) -> Element:
        return self.elements.popleft()

    def put_back(self, elements: list[Element]) -> None:
        self.elements.extendleft(reversed(elements))

    def first(self, count: int) -> list[Element]:
        return list(islice(self.elements, count))

    def last(self, count: int) -> list[Element]:
        return list(islice(reversed(self.elements), count))[::-1]

    def copy(self) -> "Fifo":
        return Fifo(self.elements)


class Shuffle:
    def __init__(self, elements: Iterable[Element] = ()) -> None:
        self.elements = list(elements)

    def add(self, element: Element) -> None:
        self.elements.append(element)

    def remove(self, draw: Draw) -> Element:
        elements = self.elements
        at = int(draw(len(elements)) * len(elements))
        # The last element fills the gap, so that nothing has to shift.
        elements[at], elements[-1] = elements[-1], elements[at]
        return elements.pop()

    def put_back(self, elements: list[Element]) -> None:
        self.elements += elements

    def first(self, count: int) -> list[Element]:
        return self.elements[:count]

    def last(self, count: int) -> list[Element]:
        return self.elements[-count:]

    def copy(self) -> "Shuffle":
        return Shuffle(self.elements)


class Priority:
    """The smallest priority leaves first. Ties leave in the order that they came."""

    def __init__(self, heap: Iterable[tuple[int, int, Element]] = (), arrivals: int = 0) -> None:
        self.heap = list(heap)
        self.arrivals = arrivals

    def add(self, element: Element) -> None:
        self.arrivals += 1
        heapq.heappush(self.heap, (int(element[0]), self.arrivals, element))

    def remove(self, draw: Draw) -> Element:
        return heapq.heappop(self.heap)[-1]

    def put_back(self, elements: list[Element]) -> None:
        assert not elements, "a priority batch is all or nothing, so it holds nothing"

    def first(self, count: int) -> list[Element]:
        return [entry[-1] for entry in heapq.nsmallest(count, self.heap)]

    def last(self, count: int) -> list[Element]:
        return [entry[-1] for entry in heapq.nlargest(count, self.heap)][::-1]

    def copy(self) -> "Priority":
        return Priority(self.heap, self.arrivals)


class Blank:
    """The store of an erased queue. It keeps nothing: the queue's own count is all there is."""

    def __init__(self, draws: bool) -> None:
        self.draws = draws

    def add(self, element: Element) -> None:
        pass

    def remove(self, draw: Draw) -> Element:
        if self.draws:
            draw(1)  # the real queue draws here, and a witness must replay on the real one
        return (ERASED,)

    def put_back(self, elements: list[Element]) -> None:
        pass

    def first(self, count: int) -> list[Element]:
        return []

    last = first

    def copy(self) -> "Blank":
        return self


Store = Fifo | Shuffle | Priority | Blank


def empty_store(spec: QueueSpec) -> Store:
    if spec.erased:
        return Blank(draws=spec.kind == "shuffle")
    if spec.kind == "shuffle":
        return Shuffle()
    return Priority() if spec.kind == "priority" else Fifo()
