"""The page in headless Chromium, used as a student would use it."""

import json
import shutil
import zipfile

import docx
import pytest
from serving import serving
from support import PROJECT, cli, needs, shared, text_file, wait_for

pytestmark = [pytest.mark.slow, needs("chromium", "playwright")]
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
HOSTILE = "<img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)


@pytest.fixture
def server(tmp_path):
    with serving(tmp_path / "work") as started:
        yield started


@pytest.fixture
def tab(browser, server):
    """Opens a tab. No script may fail in it, and it may ask no other server for anything."""
    faults, pages = [], []

    def opened(locale="en-US", address=None):
        page = browser.new_page(viewport={"width": 1366, "height": 768}, locale=locale)
        page.set_default_timeout(120_000)
        page.on("pageerror", faults.append)
        page.on(
            "request", lambda request: "//127.0.0.1:" in request.url or faults.append(request.url)
        )
        page.goto(address or server.address)
        pages.append(page)
        return page

    yield opened
    for page in pages:
        page.close()
    assert faults == []


def press(page, name):
    page.get_by_role("button", name=name, exact=True).first.click()


def go(page, screen):
    page.locator(f"nav a[href='#{screen}']").click()


def download(page, name):
    with page.expect_download() as started:
        press(page, name)
    return started.value.path()


def study(server):
    return (server.folder / "study.toml").read_text("utf-8")


def test_the_glass_workbook_becomes_a_word_paper_that_the_command_line_repeats(
    tab, server, tmp_path
):
    page = tab("zh-CN")
    page.locator("input[type=file]").set_input_files(shared("cumcm2022c_glass.xlsx"))
    press(page, "表单2")
    page.get_by_text("69 行，15 列").wait_for()
    page.get_by_text("读取方式").click()
    page.get_by_label("空白的含义").fill("0")
    page.get_by_text("连接其他表").click()
    press(page, "添加")
    page.get_by_label("提取规则").fill(r"^\d+")
    page.get_by_role("group", name="本表的匹配列").get_by_label("文物采样点").check()
    page.get_by_role("group", name="另一张表的匹配列").get_by_label("文物编号").check()
    page.get_by_text("69 行，20 列").wait_for()

    go(page, "questions")
    press(page, "能否预测某一列？")
    page.get_by_label("数据表").select_option(label="表单2")
    page.get_by_label("待预测的数据").select_option(label="表单3")
    press(page, "运行全部问题")
    page.locator(".problem").get_by_label("目标列").select_option(label="类型")
    press(page, "运行全部问题")
    page.get_by_text("没有说明空白的含义").wait_for()
    go(page, "data")
    press(page, "表单3")
    page.get_by_text("8 行，16 列").wait_for()
    page.get_by_text("读取方式", exact=True).click()
    page.get_by_label("空白的含义").fill("0")
    go(page, "questions")
    press(page, "运行全部问题")
    page.locator(".answer").wait_for()

    page.get_by_role("cell", name="A8", exact=True).wait_for()
    go(page, "paper")
    page.locator(".editor:not([readonly])").fill("这是我们自己的话。")
    page.get_by_text("正在更新论文").wait_for()
    paragraphs = docx.Document(str(download(page, "Word"))).paragraphs
    assert "这是我们自己的话。" in [paragraph.text for paragraph in paragraphs]
    assert "paper.tex" in zipfile.ZipFile(download(page, "LaTeX")).namelist()
    assert "reproduce.py" in zipfile.ZipFile(download(page, "支撑材料")).namelist()
    page.get_by_text("检查最终的 PDF").click()
    page.locator("input[type=file]").set_input_files(server.folder / "out/zh/paper.pdf")
    page.get_by_text("未发现违规之处").wait_for()

    assert cli("analyze", server.folder / "study.toml", "-o", tmp_path / "again").returncode == 0
    ours, theirs = (
        json.loads((out / "results.json").read_text("utf-8"))
        for out in (server.folder / "out", tmp_path / "again")
    )
    assert ours.pop("paper") and theirs.pop("paper") and ours == theirs
    assert (server.folder / "out/predictions.csv").read_text("utf-8").count(",高钾") == 3


def test_a_run_can_be_cancelled_and_the_next_one_works(tab, server):
    page = tab()
    press(page, "A sales forecast")
    page.get_by_text("1191 rows").wait_for()
    press(page, "Run")
    press(page, "Cancel")
    page.get_by_text("Cancelled.").wait_for()
    assert not (server.folder / "out/results.json").exists()
    go(page, "questions")
    page.get_by_label("Steps ahead").fill("3")
    press(page, "Run all questions")
    page.get_by_text("3 series are forecast").wait_for()
    page.wait_for_function("() => document.querySelector('figure img').naturalWidth > 0")
    assert "horizon = 3" in study(server) and "The data are synthetic" in study(server)
    (server.folder / "study.toml").write_text(
        study(server).replace("horizon = 3", "horizon = 4"), "utf-8"
    )
    page.get_by_text("have changed since").wait_for()

    go(page, "questions")
    page.get_by_label("Up to").press_sequentially("2027")
    (server.folder / "study.toml").write_text("# By hand.\n" + study(server), "utf-8")
    page.get_by_text("“2027” was not saved").wait_for()
    page.keyboard.press("Tab")
    assert "2027" not in study(server)


def test_words_survive_a_second_tab_a_change_outside_and_a_restart(tab, server):
    shutil.copytree(PROJECT / "examples/customers", server.folder, dirs_exist_ok=True)
    first, file = tab(), server.folder / "out/text/en/abstract.md"
    press(first, "Run")
    go(first, "paper")
    first.locator(".editor:not([readonly])").press_sequentially(
        "Typed slowly, key by key.", delay=120
    )
    assert wait_for(lambda: file.read_text("utf-8") == "Typed slowly, key by key.")
    second = tab(address=server.address + "#paper")
    second.wait_for_function("() => document.querySelector('.editor')?.value.startsWith('Typed')")
    file.write_text("From an editor.", "utf-8")
    first.wait_for_function("() => document.querySelector('.editor').value === 'From an editor.'")

    first.route(
        "**/api/save_text*",
        lambda route: (file.write_text("Theirs.", "utf-8"), route.continue_()),
        times=1,
    )
    first.locator(".editor").fill("Mine.")
    first.get_by_text("changed elsewhere").wait_for()
    assert file.read_text("utf-8") == "Theirs."
    press(first, "Keep mine")
    assert wait_for(lambda: file.read_text("utf-8") == "Mine.")

    server.stop()
    first.get_by_text("lost its server").wait_for()
    with serving(server.folder) as again:
        assert again.address != server.address
        third = tab(address=again.address + "#paper")
        third.wait_for_function("() => document.querySelector('.editor')?.value === 'Mine.'")
        third.close()


def test_a_table_is_corrected_by_keyboard_and_its_text_stays_text(tab, server, tmp_path):
    rows = "".join(f"0{day % 9 + 1}/0{day % 7 + 1}/2024,{HOSTILE},{day}.5\n" for day in range(30))
    page = tab()
    page.locator("input[type=file]").set_input_files(
        text_file(tmp_path, f"day,{HOSTILE},size\n{rows}")
    )
    page.get_by_role("columnheader", name=HOSTILE).wait_for()
    page.locator(".problem select").first.select_option(label="dmy")
    page.locator(".problem").wait_for(state="detached")
    page.get_by_label("size: Use").focus()
    page.keyboard.press("End")
    assert wait_for(lambda: "use = false" in study(server))
    page.locator("span.about", has_text="size").wait_for()
    assert page.evaluate("() => document.activeElement.ariaLabel") == "size: Use"
    assert page.locator("main img").count() == 0 and 'date_order = "dmy"' in study(server)

    page.get_by_text("Summarize", exact=True).click()
    page.get_by_role("group", name="For each").get_by_label("day").check()
    page.get_by_label("Name", exact=True).fill("total")
    page.get_by_label("Expression or value").press_sequentially("sum(size)")
    page.keyboard.press("Enter")
    page.get_by_role("columnheader", name="total").wait_for()

    (server.folder / "study.toml").write_text("data = “a.csv”", "utf-8")
    page.get_by_text("not valid TOML").wait_for()
