"""Parsing thread code. A line that does not parse is mended, so that the rest is checked too."""

import ast
import re
import warnings

from queuedemo.scenario import limits
from queuedemo.scenario.mistakes import FULL_WIDTH, TOO_BIG, Mistake, keyboard_slip, note
from queuedemo.scenario.model import Code

# Prefixes that a pasted line may keep: `tf.errors.OutOfRangeError` is `OutOfRangeError`.
_MODULES = re.compile(
    r"(tf\.(compat\.v1\.)?)(errors\.|train\.(?=start_queue_runners$))"
    r"|(math|np)\.(?=log$)|time\.(?=sleep$)|(np\.)?random\.(?=random$)"
)
_HEADER = re.compile(r"\s*(if|elif|else|for|while|try|except|finally|with|def)\b")
_MENDED_CHARACTERS = 100_000  # each mend parses the whole of the code again


def parse(code: Code) -> list[ast.stmt]:
    """The statements of code that is known to be sound."""
    with warnings.catch_warnings(action="ignore"):  # such as that for "\d"
        return ast.parse(code.text).body


def parse_mending(code: Code, mistakes: list[Mistake]) -> tuple[Code, list[ast.stmt]]:
    """The code as it was parsed, and its statements. There are none if it is past mending."""
    if code.text.count("{") > limits.FIELDS:  # Python 3.11 parses an f-string in quadratic time
        cause = f"too big: a piece of code may have at most {limits.FIELDS:,} fields in f-strings"
        note(mistakes, Mistake(cause, TOO_BIG, code.place(1)))
        return code, []
    is_guess = False
    for _ in range(1 + min(20, _MENDED_CHARACTERS // (len(code.text) + 1))):
        try:
            return code, _shallow(parse(code))
        except SyntaxError as error:
            if is_guess and (isinstance(error, IndentationError) or "unmatched" in error.msg):
                break  # the line that was left out went on below
            note(mistakes, _syntax_mistake(code, error))
            lines = code.text.split("\n")
            row = min(error.lineno or 1, len(lines)) - 1
            mended = _mended(lines[row], error)
            is_guess = is_guess or not mended
            line, lines[row] = lines[row], mended or _left_out(lines[row], error)
            if lines[row] in ("", line) or len(lines) != len(code.places):
                break
            code = code._replace(text="\n".join(lines))
        except ValueError:
            note(mistakes, Mistake("code cannot hold a NUL character", "Delete it.", code.place(1)))
            break
        except limits.LimitReached as limit:
            raise Mistake(f"too big: {limit}", TOO_BIG, code.place(1)) from None
        except (RecursionError, MemoryError):
            note(mistakes, too_deep(code))
            break
    return code, []


def _shallow(body: list[ast.stmt]) -> list[ast.stmt]:
    """Refuse what is too deep or too long before anything else has to walk through it."""
    level: list[ast.AST] = [*body]
    parts = 0
    for _ in range(limits.CODE_DEPTH):
        parts += sum(isinstance(node, ast.stmt | ast.expr) for node in level)
        limits.check_parts(parts)
        level = [child for node in level for child in ast.iter_child_nodes(node)]
        if not level:
            return body
    raise RecursionError


def too_deep(code: Code) -> Mistake:
    cause = f"code may nest at most {limits.CODE_DEPTH} deep"
    return Mistake(cause, "Split it into several statements.", code.place(1))


def _syntax_mistake(code: Code, error: SyntaxError) -> Mistake:
    line = error.lineno or 1
    if isinstance(error, IndentationError) and (tab := re.search(r"(?m)^ *\t", code.text)):
        place = code.place(code.text.count("\n", 0, tab.start()) + 1, len(tab[0]) - 1)
        return Mistake("tabs and spaces are mixed in this block", "Indent with spaces only.", place)
    start = code.place(line)
    if slip := keyboard_slip(start, first=start.column, tabs=False):
        return slip
    fix = "Write it as in Python."
    if isinstance(error, IndentationError):
        fix = "Line up the lines of a block, and indent only after a `:`."
    elif error.msg == "expected ':'":
        fix = "End the line with a colon."
    elif len(code.places) == 1:
        fix += " Code of several lines, or with a ` #` in it, starts with `|`, as in `main: |`."
    cause = re.sub(r" \(detected at line \d+\)| on line \d+", "", error.msg)  # not the file's lines
    return Mistake(cause, fix, code.place(line, max(0, (error.offset or 1) - 1)))


def _mended(line: str, error: SyntaxError) -> str:
    """What was surely meant, if that is plain."""
    if error.msg.startswith("invalid") and "character" in error.msg:
        plain = line.translate(str.maketrans(FULL_WIDTH))
        return plain if plain != line else ""
    is_header = _HEADER.match(line) and not re.search("[:#]", line)
    return f"{line}:" if error.msg == "expected ':'" and is_header else ""


def _left_out(line: str, error: SyntaxError) -> str:
    """A simple statement that sets the same names, and does nothing else."""
    if isinstance(error, IndentationError) or _HEADER.match(line) or line.rstrip().endswith(":"):
        return ""
    indent = line[: len(line) - len(line.lstrip())]
    names = re.match(r"[^\W\d]\w*(, ?[^\W\d]\w*)* *=(?!=)", line.lstrip())
    return f"{indent}{names[0] if names else ''}None"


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
