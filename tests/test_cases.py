"""Mistakes that people report, each with the ending that was observed on TensorFlow."""

from pathlib import Path

import pytest
from support import ran

from queuedemo.analysis.checks import mismatch
from queuedemo.scenario.library import load

FOLDER = Path(__file__).parent / "data" / "cases"
RACE = FOLDER / "check-size-then-dequeue.yaml"  # it has two endings, and so no `expect`
SEEDS = range(50)


@pytest.mark.parametrize("path", sorted(set(FOLDER.glob("*.yaml")) - {RACE}), ids=lambda p: p.stem)
def test_a_case_meets_its_expect_under_every_seed(path):
    program, _ = load(str(path))
    for seed in SEEDS:
        assert mismatch(program.scenario.expect, ran(program, seed=seed)) == "", f"seed {seed}"


def test_two_workers_that_check_the_size_first_hang_only_sometimes():
    program, _ = load(str(RACE))
    assert {ran(program, seed=seed).outcome for seed in SEEDS} == {"clean", "hang"}
