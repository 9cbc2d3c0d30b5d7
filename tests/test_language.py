"""Thread code means what it means in Python: each test runs it on both, and compares."""

import json
import re
from random import Random
from textwrap import dedent, indent

import pytest
from support import compiled, ran

from queuedemo.scenario.mistakes import BadInput


def scenario(code):
    return json.dumps({"main": dedent(code)}, ensure_ascii=False)


def on_engine(code):
    run = ran(scenario(code))
    assert run.outcome in ("clean", "error"), run.stopped
    return run.printed, [error.name for _, error in run.state.deaths]


def on_python(code):
    printed = []

    def keep(*values, sep=" "):
        printed.extend(sep.join(map(str, values)).split("\n"))

    try:
        exec(dedent(code), {"print": keep})
    except Exception as error:
        return printed, [type(error).__name__]
    return printed, []


EXPRESSIONS = [
    *("a + b * 2 - 1", "a / b", "a // b", "-a // b", "-a % b", "a ** b", "b ** -1", "+a", "a / 0"),
    *("0.1 + 0.2", "1e300 * 1e300", "2.0 ** 5000", "2 ** 100", "True + True", "a % 0", "-s"),
    *("a < b", "b < a <= 7", "a < b < 1 / 0", "a == 7.0", "s < 'b'", "s < a", "a != None"),
    *("a and s", "0 or xs", "[] or ()", "not xs", "0 and 1 / 0", "a if xs else 1 / 0"),
    *("a is None", "(a > b) is True", "None is not None", "1 in xs", "'b' in s", "1 in s"),
    *("a not in range(7)", "2.0 in range(3)", "[1] in [[1], 2]", "a in a", "(1, 2) in [pair]"),
    *("xs + xs", "xs * 2", "2 * s", "xs * -1", "pair + pair", "xs + pair", "s + a", "xs - xs"),
    *("xs == [3, 1, 2]", "xs != xs", "xs < [3, 2]", "xs >= xs[:2]", "xs == (3, 1, 2)", "xs < pair"),
    *("[xs, pair] <= [xs, (1, 'x')]", "[[1], [2]] > [[1], [1, 5]]", "xs * 1.5", "() == ()"),
    *("xs[0]", "xs[-1]", "xs[3]", "xs[-4]", "xs[1:]", "xs[::-1]", "xs[::0]", "xs[1.0]", "xs[True]"),
    *("s[1]", "s[5:]", "pair[:1]", "a[0]", "xs[0, 1]", "range(9)[2:7:2]", "xs['a']", "xs[s:]"),
    *("len(xs)", "len(s)", "len(a)", "len(range(2, 9, 3))", "len(range(5, 0))", "range(1.5)"),
    *("int('12')", "int('oops')", "int(-2.7)", "int(xs)", "float('1e3')", "float(s)", "int(None)"),
    *("int(float('nan'))", "int(float('inf'))", "str(xs)", "str([s, None, 1.0, (a,)])", "abs(-a)"),
    *("sorted(xs)", "sorted(s)", "sorted([pair, (0, 5)])", "sorted([a, s])", "sorted([2, 1.5])"),
    *("sum(xs)", "sum([])", "sum([0.5, 1])", "sum([s])", "sum(range(101))", "sum(a)"),
    *("max(xs)", "min(a, b)", "max([])", "max(1, 1.0)", "min(1.0, 1)", "max(s)", "min(a)"),
    *("round(2.5)", "round(2.567, 2)", "round(1234, -2)", "list(s)", "list()", "list(range(3))"),
    *("list(zip(xs, s))", "list(enumerate(s))", "list(zip(range(10 ** 12), xs))"),
    *("f'{a} and {s}'", "f'{a / b:.2f}'", "f'{s!r:>7}|{xs!s:<12}|'", "f'{a:{b}d}'", "f'{a=}'"),
    *("f'{{{a}}}'", "f'{s:d}'", "f'{xs:5}'", "f'{1000000:,}'", "f'{None}'", "f''", "f'队列{a}'"),
    *("'%d of %s' % (a, xs)", "'%5.1f%%' % a", "'%d' % s", "'%s %s' % a", "'%r' % s", "'a\\nb'"),
    *("ValueError('no')", "[ValueError('no'), ValueError()]", "ValueError('no', a)"),
    *("(print(1), print(2))", "(1 / 0, print(2))", "[print(1), 1 / 0]", "(xs[9], 0 or 1 / 0)"),
    *("(int(s), 1 if 1 / 0 else 2)", "(xs[9], 0 < 1 / 0 < 2)", "f'{xs[9]}{print(1)}'"),
]


@pytest.mark.parametrize("expression", EXPRESSIONS)
def test_an_expression_has_pythons_value_or_error(expression):
    code = f"a, b, s, xs, pair = 7, 2, 'abc', [3, 1, 2], (1, 2)\nprint({expression})"
    assert on_engine(code) == on_python(code)


PROGRAMS = {
    "swap": "a, b = 1, 2\na, b = b, a + b\nprint(a, b, sep='-')",
    "nested unpacking": "(a, b), [c, d] = 'xy', range(2)\nprint(a, b, c, d)",
    "several targets": "p = (1, 2)\np, q = both = p\nprint(p, q, both)",
    "unpacking in a loop": "for i, (a, b) in enumerate([(1, 2), (3,)]):\n    print(i, a, b)",
    "plus equals takes any sequence": "xs = [1]\nxs += (2,)\nxs += range(2)\nxs += 'a'\nprint(xs)",
    "plus equals on a tuple": "xs = (1,)\nxs += (2,)\nprint(xs)\nxs += [3]",
    "a name is read before a later step": "if False:\n    x = 1\nprint(x, print('late'))",
    "plus equals reads its name first": "if False:\n    x = 1\nx += print('late')",
    "append to a number": "x = 1\nx.append(2)",
    "a copy grows alone": "a = [1]\nb = list(a)\na.append(2)\nb.append(3)\nprint(a, b, a + [4], a)",
    "rows": """
        rows = []
        for i in range(3):
            row = []
            for j in range(i):
                row.append(j)
            rows.append(row)
        print(rows)
    """,
    "loop else": """
        for n in (2, 9):
            for i in range(4):
                if i == n:
                    break
            else:
                print("none", n)
                continue
            print("found", i)
        while n:
            n -= 3
        else:
            print(n)
    """,
    "every way out runs the finally": """
        for i in range(4):
            try:
                try:
                    if i == 0:
                        continue
                    if i == 3:
                        break
                    print(1 / (i - 1))
                except ZeroDivisionError as error:
                    print(error)
                else:
                    print("else")
                finally:
                    print("inner", i)
            finally:
                print("outer", i)
    """,
    "break in a finally drops the error": """
        while True:
            try:
                raise ValueError("lost")
            finally:
                break
        print("on")
    """,
    "a bare raise raises the outer error": """
        try:
            raise ValueError("outer")
        except Exception:
            try:
                [][0]
            except (TypeError, LookupError) as inner:
                print(inner)
            raise
    """,
    "an error in else is not caught": """
        try:
            pass
        except ValueError:
            print("wrong")
        else:
            raise ValueError
    """,
    "messages": """
        for case in range(6):
            try:
                if case == 0:
                    int("oops")
                elif case == 1:
                    a, b = [1]
                elif case == 2:
                    a, b = case
                elif case == 3:
                    assert case < 0, f"case {case}"
                elif case == 4:
                    [1][str(case)]
                else:
                    raise case
            except Exception as error:
                print(error)
    """,
    "an assert's message is lazy": "assert True, print('no')\nassert [], print('yes')",
}


@pytest.mark.parametrize("code", PROGRAMS.values(), ids=PROGRAMS)
def test_a_program_does_what_python_does(code):
    assert on_engine(code) == on_python(code)


class Writer:
    """Writes random programs that end, and in which no list has two names."""

    def __init__(self, seed):
        self.pick = Random(seed).choice

    def expression(self, depth=2):
        if depth == 0:
            return self.pick(["a", "b", "c", "0", "1", "2", "-3", "2.5", "len(xs)", "True"])
        form = self.pick(
            [
                *("{} + {}", "{} - {}", "{} * 2", "{} // {}", "{} % {}", "-{}", "{}", "int({})"),
                *("{} < {}", "{} <= {} != {}", "{} and {}", "{} or {} or {}", "not {}", "{} in xs"),
                *("{} if {} else {}", "xs[{}]", "print({}) or {}", "max({}, {})", "[{}, {}][1]"),
                *("len(xs[{}:{}])", "({}, {}) < ({}, 1)", "sum(sorted([{}, {}]))"),
            ]
        )
        return f"({form.format(*(self.expression(depth - 1) for _ in range(3)))})"

    def block(self, depth, in_loop=False, in_except=False):
        count = self.pick([1, 2, 3])
        lines = (self.statement(depth, in_loop, in_except) for _ in range(count))
        return indent("\n".join(lines), "    ")

    def statement(self, depth, in_loop, in_except):
        forms = ["print(E)", "print(f'{E} {E!r:>4}', xs)", "a = E", "b += E", "a, c = E, E"]
        forms += ["xs.append(+E)", "assert E", "if E: raise ValueError(E)", "c = b = E"]
        forms += ["if E: break", "if E: continue", "break"] * in_loop + ["raise"] * in_except
        if depth:
            handlers = "except ZeroDivisionError:\nH\nexcept (ValueError, LookupError):\nH"
            forms += ["if E:\nB\nelif E:\nB\nelse:\nB", "for c in range(3):\nL\nelse:\nB"]
            forms += ["while fuel > 0:\n    fuel -= 1\nL", "try:\nB\nfinally:\nF"]
            forms += [f"try:\nB\n{handlers}\nelse:\nB\nfinally:\nF", "try:\nB\nexcept:\nH"] * 2
        parts = {
            "B": lambda: self.block(depth - 1, in_loop, in_except),
            "F": lambda: self.block(depth - 1, in_loop),
            "H": lambda: self.block(depth - 1, in_loop, in_except=True),
            "L": lambda: self.block(depth - 1, True, in_except),
            "E": self.expression,
        }
        return re.sub(r"\b[BFHLE]\b", lambda found: parts[found[0]](), self.pick(forms))

    def program(self):
        start = "a, b, c, fuel = 1, 2, 0, 9\nxs = [1, 0]\n"
        loop = f"for lap in range(3):\n  try:\n{self.block(2, True)}\n  except Exception:\n   a = 2"
        return f"{start}{loop}\n{dedent(self.block(2))}\nprint(a, b, c, xs)"


@pytest.mark.parametrize("seed", range(100))
def test_a_generated_program_does_what_python_does(seed):
    code = Writer(seed).program()
    assert on_engine(code) == on_python(code), code


@pytest.mark.parametrize(
    "code",
    [
        "a = []\nb = a\na.append(1)",
        "a = b = []\nb += [1]",
        "a = []\nrows = [a]\na.append(1)",
        "rows = [[]]\nrow = rows[0]\nrow.append(1)",
        "for row in [[1]]:\n    row.append(2)",
        "xs = [1]\nfor x in xs:\n    xs.append(x)",
        "row, rows = [], []\nfor i in range(2):\n    row.append(i)\n    rows.append(row)",
    ],
)
def test_a_list_that_grows_under_two_names_is_refused(code):
    with pytest.raises(BadInput, match="lists are not shared"):
        compiled(scenario(code))


@pytest.mark.parametrize(
    ("expression", "printed"),
    [
        ("batch", "[0.1 0.2 4. ]"),
        ("batch[0], f'{batch[1]}', [batch[2]]", "0.1 0.2 [4.0]"),
        ("batch * 2 + [1, 1, 1] > 2, len(batch), batch[1:]", "[False False  True] 3 [0.2 4. ]"),
        ("sum(batch), max(batch), sorted(-batch)", "4.3 4.0 [-4.0, -0.2, -0.1]"),
        ("batch[0] == 0.1, 4 in batch, [batch[0]] == [0.1], int(batch[2:])", "True True True 4"),
        ("batch[2] / 0, f'{batch[0]:.3f}', '%s' % batch[0]", "inf 0.100 0.1"),
        ("words.dequeue_many(2)[1], words.dequeue() + '!'", "b c!"),
    ],
)
def test_tensors_compute_and_print_as_numpy_did_in_the_tutorials(expression, printed):
    run = ran(f"""
        queues:
          q: {{capacity: 3}}
          words: {{capacity: 3, dtype: string}}
        main: |
          q.enqueue_many([0.1, 0.2, 4])
          words.enqueue_many(["a", "b", "c"])
          batch = q.dequeue_many(3)
          print({expression})
    """)
    assert run.printed == [printed]
