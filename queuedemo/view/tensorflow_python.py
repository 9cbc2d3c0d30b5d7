"""The part of a scenario's code that needs no Session, as Python 3.7 that prints the same."""

import ast
from collections.abc import Callable
from copy import deepcopy
from typing import Any

from queuedemo.scenario.errors import ERROR_TYPES, OpError
from queuedemo.scenario.syntax import dotted_name
from queuedemo.view.tensorflow_source import expression, pasted_run, walk

_AS_IT_IS = -1  # a field of an f-string with no !s or !r


class PlainPython(ast.NodeTransformer):
    def __init__(self, is_numpy: Callable[[ast.AST], bool]) -> None:
        self.is_numpy = is_numpy  # whether a value may have come from TensorFlow

    def text(self, node: ast.AST) -> str:
        return ast.unparse(self.visit(deepcopy(node)))

    def literal(self, node: ast.expr) -> str:
        """A constant that TensorFlow can make a tensor of. 1.15 takes no `range`."""
        if isinstance(node, ast.List):
            return f"[{', '.join(map(self.literal, node.elts))}]"
        is_range = isinstance(node, ast.Call) and dotted_name(node.func) == "range"
        return f"list({self.text(node)})" if is_range else self.text(node)

    def visit_Call(self, node: ast.Call) -> ast.expr:
        name = dotted_name(node.func)
        if inner := pasted_run(node):
            return expression(self.text(inner))
        if name == "random":
            return expression("random.random()")
        if name == "log":
            return expression(f"math.log({self.text(node.args[0])})")
        if name == "sleep":
            seconds = node.args[0] if node.args else node.keywords[0].value
            form = "time.sleep(float({}))" if self.is_numpy(seconds) else "time.sleep({})"
            return expression(form.format(self.text(seconds)))
        if name in ERROR_TYPES:
            return expression(_new_error(name, [self.text(part) for part in node.args[-1:]]))
        self.generic_visit(node)
        return node

    def visit_JoinedStr(self, node: ast.JoinedStr) -> ast.expr:
        self._visit_fields(node)
        if _fits_an_old_f_string(node):
            return node
        values: list[ast.expr] = []
        template = ast.Constant(_template(node, values))
        return ast.Call(ast.Attribute(template, "format"), values, [])

    def _visit_fields(self, node: ast.JoinedStr) -> None:
        for field in node.values:
            if not isinstance(field, ast.FormattedValue):
                continue
            if isinstance(field.format_spec, ast.JoinedStr):
                self._visit_fields(field.format_spec)
            elif field.conversion == _AS_IT_IS and self.is_numpy(field.value):
                field.conversion = ord("s")  # or a float32 0.2 comes out as 0.20000000298023224
            field.value = self.visit(field.value)


def is_tensorflow_error(name: str) -> bool:
    kind: Any = ERROR_TYPES[name]
    return issubclass(kind, OpError)


def error_class(name: str) -> str:
    return f"tf.errors.{name}" if is_tensorflow_error(name) else name


def _new_error(name: str, message: list[str]) -> str:
    if not is_tensorflow_error(name):
        return f"{name}({''.join(message)})"
    text = expression(message[0] if message else "''")
    is_text = isinstance(text, ast.JoinedStr) or type(getattr(text, "value", None)) is str
    arguments = ["None", "None", ast.unparse(text) if is_text else f"str({message[0]})"]
    if ERROR_TYPES[name] is OpError:
        arguments.append("tf.errors.UNKNOWN")  # its subclasses know their own codes
    return f"{error_class(name)}({', '.join(arguments)})"


def _fits_an_old_f_string(node: ast.JoinedStr) -> bool:
    """Before Python 3.12, quotes and backslashes cannot stand just anywhere in one."""
    fields = [part.value for part in walk(node) if isinstance(part, ast.FormattedValue)]
    specs = [part.format_spec for part in walk(node) if isinstance(part, ast.FormattedValue)]
    inside = " ".join(ast.unparse(field) for field in fields)
    inside += "".join(
        str(part.value) for part in walk(*filter(None, specs)) if isinstance(part, ast.Constant)
    )
    return inside.isprintable() and not set(inside) & set("'\"\\")


def _template(node: ast.JoinedStr, values: list[ast.expr]) -> str:
    """The same text for `str.format`. What goes in its fields is added to `values`."""
    template = ""
    for part in node.values:
        if isinstance(part, ast.Constant):
            template += str(part.value).replace("{", "{{").replace("}", "}}")
        elif isinstance(part, ast.FormattedValue):
            values.append(part.value)
            template += "{" if part.conversion == _AS_IT_IS else "{!" + chr(part.conversion)
            if isinstance(part.format_spec, ast.JoinedStr):
                template += ":" + _template(part.format_spec, values)
            template += "}"
    return template


def components(parts: list[str], first_is_list: bool) -> str:
    """An enqueue's argument. TensorFlow would take a lone list for the list of components."""
    if len(parts) > 1:
        return f"({', '.join(parts)})"
    return f"({parts[0]},)" if first_is_list else parts[0]
