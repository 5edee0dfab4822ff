"""The server answers only its own page, and touches nothing outside its folder."""

import os
from urllib.parse import quote

import psutil
import pytest
from serving import serving
from support import wait_for


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    (home / "secret.csv").write_text("a,b\n" + "private,1\n" * 20, encoding="utf-8")
    (home / "secret.md").write_text("private", encoding="utf-8")
    with serving(home / "工作 folder") as started:
        yield started


def test_the_server_starts_on_loopback_only(server):
    assert server.send("")[0] == 200 and server.api("state")[1]["study"] == {}
    assert server.send("main.js")[0] == 200 and "javascript" in server.headers["content-type"]
    assert "default-src 'self'" in server.headers["content-security-policy"]
    if os.name != "nt":
        listening = [
            each for each in server.process.net_connections() if each.status == psutil.CONN_LISTEN
        ]
        assert [each.laddr.ip for each in listening] == ["127.0.0.1"]


@pytest.mark.parametrize("key", ["/", "/wrong/", "//", "/api/../"])
@pytest.mark.parametrize("path", ["", "main.js", "api/state"])
def test_nothing_is_answered_without_the_key(server, key, path):
    assert server.send(path, key=key)[0] == 403


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "elsewhere.example"},
        {"Origin": "http://elsewhere.example"},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
    ],
)
def test_another_host_or_origin_is_refused_even_with_the_key(server, headers):
    assert server.send("api/state", headers=headers)[0] == 403
    assert server.send("api/upload?name=a.csv", b"x", headers)[0] == 403
    socket = {"Connection": "Upgrade", "Upgrade": "websocket", "Sec-WebSocket-Version": "13"}
    assert server.send("api/state", headers=headers | socket)[0] == 403
    assert not (server.folder / "a.csv").exists()


def test_a_get_changes_nothing(server):
    assert server.send("api/example?name=shop")[0] in (404, 405)
    assert not (server.folder / "study.toml").exists()


@pytest.mark.parametrize(
    "path",
    [
        *("../server.py", "..%2fserver.py", "api/text?name=../../../secret.md"),
        *("api/download?name=../../secret.csv", "api/download?name=paper.pdf&paper=.."),
        *("api/sheets?file=../secret.csv", "api/sheets?file=..%5Csecret.csv"),
    ],
)
@pytest.mark.slow
def test_no_path_leads_out_of_the_folder(server, path):
    status, content = server.send(path)
    assert status in (400, 404) and b"private" not in content


@pytest.mark.parametrize(
    "name", ["../up.csv", "C:up.csv", "study.toml", "random.py", ".hidden", "CON"]
)
def test_an_upload_is_only_ever_an_attachment(server, name):
    assert server.api(f"upload?name={quote(name)}", b"x")[0] == 400


def test_an_upload_replaces_nothing_and_has_a_limit(server):
    names = [server.api("upload?name=b.csv", content)[1]["name"] for content in (b"1", b"2", b"1")]
    assert names == ["b.csv", "b (2).csv", "b.csv"]
    status, content = server.send("api/upload?name=big.csv", b"", {"Content-Length": "600000000"})
    assert status == 400 and b"limit is 500" in content
    assert sorted(path.name for path in server.folder.iterdir()) == ["b (2).csv", "b.csv"]


def test_a_change_from_an_older_version_is_refused(server):
    first = server.api("text?name=zh/abstract.md")[1] | {"name": "zh/abstract.md"}
    assert server.api("save_text", first | {"text": "ours"})[0] == 200
    assert server.api("save_text", first | {"text": "late"})[0] == 409
    assert server.api("edit", {"changes": [[["title"], "late"]], "version": "old"})[0] == 409
    assert server.api("text?name=zh/abstract.md")[1]["text"] == "ours"


@pytest.mark.slow
@pytest.mark.parametrize("way", ["relative", "absolute", "pattern", "link"])
def test_a_study_cannot_show_or_run_a_file_outside(server, way):
    secret = server.folder.parent / "secret.csv"
    if way == "link":
        (server.folder / "link.csv").symlink_to(secret)
    data = {
        "relative": "../secret.csv",
        "absolute": str(secret),
        "pattern": "../*.csv",
        "link": "link.csv",
    }[way]
    changes = [[["data"], data], [["kind"], "relate"]]
    server.api("edit", {"changes": changes, "version": server.api("state")[1]["version"]})
    status, answer = server.api("table")
    assert status == 400 and "outside" in answer["error"]
    server.api("job?name=run", b"")
    assert wait_for(lambda: server.api("state")[1]["job"]["status"] != "running")
    assert "outside" in server.api("state")[1]["job"]["messages"][0]
