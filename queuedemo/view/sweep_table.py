"""A sweep as a table with bars, and where more threads or more room stop helping."""

from queuedemo.analysis.sweep import WORTHWHILE, Cell, enough
from queuedemo.view.ending import OUTCOME_STYLES
from queuedemo.view.lines import BOLD, FAINT, Line, bar

_BAR = 24


def _capacity(cell: Cell) -> str:
    return str(cell.capacity) if cell.capacity >= 0 else "unbounded"


def sweep_lines(name: str, grid: list[list[Cell]]) -> list[Line]:
    cells = [cell for row in grid for cell in row]
    best = max(cell.items_per_second or 0 for cell in cells) or 1
    lines = [Line(f"{name}: items that main dequeues per virtual second", BOLD), Line()]
    lines.append(
        Line(f"threads  {'capacity':>9}  {'items/s':>8}", BOLD)
        .pad(39 + _BAR)
        .add("main waits", BOLD)
    )
    for row in grid:
        lines += [_row(cell, best, cell is row[0]) for cell in row]
        lines += [Line()] * (len(row) > 1 or row is grid[-1])
    if (runs := max(cell.runs for cell in cells)) > 1:
        lines.append(
            Line(f"Each rate is the mean of {runs} seeds, ± their standard deviation.", FAINT)
        )
    if advice := _advice(grid):
        lines += [
            *(Line(text, BOLD) for text in advice),
            Line(f"A gain below {WORTHWHILE - 1:.0%} does not count.", FAINT),
        ]
    return lines


def _row(cell: Cell, best: float, is_first: bool) -> Line:
    line = Line(f"{cell.threads if is_first else '':>7}  {_capacity(cell):>9}  ")
    if cell.items_per_second is None:
        return line.add(f"{cell.outcome:>8}", OUTCOME_STYLES[cell.outcome].strong)
    line.add(f"{cell.items_per_second:>8.1f}", BOLD)
    line.add("" if cell.spread is None else f" ±{cell.spread:.1f}", FAINT).pad(36).add(" ")
    return line.join(bar(cell.items_per_second / best, _BAR)).add(f"  {cell.main_waiting:>10.0%}")


def _advice(grid: list[list[Cell]]) -> list[str]:
    """For each capacity, where threads stop helping; for each thread count, where room does."""
    threads: dict[str, list[str]] = {}
    for column in zip(*grid, strict=True):
        if found := enough(list(column)):
            verb = "still help" if found[1] else "stop helping"
            threads.setdefault(f"More threads {verb} at {found[0].threads}", []).append(
                _capacity(column[0])
            )
    room: dict[str, list[str]] = {}
    for row in grid:
        if found := enough(row):
            verb = "still helps" if found[1] else "stops helping"
            room.setdefault(f"More room {verb} at {_capacity(found[0])}", []).append(
                str(row[0].threads)
            )
    return [
        *(f"{text}, with capacity {' or '.join(cases)}." for text, cases in threads.items()),
        *(
            f"{text}, with {' or '.join(cases)} thread{'s' * (cases != ['1'])}."
            for text, cases in room.items()
        ),
    ]
