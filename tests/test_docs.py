"""The docs' examples work."""

import re
import shlex
from pathlib import Path

import pytest

from queuedemo.scenario.library import course, lesson_names, load

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def text_of(page):
    return page.read_text(encoding="utf-8")


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", text_of(page), re.DOTALL | re.MULTILINE)


def commands(page):
    """Those in shell blocks, then those in backticks, less any with a placeholder."""
    lines = re.findall(r"(?m)^queuedemo (.*)", "".join(blocks(page, "sh")))
    lines += re.findall(r"`queuedemo ([a-z]+ [^`]+)`", text_of(page))
    typed = [shlex.split(line, comments=True) for line in lines]
    return [words for words in typed if not any(word.isupper() for word in words)]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_command_and_scenario_on_a_page_works(cli, page):
    for words in commands(page):
        # `play` needs a terminal, and says so only once its scenario has loaded.
        result = cli(*words, status=2 if words[0] == "play" else 0)
        assert words[0] != "play" or "needs a terminal" in result.stderr
    for number, scenario in enumerate(blocks(page, "yaml")):
        Path(f"{number}.yaml").write_text(scenario, encoding="utf-8")
        assert cli("check", f"{number}.yaml").stdout.startswith("ok")


def test_the_examples_are_being_found():
    assert sum(len(commands(page)) for page in PAGES) > 30
    assert blocks(ROOT / "docs" / "scenarios.md", "yaml")


def test_the_readmes_picture_is_what_its_command_makes(cli):
    cli(*next(words for words in commands(PAGES[0]) if "screen.svg" in words))
    assert text_of(Path("screen.svg")) == text_of(ROOT / "docs" / "screen.svg")


def test_the_readme_counts_the_lessons_rightly():
    challenges = sum(load(name)[0].scenario.challenge is not None for name in lesson_names())
    lessons = sum(map(len, course().values())) - challenges
    assert f"{lessons} lessons and {challenges} challenges" in text_of(PAGES[0])


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, _, anchor in (
        link.partition("#") for link in re.findall(r"\]\(([^):]+)\)", text_of(page))
    ):
        headings = re.findall(r"(?m)^#+ (.*)", text_of(page.parent / (target or page.name)))
        assert not anchor or anchor in [
            re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings
        ]


def test_ci_calls_the_readmes_test_command():
    command = next(block for block in blocks(PAGES[0], "sh") if "pytest" in block)
    assert command.strip() in text_of(ROOT / ".ci" / "run")
