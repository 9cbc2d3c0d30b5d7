"""Frames as an SVG picture, or as one HTML page that plays them."""

import json
from html import escape
from itertools import groupby
from pathlib import Path

from rich.color import Color

from queuedemo.analysis.timeline import Timeline
from queuedemo.view.ending import takeaway_lines
from queuedemo.view.frame import Overlay, Painter
from queuedemo.view.lines import Line, Style, width_of
from queuedemo.view.pacing import Pace, key_steps

_INK, _PAPER = "#1c1c1c", "#ffffff"
_CELL_WIDTH, _CELL_HEIGHT, _FONT_SIZE, _MARGIN = 12, 23, 20, 12
_FONTS = "DejaVu Sans Mono,Menlo,Consolas,monospace"
_MOST_FRAMES = 600


def _colour(style: Style) -> str:
    return "" if style.colour is None else Color.from_ansi(style.colour).get_truecolor().hex


def _runs(text: str) -> list[str]:
    """Split where a font may fall back to another, so that each part can be pinned to its cells."""
    return [
        "".join(run)
        for _, run in groupby(text, key=lambda c: c.isascii() or (width_of(c) == 1 and c))
    ]


def to_svg(lines: list[Line], title: str) -> str:
    width = max(line.width for line in lines) * _CELL_WIDTH + 2 * _MARGIN
    height = len(lines) * _CELL_HEIGHT + 2 * _MARGIN
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" width="{width}" '
        f'font-family="{_FONTS}" font-size="{_FONT_SIZE}" role="img">',
        f"<title>{escape(str(Line(title)))}</title>",
        f'<rect width="100%" height="100%" rx="8" fill="{_PAPER}"/>',
    ]
    for row, line in enumerate(lines):
        x, y = _MARGIN, _MARGIN + row * _CELL_HEIGHT
        for text, style in line.spans:
            parts += _svg_span(text, style, x, y)
            x += width_of(text) * _CELL_WIDTH
    return "\n".join([*parts, "</svg>\n"])


def _svg_span(text: str, style: Style, x: int, y: int) -> list[str]:
    ink, parts = _colour(style) or _INK, []
    if style.reverse:
        parts.append(
            f'<rect x="{x}" y="{y}" width="{width_of(text) * _CELL_WIDTH}" '
            f'height="{_CELL_HEIGHT}" fill="{ink}"/>'
        )
        ink = _PAPER
    weight = ' font-weight="bold"' * style.bold
    for run in _runs(text):
        if words := run.strip():
            start = x + (len(run) - len(run.lstrip())) * _CELL_WIDTH
            parts.append(
                f'<text x="{start}" y="{y + _FONT_SIZE - 2}" '
                f'textLength="{width_of(words) * _CELL_WIDTH}" '
                f'fill="{ink}"{weight} xml:space="preserve">{escape(words)}</text>'
            )
        x += width_of(run) * _CELL_WIDTH
    return parts


def _page_steps(timeline: Timeline) -> list[int]:
    """Every step of a short run. Of a long one: the start, the news, and samples in between."""
    last = timeline.steps
    if last < _MOST_FRAMES:
        return list(range(last + 1))
    steps = set(range(_MOST_FRAMES // 3))
    for step in list(key_steps(timeline))[-60:]:
        steps |= {max(0, step - 1), step}
    samples = _MOST_FRAMES - len(steps) - 1
    steps |= {last * at // samples for at in range(samples)}
    return sorted(steps | {last})


def to_html(painter: Painter, width: int, height: int) -> str:
    timeline, pace = painter.timeline, Pace(painter.timeline)
    scenario, steps = timeline.program.scenario, _page_steps(timeline)
    styles: dict[Style, int] = {}
    rows: dict[str, int] = {}  # most rows recur in many frames, and are stored once

    def row_number(line: Line) -> int:
        spans = [[styles.setdefault(style, len(styles)), text] for text, style in line.spans]
        return rows.setdefault(
            json.dumps(spans, ensure_ascii=False, separators=(",", ":")), len(rows)
        )

    frames = [
        [row_number(line) for line in painter.frame(step, width, height, Overlay())]
        for step in steps
    ]
    turns = {turn.step for turn in timeline.turns}
    data = {
        "title": str(Line(scenario.title or scenario.name)),
        "takeaway": [str(line).strip() for line in takeaway_lines(timeline, None)[2:]],
        "size": [width, height],
        "styles": [[_colour(style), style.bold, style.reverse] for style in styles],
        "rows": [json.loads(row) for row in rows],
        "wide": "".join(sorted(c for c in set("".join(rows)) if width_of(c) == 2)),
        "frames": frames,
        "steps": steps,
        "times": [round(pace.time_of(step), 3) for step in steps],
        "turns": [at for at, step in enumerate(steps) if step in turns],
    }
    # With no "<" in it, no text of the scenario's can end the script element.
    packed = json.dumps(data, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c")
    page = Path(__file__).with_name("page.html").read_text(encoding="utf-8")
    return page.replace("FONTS", _FONTS).replace("DATA", packed)
