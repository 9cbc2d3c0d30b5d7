"""A scenario as the TensorFlow program that a tutorial would print.

This module lays the script out. The code inside it comes from tensorflow_threads.py (main and
hand-written threads) and tensorflow_ops.py (runners' ops). It is all text: TensorFlow is never
imported here.
"""

import ast
import math
import textwrap

from queuedemo.scenario.mistakes import BadInput, Mistake, noting
from queuedemo.scenario.model import (
    QUEUE_CLASSES,
    QueueSpec,
    RunnerSpec,
    Scenario,
    ThreadSpec,
    VariableSpec,
)
from queuedemo.scenario.operations import Touch
from queuedemo.scenario.program import MAIN, Program
from queuedemo.view.tensorflow_ops import runner_op
from queuedemo.view.tensorflow_source import Names, names_in
from queuedemo.view.tensorflow_threads import Prelude, join_all, thread_lines

_STANDARD_MODULES = ("math", "random", "threading", "time")
_AS_TEXT = "as_text = np.frompyfunc(bytes.decode, 1, 1)  # TensorFlow gives strings as bytes"
_WIDTH = 88

Lines = list[str]


def to_tensorflow(program: Program) -> str:
    """Raises BadInput, with their lines, for the things that TensorFlow cannot express."""
    try:
        return _script(program)
    except RecursionError:
        cause, fix = "the code nests too deeply to export", "Split it into several statements."
        raise BadInput([Mistake(cause, fix, program.scenario.main.place(1))]) from None


def _script(program: Program) -> str:
    scenario = program.scenario
    names = Names(scenario)
    prelude = Prelude(names)
    mistakes: list[Mistake] = []
    runners: list[Lines] = []
    functions: list[Lines] = []
    main: Lines = []
    for name, runner in names.runners.items():
        with noting(mistakes):
            runners.append(_runner(name, runner, names, program))
    for name, thread in names.threads.items():
        with noting(mistakes):
            functions += _thread(name, thread, prelude)
    with noting(mistakes):
        main = _main(program, prelude)
    if mistakes:
        raise BadInput(mistakes)
    shared = [_queue(name, queue) for name, queue in names.queues.items()]
    shared += [_variable(name, variable) for name, variable in names.variables.items()]
    used = _names_used([*runners, prelude.lines, *functions, main], scenario)
    shared += ["coord = tf.train.Coordinator()"] * ("coord" in used)
    blocks = [[_AS_TEXT] * ("as_text" in used), shared, *runners, prelude.lines, *functions, main]
    header = [_docstring(scenario), *_imports(_names_used(blocks, scenario))]
    return _joined([*header, ["tf.disable_v2_behavior()"], *blocks])


def _joined(blocks: list[Lines]) -> str:
    texts = ["\n".join(block) for block in blocks if block]
    return "\n\n".join(f"\n{text}\n" if text.startswith("def ") else text for text in texts) + "\n"


def _names_used(blocks: list[Lines], scenario: Scenario) -> set[str]:
    text = _joined(blocks)
    try:
        compile(text, "script", "exec")  # only to check it: the result is never run
    except SyntaxError as error:  # Python allows 20 nested blocks, and a scenario more
        cause = f"Python would refuse the script: {error.msg}"
        raise BadInput([Mistake(cause, "Simplify the code.", scenario.main.place(1))]) from None
    return names_in(ast.parse(text))


def _indented(lines: Lines) -> Lines:
    return [f"    {line}" for line in lines]


def _docstring(scenario: Scenario) -> Lines:
    """A docstring, and not comments, as a title such as `coding: utf-7` would act in a comment."""
    origin = " ".join(["Exported by queuedemo from", scenario.name, *scenario.changes])
    paragraphs = [scenario.title, *scenario.intro.split("\n\n"), f"{origin}."]
    paragraphs[-1] += " It runs on TensorFlow 1.15 and 2.x."
    wrapped = [textwrap.wrap(" ".join(paragraph.split()), _WIDTH) for paragraph in paragraphs]
    text = "\n\n".join("\n".join(map(_escaped, lines)) for lines in wrapped if lines)
    return [f'"""{text}', '"""']


def _escaped(line: str) -> str:
    escaped = "".join(c if c.isprintable() and c != "\\" else ascii(c)[1:-1] for c in line)
    return escaped.replace('"""', r"\"\"\"")


def _imports(used: set[str]) -> list[Lines]:
    standard = [f"import {module}" for module in _STANDARD_MODULES if module in used]
    numpy = ["import numpy as np"] * ("np" in used)
    return [standard, [*numpy, "import tensorflow.compat.v1 as tf"]]


def _queue(name: str, queue: QueueSpec) -> str:
    own = 1 if queue.kind == "priority" else 0  # TensorFlow adds the priority's component itself
    arguments = [str(queue.capacity)]
    if queue.kind == "shuffle":
        arguments.append(f"min_after_dequeue={queue.min_after_dequeue}")
    dtypes = f"[{', '.join(f'tf.{dtype}' for dtype in queue.dtypes[own:])}]"
    arguments.append(f"dtypes={dtypes}" if queue.kind == "shuffle" else dtypes)
    if None not in queue.shapes:  # TensorFlow takes every component's shape, or none
        arguments.append(f"shapes={[list(shape or ()) for shape in queue.shapes[own:]]}")
    return f"{name} = tf.{QUEUE_CLASSES[queue.kind]}({', '.join(arguments)})"


def _variable(name: str, variable: VariableSpec) -> str:
    value = str(variable.value)
    arguments = [value if math.isfinite(variable.value) else f"float({value!r})"]
    if variable.dtype not in ("float32", "int32"):
        arguments.append(f"dtype=tf.{variable.dtype}")
    if variable.resource:
        arguments.append("use_resource=True")
    return f"{name} = tf.Variable({', '.join(arguments)})"


def _runner(name: str, runner: RunnerSpec, names: Names, program: Program) -> Lines:
    lines: Lines = []
    epochs = [names.fresh(f"{name}_epoch") if runner.epochs else "" for _ in runner.ops]
    for epoch in filter(None, epochs):
        lines.append(f"{epoch} = tf.train.limit_epochs(0, num_epochs={runner.epochs})")
    # Threads share their ops, unless an op asks which thread it is in.
    differs = any("thread_index" in names_in(*names.bodies[op]) for op in runner.ops)
    built, repeats = (runner.threads_per_op, 1) if differs else (1, runner.threads_per_op)
    ops = []
    for index, (code, epoch) in enumerate(list(zip(runner.ops, epochs, strict=True)) * built):
        op_lines, op = runner_op(code, names, index, after=epoch)
        lines += op_lines
        ops.append(op)
    listed = f"[{', '.join(ops)}]" + (f" * {repeats}" if repeats > 1 else "")
    lines.append(f"{name} = tf.train.QueueRunner({names.of(runner.queue)}, {listed})")
    if runner.registered and any(call.op.name == "start_queue_runners" for call in program.calls()):
        lines.append(f"tf.train.add_queue_runner({name})")
    return lines


def _thread(name: str, thread: ThreadSpec, prelude: Prelude) -> list[Lines]:
    function = prelude.names.fresh(f"run_{name}")
    has_index = "thread_index" in names_in(*prelude.names.bodies[thread.code])
    arguments = [f"target={function}"]
    if has_index:
        arguments.append("args=(i,)" if thread.copies > 1 else "args=(0,)")
    arguments += ["daemon=True"] * thread.daemon
    made = f"threading.Thread({', '.join(arguments)})"
    if thread.copies > 1:
        made = f"[{made} for i in range({thread.copies})]"
    body = _indented(thread_lines(thread.code, prelude, is_main=False))
    return [[f"def {function}({'thread_index' * has_index}):", *body], [f"{name} = {made}"]]


def _main(program: Program, prelude: Prelude) -> Lines:
    scenario = program.scenario
    lines = thread_lines(scenario.main, prelude, is_main=True)
    if "thread_index" in names_in(*prelude.names.bodies[scenario.main]):
        lines.insert(0, "thread_index = 0")
    added = [call for call in program.calls(program.routines[MAIN].pcs) if call.place is None]
    if any(call.op.touch is Touch.ASK_STOP for call in added):
        ending = ["coord.request_stop()", join_all(prelude, is_main=True, options=[])]
        lines = ["try:", *_indented(lines), "finally:", *_indented(ending)]
    if program.epochs:
        lines.insert(0, "sess.run(tf.local_variables_initializer())  # the epoch counters")
    if scenario.variables:
        lines.insert(0, "sess.run(tf.global_variables_initializer())")
    return _in_session(lines, program)


def _in_session(lines: Lines, program: Program) -> Lines:
    before, session = [], "tf.Session()"
    workers = [routine for routine in program.routines if routine.role == "worker"]
    if any(call.op.touch is Touch.SLEEP for each in workers for call in program.calls(each.pcs)):
        before = ["# An op that sleeps holds one of TensorFlow's own threads, so give it enough."]
        config = f"tf.ConfigProto(inter_op_parallelism_threads={len(program.threads)})"
        session = f"tf.Session(config={config})"
    if program.scenario.close_session:
        return [*before, f"with {session} as sess:", *_indented(lines)]
    return [*before, f"sess = {session}", *lines]
