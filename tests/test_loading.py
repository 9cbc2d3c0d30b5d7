"""Reading files as people save them, and what is said about their mistakes."""

from textwrap import dedent, indent

import pytest
from support import compiled, ran

from queuedemo.scenario.library import load
from queuedemo.scenario.mistakes import BadInput
from queuedemo.scenario.overrides import Overrides, Setting

SAMPLE = """\
title: 队列：一个例子
queues:
  q: {capacity: 3, dtype: int32}
coordinator: false
main: |
  for i in range(2):
      q.enqueue(i)
  print("得到", q.dequeue_many(2))
"""
DECLARED = """\
queues:
  q: {capacity: 3}
variables:
  counter: 0.0
runners:
  qr: {queue: q, enqueue_ops: [q.enqueue(counter)]}
coordinator: true
main: |
"""


@pytest.fixture
def mistakes(tmp_path):
    def read(text):
        path = tmp_path / "scenario.yaml"
        path.write_bytes(text if isinstance(text, bytes) else dedent(text).encode())
        with pytest.raises(BadInput) as caught:
            load(str(path))
        return caught.value.mistakes

    return read


def assert_told(found, marked, words):
    """There is one mistake, it is where `marked` has a ^, and it says `words`."""
    before = marked[: marked.index("^")].split("\n")
    assert [mistake.place[1:3] for mistake in found] == [(len(before), len(before[-1]))]
    assert found[0].place.text == marked.replace("^", "").split("\n")[len(before) - 1]
    assert words in f"{found[0].cause} {found[0].fix}"


SAVED = {
    "CRLF": SAMPLE.replace("\n", "\r\n").encode(),
    "CR": SAMPLE.replace("\n", "\r").encode(),
    "BOM": SAMPLE.encode("utf-8-sig"),
    "UTF-16": SAMPLE.replace("\n", "\r\n").encode("utf-16"),
    "UTF-16 BE": ("\ufeff" + SAMPLE).encode("utf-16-be"),
    "no last newline": SAMPLE.rstrip().encode(),
    "document marks": f"---\n{SAMPLE}...\n".encode(),
    "no": SAMPLE.replace("false", "No").encode(),
    "quoted number": SAMPLE.replace("capacity: 3", "capacity: '3'").encode(),
    "tab in code": SAMPLE.replace("      q.", "  \tq.").encode(),
}


@pytest.mark.parametrize("data", SAVED.values(), ids=SAVED)
def test_a_file_means_the_same_however_it_was_saved(data, tmp_path):
    path = tmp_path / "我的 作业" / "第一 课.yml"
    path.parent.mkdir()
    path.write_bytes(data)
    program, _ = load(str(path))
    assert (program.scenario.title, program.queues[0].capacity) == ("队列：一个例子", 3)
    assert (program.scenario.coordinator, ran(program).printed) == (False, ["得到 [0 1]"])


@pytest.mark.parametrize("data", SAVED.values(), ids=SAVED)
def test_a_mistake_is_placed_the_same_however_the_file_was_saved(data, mistakes):
    for encoding in ("utf-8", "utf-16-le"):
        data = data.replace("_many".encode(encoding), "_mayn".encode(encoding))
    [mistake] = mistakes(data)
    assert mistake.place.text[mistake.place.column :] == "q.dequeue_mayn(2))"


def test_anchors_aliases_and_merge_keys():
    program = compiled("""
        queues:
          a: &small {capacity: 2, dtype: int32}
          b: *small
          c: {capacity: 9, <<: *small}
        threads:
          t: {code: &hello print("hello")}
        main: *hello
    """)
    found = [(queue.capacity, *queue.dtypes) for queue in program.queues]
    assert found == [(2, "int32"), (2, "int32"), (9, "int32")]
    assert ran(program).printed == ["hello"]


@pytest.mark.parametrize(
    ("keys", "kind", "dtypes"),
    [
        ("kind: FIFOQueue, dtype: 'float'", "fifo", ("float32",)),
        ("kind: tf.RandomShuffleQueue, dtype: tf.int16", "shuffle", ("int16",)),
        ("kind: Priority, dtype: [str, double]", "priority", ("int64", "string", "float64")),
    ],
)
def test_tensorflows_names_for_kinds_and_dtypes(keys, kind, dtypes):
    [queue] = compiled(f"queues:\n  q: {{capacity: 1e3, {keys}}}\nmain: pass").queues
    assert (queue.capacity, queue.kind, queue.dtypes) == (1000, kind, dtypes)


def test_a_variables_dtype_follows_its_number():
    scenario = compiled("variables: {a: 0, b: 0.0, c: 3000000000}\nmain: pass").scenario
    found = [(variable.dtype, variable.value) for variable in scenario.variables]
    assert found == [("int32", 0), ("float32", 0), ("int64", 3000000000)]


def test_expected_lines_are_taken_as_typed():
    program = compiled(
        "main: pass\nexpect:\n  printed:\n  - 1.0\n  - [1 2]\n  - no\n  - got: 010\n"
    )
    assert program.scenario.expect.printed == ("1.0", "[1 2]", "no", "got: 010")


def test_lines_written_as_for_tensorflow_work():
    code = """
        sess.run(q.enqueue_many(([1, 2],)))
        q.enqueue(3).run()
        threads = qr.create_threads(sess, coord=coord, start=True)
        tf.train.start_queue_runners(sess=sess, coord=coord)
        time.sleep(0.1)
        try:
            print(sess.run(q.dequeue()), q.dequeue().eval(session=sess))
            raise tf.errors.OutOfRangeError(None, None, "the end")
        except tf.errors.OutOfRangeError as e:
            print(e.message)
        coord.request_stop()
        coord.join(threads)
    """
    run = ran(DECLARED + indent(dedent(code), "  "))
    assert (run.printed, run.outcome) == (["1.0 2.0", "the end"], "clean")


@pytest.mark.parametrize(
    ("code", "words"),
    [
        ("^import time", "Delete this line"),
        ("fifo = ^tf.FIFOQueue(5, 'float')\nfifo.enqueue(1)", "under `queues:`"),
        ("counter = ^tf.Variable(1.0)", "under `variables:`"),
        ("^tf.assign_add(counter, 2)", "counter.assign_add(1)"),
        ("sess.run(^tf.local_variables_initializer())", "Delete this line"),
        ("^with tf.Session() as sess:\n    q.size()", "close_session: true"),
        ("^with coord.stop_on_exception():\n    pass", "coord.request_stop(error)"),
        ("op = q.dequeue()\nsess.run(^op)", "Write the call itself"),
        ("^q.size().eval(feed_dict=None)", "no options"),
        ("x = ^tf.int16", "dtype: int16"),
        ("^q.put(1)", "q.enqueue(x)"),
        ("print('队列', ^q.get())", "q.dequeue()"),
        ("^q.enqeue(1)", "Did you mean `enqueue`?"),
        ("^q.dequeue", "with brackets"),
        ("^q.enqueue(None)", "close()"),
        ("^q.enqueue([7, 8, 9])", "enqueue_many"),
        ("^q.enqueue('a')", "Expected float32"),
        ("^q.enqueue(1, 2)", "one tuple"),
        ("^counter += 1", "counter.assign_add(x)"),
        ("total = 0\n\nif total:\n    print(^totl)", "Did you mean `total`?"),
        ("^def work():\n    pass\nwork()", "under `threads:`"),
        ("x = ^[i for i in range(3)]\nprint(x)", "`for` loop"),
        ("xs = []\nxs = ^xs.append(1)", "a line of its own"),
        ("print(^'{}'.format(1))", "f-string"),
        ("try:\n    pass\nexcept ^queue.Empty:\n    pass", "DeadlineExceededError"),
        ("try:\n    pass\nfinally:\n    print(^y)", "never given a value"),
        ("^break", "not inside a loop"),
        ("^open('file')", "no function `open`"),
        ("x = ^().__class__", "no attributes"),
        ("for i in range(3)^：\n    print('：', i)", "Type `:`"),
        ("print^（1）", "Type `(`"),
        ("if 1:\n^\xa0\xa0pass", "plain space"),
        ("if 1:\n^\tpass\n    pass", "spaces only"),
        ("if 1^\n    pass", "colon"),
        ("x = max^(1, 2\nprint(x)", "never closed"),
        ("x = [1,\n     ^2 2\n    ]", "comma"),
        ("print(^'\\ud800')", "not a character"),
    ],
)
def test_a_mistake_in_code_is_told_once_with_its_fix(code, words, mistakes):
    marked = DECLARED + indent(code, "  ")
    assert_told(mistakes(marked.replace("^", "")), marked, words)


USES_Q = "\nmain: q.enqueue(['a'])"  # wrong for the default queue, but not to be blamed
RUNNER = "queues: {q: {capacity: 1}}\nmain: pass\nrunners:\n  qr:\n    queue: q\n    enqueue_ops: "


@pytest.mark.parametrize(
    ("marked", "words"),
    [
        ("^title: no main", "has no `main`"),
        ("^mian: pass", "Did you mean `main`?"),
        ("main: pass\n^main: pass", "the first is on line 1"),
        ("main: pass\nformat: ^2", "newer queuedemo"),
        ("main: pass\nclose_session: ^maybe", "true or false"),
        ("main: pass\nexpect: {outcome: ^hangs}", "Did you mean `hang`?"),
        ("main: pass\nchallenge: {goal: win, ^outcom: hang}", "Did you mean `outcome`?"),
        ("^queue:\n  q: {capacity: 3}" + USES_Q, "Did you mean `queues`?"),
        ("queues:\n  ^- q: {capacity: 3}" + USES_Q, "not a list"),
        ("queues:\n  q: ^3" + USES_Q, "capacity, kind"),
        ("queues:\n  q: {^capcity: 3}" + USES_Q, "Did you mean `capacity`?"),
        ("queues:\n  q: {^capacity:3}" + USES_Q, "space after the colon"),
        ("queues:\n  q:\n    capacity:^3\n    kind: fifo" + USES_Q, "needs a space"),
        ("queues:\n  q: {capacity: ^2.5}" + USES_Q, "whole number"),
        ("queues:\n  q: {capacity: 3, dtype: ^strng}" + USES_Q, "Did you mean `string`?"),
        ("queues:\n  q: {capacity: 3, kind: ^pading, shape: [null]}" + USES_Q, "`padding`"),
        ("queues:\n  q: {capacity: 3, kind: ^batch}" + USES_Q, "batching"),
        ("queues:\n  q: {capacity: 3, shape: ^[null]}" + USES_Q, "kind: padding"),
        ("queues:\n  q: {capacity: 3, min_after_dequeue: ^1}" + USES_Q, "kind: shuffle"),
        ("queues:\n  q: {capacity: 3}\nvariables: {^q: 0}" + USES_Q, "is taken"),
        ("queues:\n  q: {capacity: 3^，kind: fifo}" + USES_Q, "Type `,`"),
        ("queues^：\n  q: {capacity: 3}" + USES_Q, "Type `:`"),
        ("queues:\n^\tq: {capacity: 3}" + USES_Q, "Use spaces"),
        ("queues: {q: {capacity: 3}}\nvariables: {c: ^x}\nmain: q.enqueue(c)", "a number"),
        (
            "queues: {^a b: {capacity: 3}}\nrunners: {r: {queue: a b, enqueue_ops: pass}}\n"
            "coordinator: true\nmain: pass",
            "cannot be a name",
        ),
        (RUNNER + "[^q.enqueue((1, 2))]", "a line of its own"),
        (RUNNER + "[q.enqueue(1)] *^ 2", "threads_per_op"),
        (RUNNER + "\n    - q.enqueue(1)\n    - q.enqueue(^x)", "never given a value"),
        (RUNNER + "^qr.create_threads(coord=coord)", "coordinator: true"),
        ("main: 'print(^x)'", "never given a value"),
        ("main: &code print(^x)", "never given a value"),
        ("main: print('a^: b')", "`|`"),
        ("main:\n  ^for i in []:\n    pass", "`|`"),
        ("main:\n  print(1)^\n  print(2)", "`|`"),
        ('main: pass\ntitle: "\\ud800"^', "not a character"),
        ("^```yaml\nmain: pass\n```", "Markdown"),
        ("main: pass\n^---\nmain: pass", "one scenario"),
    ],
)
def test_a_mistake_in_the_keys_is_told_once_with_its_fix(marked, words, mistakes):
    assert_told(mistakes(marked.replace("^", "")), marked, words)


def test_every_mistake_of_a_file_is_told_at_once(mistakes):
    found = mistakes("""\
        titel: Homework
        queues:
          q: {capacity: lots}
        threads:
          t: {code: 'print(x, y)'}
        main: |
          for i in range(3)：
              q.put(i)
          if i
              total = 1 +
          print(total, q.get(), z)
    """)
    assert [mistake.place.line for mistake in found] == [1, 3, 5, 5, 7, 8, 9, 10, 11, 11]


def test_every_slip_of_the_keyboard_is_told_though_yaml_stops_at_the_first(mistakes):
    found = mistakes("queues：\n  q：\n\tcapacity: 3\nmain: pass")
    assert [mistake.place.line for mistake in found] == [1, 2, 3]


def test_a_schedules_mistake_is_told_with_the_codes(mistakes):
    assert [found.place.line for found in mistakes("main: print(x)\nschedule: mian")] == [1, 2]


@pytest.mark.parametrize(
    ("data", "words"),
    [(b"", "empty"), (SAMPLE.encode("gbk"), "not UTF-8"), (b"main: pass\x1a", "U+001A")],
)
def test_a_file_that_is_no_scenario_says_why(data, words, mistakes):
    [mistake] = mistakes(data)
    assert words in mistake.cause


def test_a_misspelt_file_name_earns_a_suggestion(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "homework.yaml").write_text("main: pass")
    with pytest.raises(BadInput) as caught:
        load("homwork.yaml")
    assert caught.value.mistakes[0].fix == "Did you mean `homework.yaml`?"


def test_an_override_that_changes_the_program_drops_its_schedule():
    text = DECLARED + "  qr.create_threads()\nschedule: main"
    same = compiled(text, Overrides(capacity=(Setting(3),))).scenario
    changed = compiled(text, Overrides(threads=(Setting(4, "qr"),))).scenario
    assert (same.changes, same.schedule.text) == ((), "main")
    assert (changed.changes, changed.schedule) == (("--threads qr=4",), None)


@pytest.mark.parametrize(
    "overrides",
    [
        Overrides(threads=(Setting(0),)),
        Overrides(threads=(Setting(2, "nobody"),)),
        Overrides(capacity=(Setting(10**12),)),
    ],
)
def test_an_impossible_override_is_refused(overrides):
    with pytest.raises(BadInput, match=r"must be from|there is no"):
        compiled(DECLARED + "  pass", overrides)
