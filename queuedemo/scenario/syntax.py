"""Parsing thread code, and what to say about Python and TensorFlow that is not in the subset."""

import ast
import re
import warnings

from queuedemo.scenario import limits
from queuedemo.scenario.mistakes import Mistake, keyboard_slip
from queuedemo.scenario.model import Code

# Prefixes that a pasted line may keep: `tf.errors.OutOfRangeError` is `OutOfRangeError`.
_MODULES = re.compile(
    r"(tf\.(compat\.v1\.)?)(errors\.|train\.(?=start_queue_runners$))"
    r"|time\.(?=sleep$)|(np\.)?random\.(?=random$)"
)

_DECLARE_QUEUE = "Declare it under `queues:`, such as `q: {capacity: 3}`, and delete this line."
_DECLARE_THREAD = "Declare it under `threads:` with its `code`, and call NAME.start()."
_TENSORFLOW_ADVICE = {
    r"Queue$": _DECLARE_QUEUE,
    r"QueueRunner$|add_queue_runner$": "Declare it under `runners:`, and delete this line.",
    r"Variable$|get_variable$": "Declare it under `variables:`, such as `counter: 0.0`.",
    r"Coordinator$": "`coord` exists already. Delete this line, and add `coordinator: true`.",
    r"Session$": "`sess` exists already. Delete this line.",
    r"initializer$|initialize_all": "Variables start with their value. Delete this line.",
    r"\.assign_add$": "Write counter.assign_add(1).",
    r"\.assign$": "Write counter.assign(1).",
    r"\.constant$": "Write the value itself, such as 1.0.",
    r"Thread$": _DECLARE_THREAD,
    r"random": "Use random(), which gives a number from 0 up to 1.",
}

METHOD_ADVICE = {
    "put": "enqueue(x)",
    "put_nowait": "enqueue(x)",
    "get": "dequeue()",
    "get_nowait": "dequeue()",
    "qsize": "size()",
    "empty": "size() == 0",
    "full": "size() == CAPACITY",
    "is_set": "should_stop()",
    "set": "request_stop()",
}

_SYNTAX_ADVICE: dict[type[ast.AST], tuple[str, str]] = {
    ast.Import: ("`import`", "Everything is there already. Delete this line."),
    ast.ImportFrom: ("`import`", "Everything is there already. Delete this line."),
    ast.With: ("`with`", "For `with tf.Session()`, add `close_session: true` and unindent."),
    ast.FunctionDef: ("`def`", f"For a thread's function: {_DECLARE_THREAD}"),
    ast.Lambda: ("`lambda`", "Write the expression where it is needed."),
    ast.Return: ("`return`", "A thread ends at its last line. Use `break` or `if`."),
    ast.Global: ("`global`", "Threads share what is declared under `variables:`."),
    ast.ListComp: ("a comprehension", "Write a `for` loop that appends to a list."),
    ast.GeneratorExp: ("a comprehension", "Write a `for` loop that appends to a list."),
    ast.Dict: ("a dict", "Use a list or a tuple."),
    ast.Set: ("a set", "Use a list."),
    ast.NamedExpr: ("`:=`", "Assign on a line of its own."),
    ast.Starred: ("`*`", "Name each item."),
    ast.AnnAssign: ("an annotation", "Write `name = value`. Is this YAML, indented too far?"),
}


def parse(code: Code) -> list[ast.stmt]:
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(code.text)
    except SyntaxError as error:
        place = code.place(error.lineno or 1, max(0, (error.offset or 1) - 1))
        fix = "Write it as in Python."
        if len(code.places) == 1:
            fix += " Code of several lines starts with `|`, as in `main: |`."
        raise keyboard_slip(place) or Mistake(error.msg, fix, place) from None
    except ValueError as error:
        raise Mistake(str(error), place=code.place(1)) from None
    except (RecursionError, MemoryError):
        raise _too_deep(code) from None
    level: list[ast.AST] = [tree]
    for _ in range(limits.CODE_DEPTH):
        level = [child for node in level for child in ast.iter_child_nodes(node)]
        if not level:
            return tree.body
    raise _too_deep(code)


def _too_deep(code: Code) -> Mistake:
    cause = f"code may nest at most {limits.CODE_DEPTH} deep"
    return Mistake(cause, "Split it into several statements.", code.place(1))


def dotted_name(node: ast.expr) -> str:
    """`a.b.c` as text, less a module prefix that may be dropped. Empty for anything else."""
    parts = []
    while isinstance(node, ast.Attribute):
        parts.append(node.attr)
        node = node.value
    if not isinstance(node, ast.Name):
        return ""
    name = ".".join([node.id, *reversed(parts)])
    prefix = _MODULES.match(name)
    return name[prefix.end() :] if prefix else name


def library_advice(name: str) -> str:
    return next((fix for key, fix in _TENSORFLOW_ADVICE.items() if re.search(key, name)), "")


def syntax_advice(node: ast.AST) -> tuple[str, str]:
    """The cause and the fix for a kind of syntax that is left out."""
    usual = "this kind of Python", "Use names, numbers, lists, if, for, while and try."
    what, fix = _SYNTAX_ADVICE.get(type(node), usual)
    return f"{what} is not part of scenario code", fix


def list_aliases(body: list[ast.stmt]) -> list[tuple[ast.AST, str]]:
    """Places where a list that grows gets a second name.

    Lists are values here, so the other name would not see it grow, as it would in Python.
    """
    nodes = [node for statement in body for node in ast.walk(statement)]
    growing = _growing(nodes)
    found: list[tuple[ast.AST, str]] = []
    for node in nodes if growing else ():
        if isinstance(node, ast.Assign):
            shared = isinstance(node.value, ast.Name | ast.Subscript) or len(node.targets) > 1
            is_slice = isinstance(getattr(node.value, "slice", None), ast.Slice)
            names = map(dotted_name, [*node.targets, node.value]) if shared and not is_slice else []
            found += [(node, name) for name in growing.intersection(names)]
        elif isinstance(node, ast.For):
            both = {dotted_name(node.target), dotted_name(node.iter)}
            found += [(node, name) for name in both & _growing(list(ast.walk(node)))]
    return found


def _growing(nodes: list[ast.AST]) -> set[str]:
    names = {
        dotted_name(node.value)
        for node in nodes
        if isinstance(node, ast.Attribute) and node.attr == "append"
    }
    names |= {
        dotted_name(node.target)
        for node in nodes
        if isinstance(node, ast.AugAssign) and isinstance(node.value, ast.List)
    }
    return names - {""}
