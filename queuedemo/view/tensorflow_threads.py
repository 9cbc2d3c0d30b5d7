"""The code of main and of hand-written threads, with `sess.run` round each of TensorFlow's calls.

Every `q.dequeue()` adds an op to the graph, which slows each later run and is not safe from several
threads. So a call that repeats is built once, ahead of the Session, and its values are fed.
"""

import ast
import math
from collections.abc import Callable
from copy import deepcopy

from queuedemo.scenario import functions
from queuedemo.scenario.model import Code
from queuedemo.scenario.operations import Touch
from queuedemo.scenario.syntax import dotted_name
from queuedemo.scenario.tensors import fits
from queuedemo.scenario.values import TICKS_PER_SECOND
from queuedemo.view.tensorflow_python import (
    PlainPython,
    components,
    error_class,
    is_tensorflow_error,
)
from queuedemo.view.tensorflow_source import (
    Names,
    OperationCall,
    expression,
    names_in,
    refusal,
    walk,
)

_LIST_MAKERS = ("list", "sorted", "zip", "enumerate")
# In each thread that needs it, as numpy keeps these options by thread.
_OLD_PRINTING = [
    "if np.__version__ >= '2':",
    "    np.set_printoptions(legacy='1.25')  # [1.0], not [np.float32(1.0)]",
]


class Prelude:
    """What threads need to have been made before they start."""

    def __init__(self, names: Names) -> None:
        self.names = names
        self.lines: list[str] = []
        self._made: dict[object, str] = {}
        self.thread = names.fresh("thread")  # a name for loops over threads
        calls = names.calls(*(line for body in names.bodies.values() for line in body))
        # A runner that is handed `coord` registers its threads there; any other needs a list.
        joins_all = any(call.op.touch is Touch.JOIN_ALL for call in calls)
        by_hand = {call.subject for call in calls if call.op.name in ("start", "join")}
        self.thread_lists = {
            name: self.made(f"{name}_threads", "[]")
            for name in names.runners
            if name in by_hand or (joins_all and not names.scenario.coordinator)
        }

    def made(self, wish: str, code: str) -> str:
        if (wish, code) not in self._made:
            self._made[wish, code] = self.names.fresh(wish)
            self.lines.append(f"{self._made[wish, code]} = {code}")
        return self._made[wish, code]


def thread_lines(code: Code, prelude: Prelude, is_main: bool) -> list[str]:
    return _ThreadCode(code, prelude, is_main).lines()


class _ThreadCode(PlainPython):
    def __init__(self, code: Code, prelude: Prelude, is_main: bool) -> None:
        self.code, self.prelude, self.names, self.is_main = code, prelude, prelude.names, is_main
        self.body = self.names.bodies[code]
        self.handlers = [node for node in walk(*self.body) if isinstance(node, ast.ExceptHandler)]
        self.repeats = not is_main
        self.has_numpy_in_lists = False
        super().__init__(_numpy_finder(self.body, self.names))

    def lines(self) -> list[str]:
        module = self.visit(ast.Module(deepcopy(self.body), []))
        text = "\n".join(ast.unparse(ast.fix_missing_locations(line)) for line in module.body)
        prints = "print" in names_in(*self.body)
        return _OLD_PRINTING * (prints and self.has_numpy_in_lists) + (text or "pass").split("\n")

    # Statements

    def visit_For(self, node: ast.For | ast.While) -> ast.AST:
        before, self.repeats = self.repeats, True
        self.generic_visit(node)
        self.repeats = before
        return node

    visit_While = visit_For

    def visit_Expr(self, node: ast.Expr) -> ast.AST | list[ast.stmt]:
        call = self.names.call(node.value)
        if call and call.op.needs_session:
            return ast.Expr(expression(self._run(call)))  # nobody looks at the result
        match self.visit(node.value):
            case ast.ListComp(elt=action, generators=[loop]):
                return ast.For(loop.target, loop.iter, [ast.Expr(action)], [])
            case ast.List(elts=[_, *_] as actions):
                return [ast.Expr(action) for action in actions]
            case value:
                return ast.Expr(value)

    def visit_Assign(self, node: ast.Assign) -> ast.AST | list[ast.stmt]:
        """`x, label = sess.run(...)`, and a line for each of them that is a string."""
        call, target = self.names.call(node.value), node.targets[-1]
        parts = target.elts if isinstance(target, ast.Tuple) and len(node.targets) == 1 else []
        if call and call.op.touch is Touch.TAKE and all(type(part) is ast.Name for part in parts):
            dtypes = self.names.queues[call.subject].dtypes
            if len(parts) == len(dtypes) > 1:
                lines = [f"{ast.unparse(target)} = {self._run(call)}"]
                for at, name in enumerate(map(dotted_name, parts)):
                    if dtypes[at] == "string":
                        lines.append(f"{name} = {self._decoded(name, call, at)}")
                return ast.parse("\n".join(lines)).body
        return self.generic_visit(node)

    def visit_Try(self, node: ast.Try) -> ast.AST:
        if jump := _continue_in(node.finalbody):
            cause = "Python 3.7, which TensorFlow 1.15 needs, has no `continue` in a `finally`"
            raise refusal(self.code, jump, cause, "Move it below the `finally` block.")
        return self.generic_visit(node)

    def visit_ExceptHandler(self, node: ast.ExceptHandler) -> ast.AST:
        kinds, node.type = [error_class(name) for name in _caught(node)], None
        self.generic_visit(node)
        node.type = expression(f"({', '.join(kinds)})")
        if node.name and self._is_used_after_handler(node.name):
            caught = self.names.fresh("caught")  # Python forgets this name when the block ends
            node.body[:0] = ast.parse(f"{node.name} = {caught}").body
            node.name = caught
        return node

    def _is_used_after_handler(self, name: str) -> bool:
        inside = set(walk(*(handler for handler in self.handlers if handler.name == name)))
        uses = [node for node in walk(*self.body) if getattr(node, "id", "") == name]
        return not inside.issuperset(uses)

    # Values

    def visit_Name(self, node: ast.Name) -> ast.expr:
        return expression(f"sess.run({node.id})") if self.names.is_variable(node) else node

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        name = dotted_name(node.value)
        kinds = [kind for each in self.handlers if each.name == name for kind in _caught(each)]
        if node.attr == "message" and not (kinds and all(map(is_tensorflow_error, kinds))):
            return expression(f"str({self.text(node.value)})")  # Python's errors have no .message
        return self.generic_visit(node)

    def visit_List(self, node: ast.List | ast.Tuple) -> ast.AST:
        self.has_numpy_in_lists |= isinstance(node.ctx, ast.Load) and self.is_numpy(node)
        return self.generic_visit(node)

    visit_Tuple = visit_List

    def visit_Call(self, node: ast.Call) -> ast.expr:
        call = self.names.call(node)
        if call and call.op.needs_session:
            return expression(self._result(call))
        if call and call.op.touch in (Touch.START, Touch.JOIN):
            return expression(self._start_or_join(call))
        if call and call.op.touch is Touch.JOIN_ALL:
            return expression(self._join_all(call))
        if dotted_name(node.func).rpartition(".")[2] in ("append", *_LIST_MAKERS):
            self.has_numpy_in_lists |= self.is_numpy(node)
        return super().visit_Call(node)

    # Queues and variables

    def _result(self, call: OperationCall) -> str:
        """A call's value as a scenario sees it: components in a tuple, and strings as text."""
        run = self._run(call)
        if call.op.touch is Touch.IS_CLOSED:
            return f"bool({run})"
        if call.op.touch is not Touch.TAKE:
            return run
        dtypes = self.names.queues[call.subject].dtypes
        if len(dtypes) == 1:
            return self._decoded(run, call, 0) if dtypes == ("string",) else run
        self.has_numpy_in_lists = True
        if "string" not in dtypes:
            return f"tuple({run})"
        pairs = f"zip({run}, {call.subject}.dtypes)"
        return f"tuple(as_text(part) if dtype == tf.string else part for part, dtype in {pairs})"

    def _decoded(self, value: str, call: OperationCall, component: int) -> str:
        shape = self.names.queues[call.subject].shapes[component]
        is_single = call.op.name == "dequeue" and shape == ()
        return f"{value}.decode()" if is_single else f"as_text({value})"

    def _run(self, call: OperationCall) -> str:
        feeds: dict[str, str] = {}
        op = self._op(call, feeds)
        flag = call.arguments.get("cancel_pending_enqueues")
        if (self.repeats or feeds) and not (flag and not self.names.constant(flag)):
            op = self.prelude.made(f"{call.subject}_{call.op.name}", op)
        arguments = [op]
        if feeds:
            pairs = (
                f"**dict(zip({key}, {value}))" if key.startswith("[") else f"{key}: {value}"
                for key, value in feeds.items()
            )
            arguments.append(f"feed_dict={{{', '.join(pairs)}}}")
        if timeout := call.arguments.get("timeout"):
            arguments.append(f"options=tf.RunOptions(timeout_in_ms={self._in_ms(timeout)})")
        return f"sess.run({', '.join(arguments)})"

    def _in_ms(self, seconds: ast.expr) -> str:
        # Rounded up, because 0 would mean no timeout.
        if constant := self.names.constant(seconds):
            ticks = functions.timeout(constant.value) or 0
            return str(math.ceil(1000 * ticks / TICKS_PER_SECOND))
        return f"math.ceil(1000 * (({self.text(seconds)}) or 0))"

    def _op(self, call: OperationCall, feeds: dict[str, str]) -> str:
        """The op for a call. What has to be fed to it is added to `feeds`."""
        arguments = []
        for parameter in call.op.parameters:
            node = call.arguments.get(parameter.name)
            if node is None or parameter.kind == "timeout":
                continue
            if parameter.kind == "flag":
                arguments.append(f"{parameter.name}={self.text(node)}")
            elif parameter.kind == "count":
                arguments.append(self._count(node, call.subject, feeds))
            elif parameter.kind == "scalar":
                dtype = self.names.variables[call.subject].dtype
                arguments.append(self._tensor(node, dtype, call.subject, feeds))
            else:
                arguments.append(self._element(node, call.subject, feeds))
        return f"{call.subject}.{call.op.name}({', '.join(arguments)})"

    def _count(self, node: ast.expr, queue: str, feeds: dict[str, str]) -> str:
        constant = self.names.constant(node)
        if constant and constant.value >= 0:  # a negative one must fail when run, not when built
            return self.text(node)
        return self._fed(node, "int32", f"{queue}_count", feeds)

    def _element(self, node: ast.expr, queue: str, feeds: dict[str, str]) -> str:
        dtypes = self.names.queues[queue].dtypes
        parts = node.elts if isinstance(node, ast.Tuple) else [node]
        if len(parts) != len(dtypes):  # a tuple that is put together elsewhere
            holders = [self._placeholder(f"{queue}_part_{at}", d) for at, d in enumerate(dtypes)]
            feeds[f"[{', '.join(holders)}]"] = self.text(node)
            return components(holders, first_is_list=False)
        tensors = [
            self._tensor(part, dtype, queue, feeds)
            for part, dtype in zip(parts, dtypes, strict=True)
        ]
        return components(tensors, self.names.is_list(parts[0]))

    def _tensor(self, node: ast.expr, dtype: str, subject: str, feeds: dict[str, str]) -> str:
        if self.names.constant(node):
            return self.literal(node)
        return self._in_graph(node, dtype, feeds) or self._fed(
            node, dtype, f"{subject}_value", feeds
        )

    def _in_graph(self, node: ast.expr, dtype: str, feeds: dict[str, str]) -> str:
        """A variable stays in the graph, so that TensorFlow decides whether it queues a copy."""
        if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add):
            is_number = isinstance(node.right, ast.Constant) and fits(type(node.right.value), dtype)
            left = self._in_graph(node.left, dtype, feeds) if is_number else ""
            return left and f"{left} + {self.text(node.right)}"
        call = self.names.call(node)
        variable = self.names.variables.get(call.subject if call else dotted_name(node))
        if variable is None or variable.dtype != dtype:
            return ""
        return self._op(call, feeds) if call else dotted_name(node)

    def _fed(self, node: ast.expr, dtype: str, wish: str, feeds: dict[str, str]) -> str:
        holder = self._placeholder(f"{wish}_{len(feeds) + 1}" if feeds else wish, dtype)
        had_lists = self.has_numpy_in_lists  # a list that is fed is not printed
        feeds[holder] = self.text(node)
        self.has_numpy_in_lists = had_lists
        return holder

    def _placeholder(self, wish: str, dtype: str) -> str:
        return self.prelude.made(wish, f"tf.placeholder(tf.{dtype})")

    # Threads

    def _start_or_join(self, call: OperationCall) -> str:
        name, method, lists = call.subject, call.op.name, self.prelude.thread_lists
        if method == "create_threads":
            return self._create_threads(name, call)
        if method == "start_queue_runners":
            registered = [name for name, runner in self.names.runners.items() if runner.registered]
            if not lists.keys() & registered:
                return f"tf.train.start_queue_runners({self._start_options(call.arguments)})"
            return f"[{', '.join(self._create_threads(name, call) for name in registered)}]"
        if name in self.names.threads and self.names.threads[name].copies == 1:
            return f"{name}.{method}()"
        thread = self.prelude.thread
        return f"[{thread}.{method}() for {thread} in {lists.get(name, name)}]"

    def _create_threads(self, runner: str, call: OperationCall) -> str:
        # TensorFlow's create_threads has both flags off, unless it is told otherwise.
        flags: dict[str, ast.expr] = {
            flag.name: ast.Constant(True) for flag in call.op.parameters if flag.default
        }
        created = f"{runner}.create_threads({self._start_options(flags | call.arguments)})"
        kept_in = self.prelude.thread_lists.get(runner)
        return f"{kept_in}.extend({created})" if kept_in else created

    def _start_options(self, flags: dict[str, ast.expr]) -> str:
        options = ["sess", "coord=coord"] if self.names.scenario.coordinator else ["sess"]
        return ", ".join(options + [f"{name}={self.text(flag)}" for name, flag in flags.items()])

    def _join_all(self, call: OperationCall) -> str:
        options = [f"{name}={self.text(value)}" for name, value in call.arguments.items()]
        return join_all(self.prelude, self.is_main, options)


def join_all(prelude: Prelude, is_main: bool, options: list[str]) -> str:
    """`coord.join`, given the threads that it does not know of. It skips any not yet started."""
    names = prelude.names
    groups = [name if spec.copies > 1 else f"[{name}]" for name, spec in names.threads.items()]
    if not names.scenario.coordinator:
        groups += prelude.thread_lists.values()
    threads = " + ".join(groups).replace("] + [", ", ")
    if not is_main:
        threads = f"set({threads}) - {{threading.current_thread()}}"
    return f"coord.join({', '.join(filter(None, [threads, *options]))})"


def _numpy_finder(body: list[ast.stmt], names: Names) -> Callable[[ast.AST], bool]:
    """Follow what the Session gives from local to local. It errs towards yes."""
    flows: list[tuple[set[str], ast.AST]] = []
    for node in walk(*body):
        match node:
            case ast.Assign(targets=targets, value=value):
                flows.append((names_in(*targets), value))
            case ast.AugAssign(target=target, value=value) | ast.For(target=target, iter=value):
                flows.append((names_in(target), value))
            case ast.Call(func=ast.Attribute(attr="append", value=target), args=[value]):
                flows.append((names_in(target), value))
    found: set[str] = set()

    def is_numpy(node: ast.AST) -> bool:
        return names.uses_session(node) or bool(names_in(node) & found)

    while more := {name for into, value in flows if is_numpy(value) for name in into} - found:
        found |= more
    return is_numpy


def _caught(handler: ast.ExceptHandler) -> list[str]:
    def spelled(node: ast.expr) -> list[str]:
        if isinstance(node, ast.Tuple):
            return [name for part in node.elts for name in spelled(part)]
        return [dotted_name(node)]

    return spelled(handler.type) if handler.type else ["Exception"]


def _continue_in(nodes: list[ast.stmt]) -> ast.Continue | None:
    """A `continue` that leaves these statements, and not just a loop among them."""
    loops = [node for node in walk(*nodes) if isinstance(node, ast.For | ast.While)]
    inner = set(walk(*(line for loop in loops for line in loop.body)))
    jumps = (node for node in walk(*nodes) if isinstance(node, ast.Continue))
    return next((jump for jump in jumps if jump not in inner), None)
