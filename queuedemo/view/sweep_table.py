"""A sweep as a table with bars, and where more threads or more room stop helping."""

from queuedemo.analysis.sweep import WORTHWHILE, Cell, enough
from queuedemo.analysis.waits import plural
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
    return lines + [Line(text, BOLD) for text in _advice(grid) if text]


def _row(cell: Cell, best: float, is_first: bool) -> Line:
    line = Line(f"{cell.threads if is_first else '':>7}  {_capacity(cell):>9}  ")
    if cell.items_per_second is None:
        return line.add(f"{cell.outcome:>8}", OUTCOME_STYLES[cell.outcome].strong)
    line.add(f"{cell.items_per_second:>8.1f}", BOLD)
    line.add("" if cell.spread is None else f" ±{cell.spread:.1f}", FAINT).pad(36).add(" ")
    return line.join(bar(cell.items_per_second / best, _BAR)).add(f"  {cell.main_waiting:>10.0%}")


def _advice(grid: list[list[Cell]]) -> list[str]:
    """Threads are judged with the most room, and room with the thread count that needs it most."""
    by_threads = [row[-1] for row in grid]
    plenty = enough(by_threads)
    threads = ""
    if plenty and len(by_threads) > 1:
        threads = (
            f"More threads stop helping at {plenty.threads} (gains below {WORTHWHILE - 1:.0%})."
        )
        if plenty is by_threads[-1]:
            threads = f"More threads still help at {plenty.threads}: try more."
    needs = [(row.index(cell), cell) for row in grid if len(row) > 1 and (cell := enough(row))]
    if not needs:
        return [threads]
    at, cell = max(needs, key=lambda need: need[0])
    if at == 0:
        return [threads, f"More room does not help: capacity {_capacity(cell)} is enough."]
    verb = "still helps" if at == len(grid[0]) - 1 else "stops helping"
    return [
        threads,
        f"More room {verb} at capacity {_capacity(cell)}, with {plural(cell.threads, 'thread')}.",
    ]
