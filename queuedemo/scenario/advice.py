"""What to write in place of the Python and TensorFlow that scenario code leaves out."""

import ast
import re

_THREAD = "Declare it under `threads:` with its `code`, and call NAME.start()."
_LIBRARIES = {  # the first pattern that is found in a dotted name counts
    r"Queue$": "Declare it under `queues:`, such as `q: {capacity: 3}`, and delete this line.",
    r"QueueRunner$|add_queue_runner$": "Declare it under `runners:`, and delete this line.",
    r"Variable$|get_variable$": "Declare it under `variables:`, such as `counter: 0.0`.",
    r"Coordinator$": "`coord` exists already. Delete this line, and add `coordinator: true`.",
    r"Session$": "`sess` exists already. Delete this line.",
    r"initializer$|initialize_all": "Variables start with their value. Delete this line.",
    r"\.assign_add$": "Write counter.assign_add(1), with your variable's name.",
    r"\.assign$": "Write counter.assign(1), with your variable's name.",
    r"\.constant$": "Write the value itself, such as 1.0.",
    r"^(tf|np)\.(u?int|float|string|bool)\d*$": "A dtype goes in the YAML: `dtype: int16`.",
    r"^tf\..*(batch|_producer)$": "Declare a queue and a runner: see the lesson `batching`.",
    r"Thread$": _THREAD,
    r"^threading\.Event$": "Use coord.request_stop() and coord.should_stop().",
    r"random\.|^tf\.random": "Use random(), which gives a number from 0 up to 1.",
    r"^time\.": "Time is virtual here, and only sleep(seconds) uses it.",
    r"^(tf|np)\.": "Write plain Python: numbers, lists and arithmetic.",
    r"^xrange$": "Write range(...).",
    r"\.format$": 'Write an f-string, such as f"got {x}".',
}

METHODS = {  # of Python's own queues and events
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

_IMPORT = "`import`", "Everything is there already. Delete this line."
_COMPREHENSION = "a comprehension", "Write a `for` loop that appends to a list."
_SYNTAX: dict[type[ast.AST], tuple[str, str]] = {
    ast.Import: _IMPORT,
    ast.ImportFrom: _IMPORT,
    ast.With: (
        "`with`",
        "For a Session, add `close_session: true`, delete this line and unindent.",
    ),
    ast.FunctionDef: ("`def`", f"Write the code where it is used. Is it a thread's? {_THREAD}"),
    ast.Lambda: ("`lambda`", "Write the expression where it is needed."),
    ast.Return: ("`return`", "A thread ends at its last line. Use `break` or `if`."),
    ast.Global: ("`global`", "Threads share what is declared under `variables:`."),
    ast.ListComp: _COMPREHENSION,
    ast.GeneratorExp: _COMPREHENSION,
    ast.Dict: ("a dict", "Use a list or a tuple."),
    ast.Set: ("a set", "Use a list."),
    ast.NamedExpr: ("`:=`", "Assign on a line of its own."),
    ast.Starred: ("`*`", "Name each item."),
    ast.AnnAssign: ("an annotation", "Write `name = value`. Is this YAML, indented too far?"),
}


def for_library(name: str) -> str:
    return next((fix for pattern, fix in _LIBRARIES.items() if re.search(pattern, name[-80:])), "")


def for_syntax(node: ast.AST) -> tuple[str, str]:
    """The cause and the fix."""
    usual = "this kind of Python", "Use names, numbers, lists, if, for, while and try."
    what, fix = _SYNTAX.get(type(node), usual)
    match node:
        case ast.With(items=[ast.withitem(ast.Call(ast.Attribute(attr="stop_on_exception")))]):
            fix = "Write `try:`, then `except Exception as error: coord.request_stop(error)`."
    return f"{what} is not part of scenario code", fix


def for_literal(kind: str, message: str) -> str:
    """For an argument of this kind that was refused with this message."""
    if "Shape" in message and kind == "element":
        return "To add several items use enqueue_many; for vectors give the queue a `shape`."
    if "Shape" in message and kind == "elements":
        return "Give one list with a row for each item, such as enqueue_many([1, 2, 3])."
    return "Change the value, or the `dtype`." if "of type" in message else ""
