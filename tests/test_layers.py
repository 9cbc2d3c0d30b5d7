"""Imports point one way."""

import ast
from graphlib import TopologicalSorter
from pathlib import Path

import queuedemo

ROOT = Path(queuedemo.__file__).parent
LAYERS = ["scenario", "engine", "analysis", "view", "cli"]


def imports():
    """For each module of a layer, the modules that it imports, at the top or in a function."""
    found = {}
    for path in ROOT.glob("*/*.py"):
        names = found[f"queuedemo.{path.parent.name}.{path.stem}"] = set()
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ImportFrom):
                assert node.level == 0
                names |= {node.module, *(f"{node.module}.{alias.name}" for alias in node.names)}
            elif isinstance(node, ast.Import):
                names |= {alias.name for alias in node.names}
    return found


def layer(module):
    return LAYERS.index(module.split(".")[1])


def test_no_layer_imports_a_higher_one():
    graph = imports()
    edges = [(module, other) for module, names in graph.items() for other in names & graph.keys()]

    assert len(edges) > 100
    assert [(module, other) for module, other in edges if layer(other) > layer(module)] == []


def test_no_modules_import_each_other_in_a_ring():
    graph = imports()
    order = TopologicalSorter({module: names & graph.keys() for module, names in graph.items()})
    assert set(order.static_order()) == graph.keys()


def test_the_engine_neither_reads_nor_writes_nor_picks():
    outside = {"os", "sys", "time", "random", "threading", "click", "rich", "pathlib"}
    engine = [names for module, names in imports().items() if ".engine." in module]
    assert not outside & set().union(*engine)
