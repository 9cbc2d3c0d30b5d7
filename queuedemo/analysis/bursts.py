"""The seeded scheduler."""

from random import Random

from queuedemo.engine.state import READY, State


class Bursts:
    """Picks threads as an operating system would: each keeps the processor for a while."""

    def __init__(self, seed: int) -> None:
        self.random = Random(seed).random  # the one method whose results Python promises to keep
        self.current = 0
        self.left = 0

    def pick(self, state: State) -> int:
        self.left -= 1
        if self.left < 0 or state.threads[self.current].status is not READY:
            self.current = state.ready[int(self.random() * len(state.ready))]
            length = self.random()
            self.left = int(20 * length * length * length)  # mostly short, sometimes long
        return self.current
