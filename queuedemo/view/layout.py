"""Sharing a screen's rows among the panes: start generously, and give things up until they fit."""

from typing import NamedTuple

from queuedemo.view.queue_pane import BOXED, FLAT


class Layout(NamedTuple):
    each_queue: int  # rows
    queues: int  # how many are shown
    threads: int  # rows, and so on
    time: int
    code: int

    @property
    def height(self) -> int:
        shared_box = 2 if self.each_queue == FLAT and self.queues else 0
        return self.queues * self.each_queue + shared_box + self.threads + 2 + self.time + self.code


def fitted(wish: Layout, room: int, most_code: int, is_end: bool) -> Layout:
    """At the end of a run the threads matter more than the code."""
    concessions = (
        *(("code", 8), ("each_queue", BOXED), ("code", 7), ("threads", 12), ("code", 5)),
        *(("time", 1), ("threads", 8), ("each_queue", FLAT if wish.queues > 1 else BOXED)),
        *(("code", 0 if is_end else 4), ("threads", 4), ("time", 0), ("queues", 3)),
        *(("threads", 3), ("code", 0), ("threads", 2), ("queues", 1), ("threads", 1)),
        ("queues", 0),
    )
    layout = wish
    for part, least in concessions:
        # Lists shrink row by row. The other parts have only a few forms.
        is_list = part in ("threads", "queues") or (part == "code" and least > 0)
        while layout.height > room and (value := getattr(layout, part)) > least:
            layout = layout._replace(**{part: value - 1 if is_list else least})
    # One concession may have freed more rows than were needed.
    layout = layout._replace(
        threads=min(wish.threads, layout.threads + max(0, room - layout.height))
    )
    code = min(most_code, layout.code + max(0, room - layout.height)) if layout.code else 0
    return layout._replace(code=code)
