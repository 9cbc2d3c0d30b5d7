"""A runner's op as a piece of TensorFlow's graph.

A QueueRunner runs one op, not Python. So each step becomes a named op that depends on the step
before it, and what only Python can work out goes through `tf.py_func`. Control flow is refused.
"""

import ast
from collections.abc import Callable
from copy import deepcopy

from queuedemo.scenario import limits
from queuedemo.scenario.mistakes import Mistake
from queuedemo.scenario.model import Code
from queuedemo.scenario.operations import Touch
from queuedemo.scenario.syntax import dotted_name
from queuedemo.scenario.tensors import DTYPES, fits
from queuedemo.view.tensorflow_python import PlainPython, components
from queuedemo.view.tensorflow_source import (
    Names,
    OperationCall,
    expression,
    names_in,
    pasted_run,
    refusal,
    walk,
)

_USE_A_THREAD = "Move this code to a hand-written thread, under `threads:`."
_SIGNS = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*"}
_PARSES_TO = {"int": ("int32", "int64"), "float": ("float32", "float64")}
_MOST_GROWTH = 2000  # nodes that spelling out its locals may add to an expression


def runner_op(
    code: Code, names: Names, thread_index: int, after: str = ""
) -> tuple[list[str], str]:
    """The lines that build an op which runs after `after`, and the op's name."""
    builder = _OpBuilder(code, names, after)
    builder.locals["thread_index"] = ast.Constant(thread_index)
    for statement in names.bodies[code]:
        builder.add(statement)
    return builder.lines, builder.last or "tf.no_op()"


class _OpBuilder:
    def __init__(self, code: Code, names: Names, after: str) -> None:
        self.code, self.names = code, names
        self.lines: list[str] = []
        self.last = after  # the newest step, which the next must wait for
        self.locals: dict[str, ast.expr] = {}  # each in terms of constants and named tensors
        self.tensors: dict[str, str | None] = {}  # their dtypes; None for a Python number
        self.python = PlainPython(lambda node: bool(names_in(node) & self.tensors.keys()))
        self.statement: ast.stmt = ast.Pass()

    def _refuse(self, what: str, fix: str = _USE_A_THREAD) -> Mistake:
        cause = f"a runner's op is part of TensorFlow's graph, which cannot hold {what}"
        return refusal(self.code, self.statement, cause, fix)

    # Statements

    def add(self, statement: ast.stmt) -> None:
        self.statement = statement
        match statement:
            case ast.Pass():
                pass
            case ast.Expr(value=value):
                self._do(self._spelled_out(value))
            case ast.Assign(targets=targets, value=value):
                result = self._settled(self._spelled_out(value), targets[0])
                for target in targets:
                    self._store(target, result)
            case ast.AugAssign(target=target, op=op, value=value):
                total = self._spelled_out(ast.BinOp(target, op, value))
                self._store(target, self._settled(total, target))
            case _:
                raise self._refuse(f"Python's `{type(statement).__name__.lower()}`")

    def _spelled_out(self, node: ast.expr) -> ast.expr:
        self._check(node)
        spelled: ast.expr = _Substitution(self.locals).visit(deepcopy(node))
        growth = len(list(walk(spelled))) - len(list(walk(node)))
        if growth > _MOST_GROWTH or _depth(spelled) > limits.CODE_DEPTH:
            raise self._refuse("so long a calculation")
        return spelled

    def _check(self, value: ast.expr) -> None:
        assigned = {
            node.id
            for node in walk(*self.names.bodies[self.code])
            if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)
        }
        if early := names_in(value) & assigned - self.locals.keys():
            raise self._refuse(f"`{min(early)}` from one run of the op to the next")
        for call in self.names.calls(value):
            if "timeout" in call.arguments:
                raise self._refuse("a timeout")
            if not call.op.needs_session and (call.subject or call.op.touch is Touch.START):
                raise self._refuse(f"a call of {call.op.name}()")
        for node in walk(value):
            if isinstance(node, ast.Attribute) and node.attr == "append":
                raise self._refuse("a list that grows")
            if any(self._takes_steps(part) for part in _may_be_skipped(node)):
                raise self._refuse("a call that Python may skip")

    def _takes_steps(self, node: ast.expr) -> bool:
        return any(call.op.needs_session for call in self.names.calls(node))

    def _do(self, node: ast.expr) -> None:
        node = pasted_run(node) or node
        call = self.names.call(node)
        if isinstance(node, ast.List | ast.Tuple):
            for part in node.elts:
                self._do(part)
        elif call and call.op.touch is Touch.WRITE:
            self._step([self.names.fresh(f"{call.subject}_{call.op.name}")], self._op(call))
        elif call and call.op.touch in (Touch.SLEEP, Touch.PRINT):
            self._step([self.names.fresh(f"{call.op.name}_op")], self._py_func(node, None))
        else:
            self._settled(node, None)

    def _store(self, target: ast.expr, value: ast.expr) -> None:
        if not isinstance(target, ast.Tuple | ast.List):
            self.locals[dotted_name(target)] = value
            return
        if isinstance(value, ast.Tuple | ast.List) and len(value.elts) != len(target.elts):
            raise self._refuse(
                f"{len(value.elts)} values in {len(target.elts)} names", "Match them."
            )
        for at, part in enumerate(target.elts):
            self._store(part, _item(value, ast.Constant(at)))

    # Steps

    def _step(self, targets: list[str], code: str) -> None:
        node = expression(code)
        line = f"{', '.join(targets)} = {ast.unparse(node)}"
        # An op waits for its own inputs anyway, unless other steps are nested in it.
        inputs = [*node.args, *node.keywords] if isinstance(node, ast.Call) else [node]
        follows = self.last in names_in(node) and not any(map(self.names.uses_session, inputs))
        if self.last and not follows:
            self.lines += [f"with tf.control_dependencies([{self.last}]):", f"    {line}"]
        else:
            self.lines.append(line)
        self.last = targets[0]

    def _settled(self, node: ast.expr, target: ast.expr | None) -> ast.expr:
        """Take the steps that are in `node` now, and give what is left: a value that stays put."""
        node = pasted_run(node) or node
        call = self.names.call(node)
        if call and call.op.needs_session:
            return self._named_result(node, call, target)
        if self.names.uses_session(node) and self._dtype(node):
            return self._named(self._copy(node), [self._dtype(node)], target, "value")
        if call and call.op.name == "random":
            return self._named("tf.random.uniform([], dtype=tf.float64)", [None], target, "chance")
        if call:
            raise self._refuse(f"the result of {call.op.name}()", "Give it a line of its own.")
        return self._with_parts_settled(node, keep_random=False)

    def _with_parts_settled(self, node: ast.expr, keep_random: bool) -> ast.expr:
        def settle(part: ast.AST) -> ast.AST:
            has_steps = self.names.uses_session(part) or (
                self.names.calls(part) and not keep_random
            )
            if isinstance(part, ast.expr) and has_steps:
                return self._settled(part, None)
            return _map_children(part, settle) if has_steps else part

        _map_children(node, settle)
        return node

    def _named_result(
        self, node: ast.expr, call: OperationCall, target: ast.expr | None
    ) -> ast.expr:
        wish = f"{call.subject}_{call.op.name}"
        if call.op.touch is Touch.TAKE:
            dtypes = list(self.names.queues[call.subject].dtypes)
            return self._named(self._op(call), [*dtypes], target, wish)
        if dtype := self._dtype(node):
            return self._named(self._copy(node), [dtype], target, wish)
        self._step([self.names.fresh(wish)], self._op(call))
        return ast.Constant(None)

    def _named(
        self, code: str, dtypes: list[str | None], target: ast.expr | None, wish: str
    ) -> ast.expr:
        wanted = target.elts if isinstance(target, ast.Tuple) else [target]
        wishes = [f"{part.id}_tensor" for part in wanted if isinstance(part, ast.Name)]
        if len(wishes) != len(dtypes):
            wishes = [wish] * len(dtypes)
        targets = [self.names.fresh(each) for each in wishes]
        self._step(targets, code)
        self.tensors |= zip(targets, dtypes, strict=True)
        return expression(", ".join(targets))

    # Tensors

    def _dtype(self, node: ast.expr) -> str | None:
        """The dtype of `node`, if TensorFlow's own ops work it out just as the scenario does."""
        node = pasted_run(node) or node
        if isinstance(node, ast.BinOp) and type(node.op) in _SIGNS:
            return self._dtype_of_arithmetic(node.left, node.right)
        call = self.names.call(node)
        name = call.subject if call else dotted_name(node)
        if name in self.names.variables:
            return self.names.variables[name].dtype
        if call and call.op.touch is Touch.TAKE:
            first, *others = self.names.queues[name].dtypes
            return None if others else first
        if call:
            return {Touch.SIZE: "int32", Touch.IS_CLOSED: "bool"}.get(call.op.touch)
        return self.tensors.get(name)

    def _dtype_of_arithmetic(self, left: ast.expr, right: ast.expr) -> str | None:
        first, second = self._dtype(left), self._dtype(right)
        dtype = first or second
        if not dtype or DTYPES[dtype].kind not in "if":
            return None
        constant = self.names.constant(right if first else left)
        agree = fits(type(constant.value), dtype) if constant else first == second
        return dtype if agree else None

    def _graph(self, node: ast.expr) -> str:
        """The code for a constant, or for a value that has a `_dtype`."""
        if inner := pasted_run(node):
            return self._copy(inner)
        if call := self.names.call(node):
            return self._op(call)
        if self.names.constant(node) or not isinstance(node, ast.BinOp):
            return self.python.literal(node)
        left = self._settled(node.left, None) if self.names.uses_session(node.right) else node.left
        return f"({self._graph(left)}) {_SIGNS[type(node.op)]} ({self._graph(node.right)})"

    def _copy(self, node: ast.expr) -> str:
        """Even `tf.identity(counter)` shares the variable's memory, and changes with it."""
        code = self._graph(node)
        if isinstance(node, ast.BinOp) and getattr(node.right, "value", None) != 0:
            return code
        is_shared = names_in(node) & self.names.variables.keys()
        return f"tf.raw_ops.DeepCopy(x={code})" if is_shared else code

    def _tensor(self, node: ast.expr, dtype: str) -> str:
        found = self._dtype(node)
        if found == dtype or self.names.constant(node):
            return self._graph(node)
        if found:
            fix = "Convert it with int() or float(), or change the dtype."
            raise self._refuse(f"{found} where {dtype} is wanted", fix)
        match node:
            case ast.Call(func=ast.Name(id=parser), args=[text]) if (
                dtype in _PARSES_TO.get(parser, ()) and self._dtype(text) == "string"
            ):
                return f"tf.strings.to_number({self._graph(text)}, tf.{dtype})"
        return self._py_func(pasted_run(node) or node, dtype)

    def _py_func(self, node: ast.expr, dtype: str | None) -> str:
        holder = ast.List([node])  # as `node` may itself be a step
        self._with_parts_settled(holder if dtype else node, keep_random=True)
        node = holder.elts[0]
        inputs = sorted(names_in(node) & self.tensors.keys())
        texts = [name for name in inputs if self.tensors[name] == "string"]
        decoded = {name: expression(f"as_text({name})") for name in texts}
        body = self.python.text(_Substitution(decoded).visit(deepcopy(node)))
        if dtype == "string":
            body = f"np.char.encode({body}, 'utf-8')"  # by itself TensorFlow takes only ASCII
        elif dtype:
            body = f"np.array({body}, {dtype!r})"
        listed = ", ".join(inputs)
        return f"tf.py_func(lambda {listed}: {body}, [{listed}], {f'tf.{dtype}' if dtype else []})"

    # Calls

    def _op(self, call: OperationCall) -> str:
        arguments = []
        for parameter in call.op.parameters:
            node = call.arguments.get(parameter.name)
            if node is None:
                continue
            constant = self.names.constant(node)
            if parameter.kind == "flag":
                if not constant:
                    raise self._refuse(f"a computed `{parameter.name}`", "Write True or False.")
                arguments.append(f"{parameter.name}={bool(constant.value)}")
            elif parameter.kind == "count":
                if constant and not (type(constant.value) is int and constant.value >= 0):
                    raise self._refuse("a batch of this size", "Give a whole number from 0 up.")
                is_integer = constant or self._dtype(node) == "int32"
                arguments.append(self._graph(node) if is_integer else self._py_func(node, "int32"))
            elif parameter.kind == "scalar":
                arguments.append(self._tensor(node, self.names.variables[call.subject].dtype))
            else:
                arguments.append(self._element(node, call.subject))
        return f"{call.subject}.{call.op.name}({', '.join(arguments)})"

    def _element(self, node: ast.expr, queue: str) -> str:
        dtypes = self.names.queues[queue].dtypes
        if len(dtypes) > 1 and not isinstance(node, ast.Tuple):
            node = self._settled(node, None)
        parts = node.elts if isinstance(node, ast.Tuple) else [node]
        if len(parts) != len(dtypes):
            fix = f"Write the {len(dtypes)} component(s) out, in one tuple."
            raise self._refuse(f"this as an element of {queue}", fix)
        tensors = []
        for at, (part, dtype) in enumerate(zip(parts, dtypes, strict=True)):
            code = self._tensor(part, dtype)
            # TensorFlow works out an op's inputs side by side; a scenario goes left to right.
            if self._is_read_now(part) and any(map(self._is_read_now, parts[at + 1 :])):
                if self._is_resource(part):
                    code = f"tf.identity({code})"
                code = ast.unparse(self._named(code, [dtype], None, f"{queue}_part"))
            tensors.append(code)
        return components(tensors, self.names.is_list(parts[0]))

    def _is_read_now(self, part: ast.expr) -> bool:
        return self.names.uses_session(part) and not self.names.is_variable(part)

    def _is_resource(self, part: ast.expr) -> bool:
        call = self.names.call(part)
        variable = self.names.variables.get(call.subject if call else "")
        return bool(variable and variable.resource)


class _Substitution(ast.NodeTransformer):
    def __init__(self, values: dict[str, ast.expr]) -> None:
        self.values = values

    def visit_Name(self, node: ast.Name) -> ast.expr:
        return deepcopy(self.values.get(node.id, node))

    def visit_Subscript(self, node: ast.Subscript) -> ast.expr:
        is_local = isinstance(node.value, ast.Name)  # or else its other items may take steps
        self.generic_visit(node)
        return _item(node.value, node.slice) if is_local else node


def _item(value: ast.expr, key: ast.expr) -> ast.expr:
    at = key.value if isinstance(key, ast.Constant) else None
    if isinstance(value, ast.Tuple | ast.List) and type(at) is int and at < len(value.elts):
        return value.elts[at]
    return ast.Subscript(value, key)


def _depth(node: ast.AST) -> int:
    return 1 + max(map(_depth, ast.iter_child_nodes(node)), default=0)


def _may_be_skipped(node: ast.AST) -> list[ast.expr]:
    match node:
        case ast.IfExp(body=body, orelse=other):
            return [body, other]
        case ast.BoolOp(values=[_, *rest]) | ast.Compare(comparators=[_, *rest]):
            return rest
    return []


def _map_children(node: ast.AST, change: Callable[[ast.AST], ast.AST]) -> ast.AST:
    """Replace each child of `node`, in the order that Python works them out."""
    for field, value in ast.iter_fields(node):
        if isinstance(value, list):
            setattr(node, field, [change(item) for item in value])
        elif isinstance(value, ast.AST):
            setattr(node, field, change(value))
    return node
