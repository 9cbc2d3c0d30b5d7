"""Values in a few characters, for a slot or a sentence."""

from collections.abc import Sequence

import numpy as np

from queuedemo.scenario.tensors import Element
from queuedemo.scenario.values import Link, Value, show
from queuedemo.view.lines import clipped


def brief(value: Value, width: int = 30) -> str:
    if type(value) is Link:
        return f"{show(value.queued_at).removesuffix('.0')}→"
    if type(value) is tuple:
        return clipped(f"({', '.join(brief(part, width) for part in value[:10])})", width)
    if type(value) is str:
        return clipped(f'"{value[:width]}"', width)
    if (
        hasattr(value, "size")
        and not isinstance(value, np.generic | np.ndarray)
        and value.size > 100
    ):
        return f"[{len(value):,} items]"
    return clipped(" ".join(show(value).split()), width)


def brief_element(element: Element, width: int = 30) -> str:
    return brief(element[0] if len(element) == 1 else element, width)


def brief_elements(elements: Sequence[Element]) -> str:
    if len(elements) > 4:
        return f"{len(elements):,} items"
    return (
        ", ".join(brief_element(element, 48 // len(elements)) for element in elements) or "nothing"
    )
