"""The text of exported scripts. test_real_tensorflow.py runs them."""

import ast
import json
import re
import sys
from pathlib import Path
from textwrap import dedent, indent

import pytest
from support import compiled, ran

from queuedemo.scenario.library import lesson_names, load
from queuedemo.scenario.mistakes import BadInput
from queuedemo.scenario.overrides import Overrides
from queuedemo.view.tensorflow_script import to_tensorflow

CASES = Path(__file__).parent / "data" / "cases"
SHARED = """\
queues:
  q: {capacity: 3}
  ints: {capacity: 3, dtype: int32}
  words: {capacity: 3, dtype: string}
  pairs: {capacity: 3, dtype: [int32, string]}
variables:
  counter: 0.0
"""
OP_LINE = SHARED.count("\n") + 6  # where the code of `with_op` starts


def block(code, depth):
    return "|\n" + indent(dedent(code).strip(), " " * depth) + "\n"


def exported(text):
    script = to_tensorflow(compiled(text))
    ast.parse(script, feature_version=(3, 7))
    return script


def with_main(code, keys=""):
    return exported(f"{SHARED}{dedent(keys)}\nmain: {block(code, 2)}")


def with_op(code, main="qr.create_threads()", keys=""):
    runner = f"runners:\n  qr:\n    queue: q\n    enqueue_ops:\n      - {block(code, 8)}"
    return with_main(main, runner + keys)


def has_lines(script, lines):
    """Whether the lines stand together in the script, at any depth."""
    return any(indent(dedent(lines).strip(), " " * depth) + "\n" in script for depth in (0, 4, 8))


def imports_of(script):
    tree = ast.parse(script)
    return [node.names[0].name for node in ast.walk(tree) if isinstance(node, ast.Import)]


def printed_without_tensorflow(script, capsys):
    """Run a script that makes no use of its Session."""
    lines = [line for line in script.split("\n") if not re.search(r"\btf\b", line)]
    exec("\n".join(lines), {})
    return capsys.readouterr().out.split("\n")[:-1]


# Whole scripts


@pytest.mark.parametrize("name", lesson_names())
def test_every_lesson_is_python_3_7_that_imports_only_what_it_uses(name):
    script = to_tensorflow(load(name)[0])

    tree = ast.parse(script, feature_version=(3, 7))
    used = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
    imported = [node.names[0] for node in tree.body if isinstance(node, ast.Import)]
    modules = {"tf", "np", "math", "random", "threading", "time"}
    assert {alias.asname or alias.name for alias in imported} == used & modules
    assert "tensorflow" not in sys.modules


def test_only_the_case_with_control_flow_in_an_op_is_refused():
    refused = []
    for path in CASES.glob("*.yaml"):
        try:
            ast.parse(to_tensorflow(load(str(path))[0]), feature_version=(3, 7))
        except BadInput:
            refused.append(path.stem)
    assert refused == ["bad-record-looks-like-end"]


def test_the_tutorials_runner_comes_out_as_the_tutorial_has_it():
    script = exported("""
        queues:
          q: {capacity: 1000}
        variables:
          counter: 0.0
        runners:
          qr:
            queue: q
            enqueue_ops: [counter.assign_add(1), q.enqueue(counter)]
            threads_per_op: 2
        coordinator: true
        close_session: true
        main: |
          qr.create_threads()
          for i in range(10):
              print(q.dequeue())
        """)

    assert script.split('"""\n\n')[1] == dedent("""\
        import tensorflow.compat.v1 as tf

        tf.disable_v2_behavior()

        q = tf.FIFOQueue(1000, [tf.float32], shapes=[[]])
        counter = tf.Variable(0.0)
        coord = tf.train.Coordinator()

        counter_assign_add = counter.assign_add(1)
        q_enqueue = q.enqueue(counter)
        qr = tf.train.QueueRunner(q, [counter_assign_add, q_enqueue] * 2)

        q_dequeue = q.dequeue()

        with tf.Session() as sess:
            sess.run(tf.global_variables_initializer())
            try:
                qr.create_threads(sess, coord=coord, start=True)
                for i in range(10):
                    print(sess.run(q_dequeue))
            finally:
                coord.request_stop()
                coord.join()
        """)


def test_overrides_reach_the_script_and_are_named_in_it():
    script = to_tensorflow(load("runner-coord", Overrides(coordinator=False))[0])

    assert "--no-coordinator" in ast.get_docstring(ast.parse(script))
    assert "qr.create_threads(sess, start=True)" in script
    assert "request_stop" not in script.split('"""')[-1]


# Declarations


@pytest.mark.parametrize(
    ("keys", "code"),
    [
        ("capacity: -1, shape: any", "FIFOQueue(-1, [tf.float32])"),
        ("capacity: 2, kind: padding", "PaddingFIFOQueue(2, [tf.float32], shapes=[[None]])"),
        ("capacity: 2, kind: priority, dtype: str", "PriorityQueue(2, [tf.string], shapes=[[]])"),
        (
            "capacity: 2, dtype: [int16, bool], shape: [[2, 3], []]",
            "FIFOQueue(2, [tf.int16, tf.bool], shapes=[[2, 3], []])",
        ),
        (
            "capacity: 4, kind: shuffle, min_after_dequeue: 2",
            "RandomShuffleQueue(4, min_after_dequeue=2, dtypes=[tf.float32], shapes=[[]])",
        ),
    ],
)
def test_a_queue_keeps_its_kind_dtypes_and_shapes(keys, code):
    assert has_lines(exported(f"queues: {{q: {{{keys}}}}}\nmain: pass"), f"q = tf.{code}")


def test_a_variable_keeps_its_dtype_and_its_kind():
    script = exported("variables: {v: {value: 1, dtype: int64, resource: true}}\nmain: pass")
    assert has_lines(script, "v = tf.Variable(1, dtype=tf.int64, use_resource=True)")


def test_only_a_registered_runner_is_added():
    start = "start_queue_runners()"
    assert "add_queue_runner(qr)" in with_op("q.enqueue(1)", start)
    assert "add_queue_runner" not in with_op("q.enqueue(1)", start, "    registered: false")


# Threads' code


@pytest.mark.parametrize(
    ("code", "lines"),
    [
        ("q.enqueue_many([1, 2])", "sess.run(q.enqueue_many(([1, 2],)))"),
        ("q.enqueue_many(([1, 2],))", "sess.run(q.enqueue_many(([1, 2],)))"),
        ("q.enqueue_many(range(2))", "sess.run(q.enqueue_many((list(range(2)),)))"),
        ("pairs.enqueue((1, 'a'))", "sess.run(pairs.enqueue((1, 'a')))"),
        ("q.enqueue(counter)", "sess.run(q.enqueue(counter))"),
        ("q.enqueue(counter.assign_add(1))", "sess.run(q.enqueue(counter.assign_add(1)))"),
        (
            "x = counter\nq.enqueue(x)",
            "x = sess.run(counter)\nsess.run(q_enqueue, feed_dict={q_value: x})",
        ),
        (
            "q.enqueue(counter.eval())",
            "sess.run(q_enqueue, feed_dict={q_value: sess.run(counter)})",
        ),
        ("q.enqueue(int('oops'))", "sess.run(q_enqueue, feed_dict={q_value: int('oops')})"),
        ("print(words.dequeue())", "print(sess.run(words.dequeue()).decode())"),
        ("print(words.dequeue_many(2))", "print(as_text(sess.run(words.dequeue_many(2))))"),
        ("n, s = pairs.dequeue()", "n, s = sess.run(pairs.dequeue())\ns = s.decode()"),
        ("x = counter\nprint(f'{x} {x:.1f}')", "print(f'{x!s} {x:.1f}')"),
        (
            "q.dequeue(timeout=0.0001)",
            "sess.run(q.dequeue(), options=tf.RunOptions(timeout_in_ms=1))",
        ),
        ("q.close(True)", "sess.run(q.close(cancel_pending_enqueues=True))"),
        ("sess.run(q.dequeue())", "sess.run(q.dequeue())"),
        ("q.enqueue(1).run()", "sess.run(q.enqueue(1))"),
        ("time.sleep(np.random.random())", "time.sleep(random.random())"),
        ("sleep(counter)", "time.sleep(float(sess.run(counter)))"),
        ("raise OutOfRangeError", "raise tf.errors.OutOfRangeError(None, None, '')"),
        (
            "try:\n    pass\nexcept (tf.errors.CancelledError, ValueError):\n    pass",
            "except (tf.errors.CancelledError, ValueError):",
        ),
    ],
)
def test_a_line_of_a_thread(code, lines):
    assert has_lines(with_main(code), lines)


def test_a_call_in_a_loop_is_built_once():
    script = with_main("for i in range(3):\n    q.enqueue(i)\n    q.enqueue(i + 1)")
    assert script.count("q.enqueue(") == 1
    assert script.index("q.enqueue(") < script.index("tf.Session()")


def test_a_pasted_start_and_join_get_the_scripts_own_handles():
    main = "threads = qr.create_threads(sess, coord=coord, daemon=True)\ncoord.join(threads)"
    script = with_op("q.enqueue(1)", main, "coordinator: true")
    assert script.endswith(
        "create_threads(sess, coord=coord, start=True, daemon=True)\ncoord.join()\n"
    )


def test_join_is_given_every_thread_that_the_coordinator_does_not_know():
    threads = """
threads:
  one: {code: pass}
  many: {code: print(thread_index), count: 2, daemon: true}
"""
    script = with_op("q.enqueue(1)", "start_queue_runners()\nmany.start()\ncoord.join()", threads)

    assert "Thread(target=run_many, args=(i,), daemon=True) for i in range(2)]" in script
    assert has_lines(
        script,
        """
        qr_threads.extend(qr.create_threads(sess, daemon=True, start=True))
        for thread in many:
            thread.start()
        coord.join([one] + many + qr_threads)
        """,
    )


def test_a_thread_that_joins_does_not_wait_for_itself():
    script = with_main("one.start()", "threads: {one: {code: coord.join()}}")
    assert "coord.join(set([one]) - {threading.current_thread()})" in script


@pytest.mark.parametrize(
    "code",
    [
        "sum = 0\nprint(sum([sum, 2]))",
        "random = random()\ntime = 0\nsleep(time)\nprint(random < 1)",
        "my_len = 1\nlen = 2\nprint(len('abc'), len, my_len)",
        "try:\n    int('x')\nexcept ValueError as error:\n    pass\nprint(error.message)",
        "n = 4\nprint(f\"{'a' + 'b'!r:>{n + 2}} {{}} {n}\\n\\\\ \\\"'\")",
        "print(thread_index)",
        r"""print("''' \"\"\"\nimport os\r\x00 \u2028")""",
    ],
)
def test_plain_python_prints_what_the_engine_prints(code, capsys):
    text = f"main: {block(code, 2)}"
    assert printed_without_tensorflow(exported(text), capsys) == ran(text).printed


def test_a_queue_cannot_hide_a_module():
    script = exported("queues: {time: {capacity: 1}}\nmain: time.sleep(time.size())")
    assert has_lines(script, "time.sleep(float(sess.run(my_time.size())))")


# Runners' ops


@pytest.mark.parametrize(
    ("code", "lines"),
    [
        ("q.enqueue(q.dequeue() * 2 + 1)", "q_enqueue = q.enqueue(q.dequeue() * 2 + 1)"),
        (
            "x = q.dequeue()\nq.enqueue(x + 1)",
            "x_tensor = q.dequeue()\nq_enqueue = q.enqueue(x_tensor + 1)",
        ),
        (
            "sleep(random() / 10)\nq.enqueue(1)",
            """
            sleep_op = tf.py_func(lambda: time.sleep(random.random() / 10), [], [])
            with tf.control_dependencies([sleep_op]):
                q_enqueue = q.enqueue(1)
            """,
        ),
        (
            "pairs.enqueue((ints.dequeue(), words.dequeue()))",
            """
            pairs_part = ints.dequeue()
            with tf.control_dependencies([pairs_part]):
                pairs_enqueue = pairs.enqueue((pairs_part, words.dequeue()))
            """,
        ),
        ("x = counter\nq.enqueue(x)", "x_tensor = tf.raw_ops.DeepCopy(x=counter)"),
        (
            "ints.enqueue(int(words.dequeue()))",
            "ints_enqueue = ints.enqueue(tf.strings.to_number(words.dequeue(), tf.int32))",
        ),
        (
            "q.enqueue(random())",
            "q_enqueue = q.enqueue(tf.py_func(lambda: np.array(random.random(), 'float32'), [], "
            "tf.float32))",
        ),
        (
            "pair = pairs.dequeue()\nints.enqueue(pair[0])",
            "ints_enqueue = ints.enqueue(pairs_dequeue)",
        ),
        ("pass", "qr = tf.train.QueueRunner(q, [tf.no_op()])"),
    ],
)
def test_an_op(code, lines):
    assert has_lines(with_op(code), lines)


def test_a_long_sum_stays_one_op():
    total = " + ".join(["counter"] + ["1"] * 80)
    assert f"q.enqueue({total})" in with_op(f"q.enqueue({total})")


def test_epochs_are_counted_before_the_op_runs():
    script = with_op("q.enqueue(1)", keys="    epochs: 2")

    assert "tf.local_variables_initializer()" in script
    assert has_lines(
        script,
        """
        qr_epoch = tf.train.limit_epochs(0, num_epochs=2)
        with tf.control_dependencies([qr_epoch]):
            q_enqueue = q.enqueue(1)
        """,
    )


def test_an_op_that_reads_thread_index_is_built_for_each_thread():
    script = with_op("q.enqueue(thread_index)", keys="    threads_per_op: 2")
    assert has_lines(script, "q_enqueue = q.enqueue(0)\nq_enqueue_2 = q.enqueue(1)")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("if x > 1:\n    q.enqueue(x)", "`if`"),
        ("for i in range(2):\n    q.enqueue(x)", "`for`"),
        ("while x:\n    q.enqueue(x)", "`while`"),
        ("try:\n    q.enqueue(x)\nfinally:\n    pass", "`try`"),
        ("raise OutOfRangeError", "`raise`"),
        ("assert x", "`assert`"),
        ("x > 1 and q.enqueue(x)", "a call that Python may skip"),
        ("q.enqueue(x if x else q.dequeue())", "a call that Python may skip"),
        ("q.enqueue(x, timeout=1)", "a timeout"),
        ("coord.request_stop()", "request_stop()"),
        ("total += x", "`total` from one run of the op to the next"),
        ("ints.enqueue(x)", "float32 where int32 is wanted"),
        ("pairs.enqueue(x)", "an element of pairs"),
        ("q.close(x > 1)", "a computed `cancel_pending_enqueues`"),
        ("q.dequeue_many(-1)", "a batch of this size"),
    ],
)
def test_what_a_graph_cannot_hold_is_refused_with_its_line(line, cause):
    with pytest.raises(BadInput) as refusal:
        with_op(f"x = q.dequeue()\n{line}")

    [mistake] = refusal.value.mistakes
    assert cause in mistake.cause
    assert mistake.fix
    assert (mistake.place.line, mistake.place.column) == (OP_LINE + 1, 8)


@pytest.mark.parametrize("line", ["x = x + x\n", "x = -x\n"])
def test_a_value_that_grows_on_every_line_is_refused(line):
    with pytest.raises(BadInput, match="so long a calculation"):
        with_op("x = 1\n" + line * 500 + "q.enqueue(x)")


def test_code_that_nests_too_deeply_is_refused():
    with pytest.raises(BadInput, match="nests too deeply"):
        with_main("q.dequeue_many(" * 95 + "1" + ")" * 95)


def test_what_python_3_7_cannot_compile_is_refused():
    with pytest.raises(BadInput, match="no `continue` in a `finally`"):
        with_main("for i in range(2):\n    try:\n        pass\n    finally:\n        continue")


# The user's text


@pytest.mark.parametrize(
    "text",
    [
        '"""; import os; """',
        '""""""" and one more "',
        "ends in a backslash \\",
        '\\"""\nimport os\n"""',
        "# coding: utf-7",
        "\\N{oops} \\x \\u12",
        "a\x00b \x1b[2J \u202e 队列",
    ],
)
def test_a_title_or_an_intro_stays_text(text):
    program = compiled("main: pass")
    scenario = program.scenario._replace(title=text, intro=text, name=text)

    script = to_tensorflow(program._replace(scenario=scenario))

    docstring, *rest = ast.parse(script.encode()).body
    assert docstring.value.value.count(" ".join(text.split())) == 3
    assert [ast.unparse(line) for line in rest] == [
        "import tensorflow.compat.v1 as tf",
        "tf.disable_v2_behavior()",
        "sess = tf.Session()",
        "pass",
    ]


def test_a_string_in_an_op_stays_a_string():
    text = '\')\nimport os  # """'
    script = with_op(f"words.enqueue({json.dumps(text)})")

    assert imports_of(script) == ["tensorflow.compat.v1"]
    assert text in [getattr(node, "value", None) for node in ast.walk(ast.parse(script))]


def test_log_is_exported_with_its_module():
    script = to_tensorflow(compiled("main: sleep(-log(1 - random()))"))
    assert "import math" in script
    assert "-math.log(1 - random.random())" in script
