"""Readers of a program's output, for the search to carry along."""

from collections.abc import Hashable, Iterable, Sequence

from queuedemo.analysis.erasure import Keep

GAP = "..."


class Pattern:
    """Lines to match, where "..." stands for zero or more. A position is the set of places that
    the output so far can have reached, and is empty once it cannot match."""

    def __init__(self, lines: Sequence[str], by_value: bool = False) -> None:
        self.lines = lines
        self.by_value = by_value  # whether 6 matches 6.0
        self.start: Hashable = self._past_gaps({0})
        self.needs = Keep.WORDS if all(as_number(line) is None for line in lines) else Keep.PRINTS

    def _past_gaps(self, places: set[int]) -> frozenset[int]:
        for place in sorted(places):
            while place < len(self.lines) and self.lines[place] == GAP:
                place += 1
                places.add(place)
        return frozenset(places)

    def advance(self, position: Hashable, line: str) -> Hashable:
        assert isinstance(position, frozenset)
        unmatched = [place for place in position if place < len(self.lines)]
        stay = {place for place in unmatched if self.lines[place] == GAP}
        return self._past_gaps(
            stay | {place + 1 for place in unmatched if self.same(self.lines[place], line)}
        )

    def same(self, wanted: str, line: str) -> bool:
        if wanted.rstrip() == line.rstrip():
            return True
        return (
            self.by_value
            and (number := as_number(line)) is not None
            and number == as_number(wanted)
        )

    def read(self, lines: Iterable[str]) -> Hashable:
        position = self.start
        for line in lines:
            position = self.advance(position, line)
        return position

    def accepts(self, position: Hashable) -> bool:
        return self.matched(position) == len(self.lines)

    def matched(self, position: Hashable) -> int:
        assert isinstance(position, frozenset)
        return int(max(position, default=-1))


class Transcript:
    """Tells every output from every other. A position numbers the lines so far."""

    def __init__(self) -> None:
        self.start: Hashable = 0
        self.needs = Keep.PRINTS
        self.positions: dict[tuple[Hashable, str], int] = {}

    def advance(self, position: Hashable, line: str) -> Hashable:
        return self.positions.setdefault((position, line), len(self.positions) + 1)


def as_number(text: str) -> float | None:
    try:
        return float(text)
    except ValueError:
        return None
