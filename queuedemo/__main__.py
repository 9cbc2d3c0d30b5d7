"""The entry point of `queuedemo` and `python -m queuedemo`."""

import gc
import os


def main() -> None:
    # No matrix is ever multiplied here, and starting BLAS's threads is a third of numpy's import.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # A search makes millions of small objects and no cycles, so frequent collections only cost.
    gc.set_threshold(200_000, 50, 100)

    try:
        from queuedemo.cli.main import queuedemo
    except KeyboardInterrupt:  # before the commands are there to deal with it
        raise SystemExit(130) from None
    queuedemo(prog_name="queuedemo")


if __name__ == "__main__":
    main()
