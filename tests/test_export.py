"""The exported picture, and the exported page in a real browser."""

import re
import shutil
from pathlib import Path
from xml.etree import ElementTree

import pytest

from queuedemo.scenario.library import lesson_names

HOSTILE = (
    'title: "</title></script><img src=x onerror=alert(1)> DATA \\e 队列"\n'
    'takeaway: "<b>bold</b>"\n'
    'main: print("</script><!-- <i>x</i> &amp; \\x00")\n'
)


def svg_text(path):
    texts = ElementTree.parse(path).iter("{http://www.w3.org/2000/svg}text")
    return " ".join(element.text for element in texts)


def test_a_picture_shows_the_step_asked_for_or_else_the_end(cli):
    cli("export", "fifo-basic", "-o", "third.svg", "--at", 3)
    cli("export", "fifo-basic", "-o", "end.svg")

    assert "main enqueues 4.0 to q." in svg_text("third.svg")
    assert "CLEAN" in svg_text("end.svg")
    assert (
        "the run has 11" in cli("export", "fifo-basic", "-o", "x.svg", "--at", 12, status=2).stderr
    )


def test_a_file_is_replaced_only_with_force_and_a_failure_leaves_nothing(cli):
    Path("mine.svg").write_text("mine")
    Path("folder.svg").mkdir()

    cli("export", "fifo-basic", "-o", "mine.svg", status=2)
    cli("export", "fifo-basic", "-o", "mine.svg", "--force", "--schedule", "main:99", status=2)
    cli("export", "fifo-basic", "-o", "folder.svg", "--force", status=2)
    assert Path("mine.svg").read_text() == "mine"
    assert {path.name for path in Path().iterdir()} == {"mine.svg", "folder.svg"}

    cli("export", "fifo-basic", "-o", "mine.svg", "--force")
    assert "CLEAN" in svg_text("mine.svg")


def test_text_stays_text_in_a_picture(cli):
    Path("s.yaml").write_text(HOSTILE, encoding="utf-8")
    cli("export", "s.yaml", "-o", "s.svg")
    assert "</title></script><img" in svg_text("s.svg")


@pytest.mark.parametrize("name", lesson_names())
def test_a_page_is_small_and_names_no_address(cli, name):
    cli("export", name, "-o", "lesson.html")
    page = Path("lesson.html").read_bytes()
    assert len(page) < 2_000_000
    assert not re.search(rb"https?://", page)


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    found = filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome")))
    if (path := next(found, None)) is None:
        pytest.skip("there is no chromium on PATH")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=path)


@pytest.fixture
def opened(browser, cli):
    page, trouble = browser.new_page(), []
    page.on("pageerror", lambda error: trouble.append(error))
    page.on("request", lambda request: request.url.startswith("file:") or trouble.append(request))

    def export_and_open(*words):
        cli("export", *words, "-o", "lesson.html")
        page.goto(Path("lesson.html").resolve().as_uri())
        return page

    yield export_and_open
    page.close()
    assert trouble == []


def test_the_page_steps_scrubs_and_plays(opened):
    page = opened("fifo-basic")
    assert "step 0/11" in page.inner_text("#screen")
    for key, step in (("PageDown", 1), ("ArrowRight", 2), ("ArrowLeft", 1), ("n", 6), ("Home", 0)):
        page.keyboard.press(key)
        assert f"step {step}/11" in page.inner_text("#screen")
    page.fill("#scrub", "3")
    assert "main enqueues 4.0" in page.inner_text("#screen")
    for key in "+++++ ":
        page.keyboard.press(key)
    page.wait_for_selector("#takeaway p")
    assert "CLEAN" in page.inner_text("#screen")


def test_the_page_takes_a_seed(opened):
    page = opened("runner-no-coord", "--seed", 3)
    page.keyboard.press("End")
    assert "seed 3" in page.inner_text("#screen")
    assert "HANG" in page.inner_text("#screen")


def test_text_stays_text_in_the_page(opened):
    Path("s.yaml").write_text(HOSTILE, encoding="utf-8")
    page = opened("s.yaml")
    page.keyboard.press("End")

    assert page.locator("img, i, b").count() == 0
    assert "</script><!-- <i>x</i> &amp;" in page.inner_text("#screen")
    assert page.inner_text("#takeaway").strip() == "<b>bold</b>"
