"""The real command, in a pseudo-terminal."""

import json
import os
import re
import shlex
import signal
import sys
import time
from pathlib import Path

import psutil
import pytest

termios = pytest.importorskip("termios", reason="pseudo-terminals need a POSIX system")
pexpect = pytest.importorskip("pexpect")
pyte = pytest.importorskip("pyte")

PAGE_DOWN, PAGE_UP, END = "\x1b[6~", "\x1b[5~", "\x1b[F"
ENTER_SCREEN, LEAVE_SCREEN, SHOW_CURSOR = "\x1b[?1049h", "\x1b[?1049l", "\x1b[?25h"
PATIENCE = 30


class Terminal:
    """A shell with job control, in which the command is typed."""

    def __init__(self):
        usual = {
            key: value
            for key, value in os.environ.items()
            if key not in ("NO_COLOR", "COLUMNS", "LINES")
        }
        environment = usual | {"TERM": "xterm-256color", "PYTHONUTF8": "1", "PS1": "$ "}
        shell = ["--norc", "--noediting"]  # so that the shell leaves the terminal's modes alone
        self.child = pexpect.spawn(
            "bash",
            shell,
            env=environment,
            dimensions=(24, 80),
            encoding="utf-8",
            codec_errors="replace",
        )
        self.child.delaybeforesend = None
        self.screen = pyte.Screen(80, 24)
        self.stream = pyte.Stream(self.screen)
        self.raw = ""

    def start(self, words, before="", module="-m queuedemo"):
        self.child.sendline(
            f"{before} {shlex.quote(sys.executable)} {module} {words}; echo status=$?"
        )
        return self

    def press(self, keys):
        self.child.send(keys)
        return self

    def wait_for(self, pattern):
        deadline = time.monotonic() + PATIENCE
        while not (found := re.search(pattern, self.text)):
            assert time.monotonic() < deadline, self.text
            try:
                data = self.child.read_nonblocking(65536, 0.1)
            except pexpect.TIMEOUT:
                continue
            self.raw += data
            self.stream.feed(data.replace(LEAVE_SCREEN, "\x1b[2J\x1b[H"))  # pyte has one screen
        return found

    @property
    def text(self):
        return "\n".join(self.screen.display)

    @property
    def process(self):
        return psutil.Process(self.child.pid).children(recursive=True)[-1]

    def assert_restored(self):
        modes = termios.tcgetattr(self.child.child_fd)[3]
        assert modes & termios.ECHO
        assert modes & termios.ICANON
        assert self.raw.rindex(LEAVE_SCREEN) > self.raw.rindex(ENTER_SCREEN)
        assert self.raw.rindex(SHOW_CURSOR) > self.raw.rindex(ENTER_SCREEN)


@pytest.fixture
def terminal():
    terminal = Terminal()
    yield terminal
    terminal.child.close(force=True)


def test_a_lesson_plays_by_itself_and_leaves_its_picture_and_ending(terminal):
    terminal.start("run runner-no-coord --speed 50").wait_for("status=0")
    left_behind = terminal.raw.rpartition(LEAVE_SCREEN)[2]

    assert "1000/1000" in left_behind
    assert "HANG" in left_behind
    terminal.assert_restored()


def test_a_clicker_steps_and_help_opens(terminal):
    terminal.start("run fifo-basic --step").wait_for("step 0/11 +paused")
    terminal.press(PAGE_DOWN * 3).wait_for("main enqueues 4.0")
    terminal.press(PAGE_UP).wait_for("main takes 0.1")
    terminal.press("?").wait_for("any key goes back")
    terminal.press("x" + END).wait_for("CLEAN")
    terminal.press("q").wait_for("status=0")
    terminal.assert_restored()


def test_the_command_printed_on_leaving_replays_a_branched_run(terminal, cli):
    terminal.start("run lost-update --step").wait_for("paused")
    terminal.press("022q").wait_for("status=0")
    command = shlex.split(re.search("queuedemo (run .*)", terminal.text)[1])

    assert json.loads(cli(*command, "--json").stdout)["printed"] == ["2"]


def test_ctrl_c_restores_the_terminal(terminal):
    terminal.start("run runner-coord").wait_for("playing")
    terminal.press("\x03").wait_for(r"(?m)^\$ |status=130")
    terminal.child.sendline("echo last=$?")
    terminal.wait_for(r"(last|status)=130")
    terminal.assert_restored()


def test_sigterm_restores_the_terminal(terminal):
    terminal.start("run runner-coord --step").wait_for("paused")
    terminal.process.send_signal(signal.SIGTERM)
    terminal.wait_for("status=143")
    terminal.assert_restored()


def test_ctrl_z_gives_the_terminal_back_and_fg_takes_it_again(terminal):
    terminal.start("run fifo-basic --step").wait_for("paused")
    terminal.press("\x1a").wait_for("Stopped")
    terminal.assert_restored()
    terminal.press("fg\n").wait_for("step 0/11")
    terminal.press(PAGE_DOWN).wait_for("step 1/11")


def test_a_crash_restores_the_terminal(terminal):
    Path("crash.py").write_text(
        "from queuedemo.__main__ import main\n"
        "from queuedemo.view.player import Player\n"
        "Player.press = lambda *_: 1 / 0\n"
        "main()\n"
    )
    terminal.start("run fifo-basic --step", module="crash.py").wait_for("paused")
    terminal.press("x").wait_for("status=1")
    terminal.assert_restored()


def test_a_paused_view_follows_a_resize(terminal):
    terminal.start("run runner-coord --step").wait_for("paused")
    terminal.screen.resize(40, 120)
    terminal.child.setwinsize(40, 120)
    assert terminal.wait_for(r"(?m)^╰─{118}╯$")


def test_no_color_and_an_ascii_terminal(terminal):
    terminal.start("run fifo-full --step", before="NO_COLOR=1 PYTHONIOENCODING=ascii")
    terminal.wait_for("paused")
    terminal.press("n").wait_for("# blocked")

    assert terminal.raw.isascii()
    assert "38;5" not in terminal.raw


def test_a_scenarios_text_stays_text(terminal):
    Path("s.yaml").write_text(
        'title: "队列 [red]x[/oops] \\e]0;owned\\a"\nmain: print("[b]\\x1b[2J\\x9b")\n',
        encoding="utf-8",
    )
    terminal.start("run s.yaml --step").wait_for("paused")
    terminal.press(END).wait_for("CLEAN")

    assert r"队列 [red]x[/oops] \x1b]0;owned\x07" in terminal.text
    assert r"[b]\x1b[2J\x9b" in terminal.text
    assert terminal.screen.title == ""


def test_a_challenge_can_be_won(terminal):
    terminal.start("play challenge-lost-update").wait_for("par 8")
    terminal.press("001010000").wait_for("SOLVED")
    terminal.press("q").wait_for("status=0")
