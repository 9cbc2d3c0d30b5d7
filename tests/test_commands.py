"""`list`, `run`, `new` and `check`, as a user types them."""

import json
import shlex
import subprocess
import sys
import threading
from pathlib import Path
from textwrap import dedent

import pytest

from queuedemo import __version__
from queuedemo.scenario.library import lesson_names

RACE = """
    variables: {n: 0}
    threads:
      adder:
        count: 2
        code: n.assign(n + 1)
    main: |
      adder.start()
      adder.join()
      print(n)
"""


def saved(name, text):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text(dedent(text), encoding="utf-8")
    return name


def as_json(cli, *words):
    return json.loads(cli(*words, "--json").stdout)


def test_list_names_every_lesson_in_order(cli):
    listed = [line.split()[0] for line in cli("list").stdout.splitlines() if line.startswith("  ")]
    assert listed == lesson_names()


def test_the_module_runs_and_knows_its_version():
    command = [sys.executable, "-m", "queuedemo", "--version"]
    assert __version__ in subprocess.run(command, capture_output=True, text=True).stdout


@pytest.mark.parametrize("name", lesson_names())
def test_a_transcript_is_short_and_has_no_escape_codes(cli, name):
    text = cli("run", name).stdout
    assert "\x1b" not in text
    assert 8 < len(text.splitlines()) < 120


@pytest.mark.parametrize("name", lesson_names())
@pytest.mark.parametrize(
    "options",
    [[], ["--threads", 3, "--coordinator"], ["--capacity", 5, "--close-session", "--seed", 4]],
)
def test_the_schedule_of_any_run_replays_it(cli, name, options):
    first = as_json(cli, "run", name, *options)
    assert as_json(cli, "run", name, *options, "--schedule", first["schedule"]) == first


def test_the_hang_comes_with_the_error_and_the_cure(cli):
    text = cli("run", "runner-no-coord").stdout
    assert "HANG" in text
    assert "--close-session error Exception in QueueRunner: Session has been closed (x4)" in text
    assert "--coordinator   clean" in text


def test_a_what_if_keeps_the_order_that_caused_the_hang(cli):
    assert "--close-session hang" in cli("run", "size-then-dequeue").stdout


def test_a_seed_gives_the_same_numbers_everywhere(cli):
    assert as_json(cli, "run", "runner-coord", "--seed", 1)["printed"][:5] == [
        "1.0",
        "9.0",
        "9.0",
        "10.0",
        "20.0",
    ]


def test_an_option_that_changes_the_program_drops_the_stored_schedule_and_says_so(cli):
    assert "Steps (seed 0 --capacity 7)" in cli("run", "runner-coord", "--capacity", 7).stdout
    assert "Steps (stored schedule)" in cli("run", "runner-coord", "--capacity", 1000).stdout


def test_an_override_with_nothing_to_apply_to_says_so(cli):
    assert "no runner" in cli("run", "fifo-basic", "--threads", 2).stderr


def test_an_unknown_lesson_gets_the_nearest_name(cli):
    assert "`fifo-basic`" in cli("run", "fifo-basci", status=2).stderr


def test_a_mistake_is_shown_with_its_line_and_a_caret_under_wide_text(cli):
    saved("s.yaml", 'queues: {q: {capacity: 1}}\nmain: |\n  print("队列", q.get())\n')
    head, line, caret, fix = cli("run", "s.yaml", status=2).stderr.splitlines()
    assert head.startswith("s.yaml:3: error:")
    assert caret.index("^") == line.index("q.get") + 2  # two characters are two columns each
    assert "q.dequeue()" in fix


def test_a_schedule_that_names_a_blocked_thread_says_who_can_move(cli):
    error = cli("run", "fifo-empty", "--schedule", "main:3", status=2).stderr
    assert "step 3" in error
    assert "These can move: producer." in error


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_schedule_can_be_a_file_however_it_was_saved(cli, encoding):
    saved("race.yaml", RACE)
    Path("lost.txt").write_bytes("main:2  # both read\r\nadder-0 adder-1\r\n".encode(encoding))
    assert as_json(cli, "run", "race.yaml", "--schedule", "lost.txt")["printed"] == ["1"]


@pytest.mark.parametrize(
    ("name", "outcome"),
    [("runner-coord", "clean"), ("runner-no-coord", "hang"), ("slow-disk", "clean")],
)
def test_real_threads_are_recorded_and_leave_no_thread_behind(cli, name, outcome):
    before = threading.active_count()
    first = as_json(cli, "run", name, "--real-threads")

    assert threading.active_count() == before
    assert first["outcome"] == outcome
    assert as_json(cli, "run", name, "--schedule", first["schedule"]) == first


def test_the_replay_command_works_by_way_of_a_file_when_the_schedule_is_long(cli):
    text = cli("run", "slow-disk", "--real-threads", "--threads", 5).stdout
    command = shlex.split(text.rpartition("Replay ")[2], posix=sys.platform != "win32")

    assert Path(command[-1]).is_file()
    assert text.split("\n")[4:8] == cli(*command[1:]).stdout.split("\n")[4:8]


def test_play_says_that_it_needs_a_terminal(cli):
    assert "terminal" in cli("play", "challenge-lost-update", status=2).stderr


@pytest.mark.parametrize("source", [[], ["--from", "runner-coord"]])
def test_new_writes_a_scenario_that_passes_and_never_overwrites(cli, source):
    cli("new", "我的 file.yaml", *source)
    written = Path("我的 file.yaml").read_bytes()

    assert written.startswith(b"#")
    assert cli("check", "我的 file.yaml").stdout.startswith("ok")
    cli("new", "我的 file.yaml", "--from", "fifo-int", status=2)
    assert Path("我的 file.yaml").read_bytes() == written


def test_check_finds_the_unlucky_interleaving_and_gives_its_replay(cli):
    saved("race.yaml", RACE + '    expect: {outcome: clean, printed: ["2"]}\n')
    report = cli("check", "race.yaml", status=1).stdout

    assert "is `1`, expected `2`" in report
    assert as_json(cli, *shlex.split(report.rpartition("queuedemo ")[2]))["printed"] == ["1"]


def test_check_never_passes_a_search_that_was_cut_short(cli):
    saved("race.yaml", RACE + "    expect: {outcome: clean}\n")
    assert cli("check", "race.yaml", "--max-states", 3, status=1).stdout.startswith("unproved")


def test_check_never_passes_output_that_it_could_not_prove(cli):
    saved(
        "count.yaml",
        """
        variables: {n: 0}
        threads:
          adder: {daemon: true, code: "while True: n.assign_add(1)"}
        main: |
          adder.start()
          print(n < 1000000)
        expect: {outcome: clean, printed: ["True"]}
        """,
    )
    assert cli("check", "count.yaml", "--max-states", 500, status=1).stdout.startswith("unproved")


def test_check_proves_words_printed_beside_a_counter_with_no_end_of_values(cli):
    saved(
        "count.yaml",
        """
        variables: {n: 0}
        threads:
          adder: {daemon: true, code: "while True: n.assign_add(1)"}
        main: |
          adder.start()
          print(n)
          print("done")
        expect: {outcome: clean, printed: ["...", "done"]}
        """,
    )
    assert "in every interleaving" in cli("check", "count.yaml").stdout


def test_check_marks_a_class_and_ignores_what_students_claim(cli):
    saved("teacher.yaml", 'main: pass\nexpect: {outcome: clean, printed: ["2"]}')
    saved("class/a broken.yaml", "main: print(")
    saved(
        "class/b lucky.yml",
        RACE + "    schedule: main adder-0:2 adder-1:2\n    expect: {outcome: nonsense}\n",
    )
    saved("class/c right.yaml", RACE.replace("n.assign(n + 1)", "n.assign_add(1)"))
    report = cli("check", "class", "--against", "teacher.yaml", status=2).stdout

    statuses = [line.split()[0] for line in report.splitlines() if "class" in line[:15]]
    assert [word for word in statuses if word.isalpha()] == ["invalid", "mismatch", "ok"]


def test_lesson_names_complete_in_the_shell(monkeypatch):
    monkeypatch.setenv("_QUEUEDEMO_COMPLETE", "bash_complete")
    monkeypatch.setenv("COMP_WORDS", "queuedemo run fifo-b")
    monkeypatch.setenv("COMP_CWORD", "2")
    done = subprocess.run([sys.executable, "-m", "queuedemo"], capture_output=True, text=True)
    assert done.stdout.split() == ["plain,fifo-basic"]


def test_a_closed_pipe_is_silent():
    command = [sys.executable, "-m", "queuedemo", "run", "async-coord"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert process.stderr.read() == b""
