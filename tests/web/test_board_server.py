"""The board's access checks and resources, over HTTP and its WebSocket."""

import asyncio
import base64
import http.client
import json
import os
import signal
import sys
from contextlib import suppress
from functools import partial
from urllib.parse import urlsplit

import psutil
import pytest
from tornado.httpclient import HTTPClientError, HTTPRequest
from tornado.websocket import WebSocketClosedError, websocket_connect

from pages import create_missed_star_replay
from polling import wait_until
from tulips import Game
from tulips.arena import Rating, Replay
from tulips.web.board.server import MAX_MESSAGE_BYTES

posix_only = pytest.mark.skipif(os.name != "posix", reason="uses signals, scripts or FIFOs")


def send_http_request(url, target=None, method="GET", **headers):
    parts = urlsplit(url)
    connection = http.client.HTTPConnection(parts.netloc, timeout=60)
    connection.request(method, target or f"/?{parts.query}", headers=headers)
    return connection.getresponse()


class Client:
    """A synchronous client of the board's WebSocket."""

    def __init__(self, runner, url, **headers):
        socket_url = url.replace("http", "ws", 1).replace("/?", "/socket?")
        self.runner, self.request_id = runner, 0
        self.socket = self.await_result(
            lambda: websocket_connect(HTTPRequest(socket_url, headers=headers))
        )

    def await_result(self, create_awaitable):
        async def wait_with_timeout():
            return await asyncio.wait_for(create_awaitable(), 120)

        return self.runner.run(wait_with_timeout())

    def send_request(self, method, /, **parameters):
        self.request_id += 1
        message = json.dumps({"id": self.request_id, "do": method, "with": parameters})
        self.await_result(lambda: self.socket.write_message(message))

    def call_method(self, method, /, **parameters):
        """Send a request, and return its first response."""
        self.send_request(method, **parameters)
        while True:
            response = json.loads(self.await_result(self.socket.read_message))
            if response["id"] == self.request_id:
                return response

    def close(self):
        self.await_result(lambda: asyncio.sleep(0, self.socket.close()))


@pytest.fixture
def connect():
    clients = []
    with asyncio.Runner() as runner:

        def create_client(url, **headers):
            clients.append(Client(runner, url, **headers))
            return clients[-1]

        yield create_client
        for client in clients:
            client.close()


def is_hanging_bot(process):
    try:
        return "hang.py" in str(process.cmdline())
    except psutil.NoSuchProcess:
        return False


def list_hanging_bots(process):
    return list(filter(is_hanging_bot, psutil.Process(process.pid).children(recursive=True)))


@pytest.fixture
def waiting_board(board, connect, tmp_path):
    """A board that waits for a move from a bot that never answers, and its client."""
    (tmp_path / "hang.py").write_text("import time\ntime.sleep(600)")
    process = board(1, "--opponent", "hang.py")
    client = connect(process.address)
    client.call_method("open")
    client.call_method("plant", move=[0, 0])
    client.send_request("answer")
    wait_until(lambda: list_hanging_bots(process))
    return process, client


def test_socket_requires_key_host_and_origin(board, connect, tmp_path):
    process, other_process = board(), board()
    url, parts = process.address, urlsplit(process.address)
    other_parts = urlsplit(other_process.address)
    sockets = psutil.Process(process.pid).net_connections()
    listening_addresses = [socket.laddr for socket in sockets if socket.status == "LISTEN"]
    assert listening_addresses == [("127.0.0.1", parts.port)]
    response = send_http_request(url)
    assert (response.status, response.getheader("Referrer-Policy")) == (200, "no-referrer")
    # The page is the same without the key, and holds neither the key nor a path.
    page = response.read().decode()
    assert send_http_request(url, "/").read().decode() == page
    assert parts.query.removeprefix("key=") not in page
    assert tmp_path.name not in page
    for target in ["/?key=", "/?key=%ff", "/socket", "/?key=None", f"/?{other_parts.query}"]:
        assert send_http_request(url, target).status == 403
    assert send_http_request(url, f"/../pyproject.toml?{parts.query}").status == 404
    for host in [f"other.test:{parts.port}", "localhost.other.test", "127.0.0.1:1;x"]:
        assert send_http_request(url, Host=host).status in (400, 403)
    assert send_http_request(url, method="POST", **{"Content-Length": "1000000"}).status == 400
    for origin in ["null", "http://other.test", f"http://{other_parts.netloc}"]:
        assert send_http_request(url, Origin=origin).status == 403
        with pytest.raises(HTTPClientError, match="403"):
            connect(url, Origin=origin)
    with pytest.raises(HTTPClientError, match="403"):
        connect(url[:-1])
    assert "result" in connect(url, Origin=f"http://{parts.netloc}").call_method("open")


def test_forwarded_port_is_accepted_and_used_port_is_reported(board, connect, tulips):
    url = board().address
    forwarded_headers = {"Host": "localhost:8888", "Origin": "http://localhost:8888"}
    page = send_http_request(url, **forwarded_headers).read().decode()
    assert "connect-src ws://localhost:8888/socket" in page
    assert "result" in connect(url, **forwarded_headers).call_method("open")
    port = urlsplit(url).port
    stderr = tulips("board", "--no-open", "--port", port, status=1).stderr
    assert stderr.startswith(f"error: cannot listen on --port {port}")


def create_fake_browser(path):
    """Create a browser command that writes its URL to the returned path."""
    path.write_text(f'#!/bin/sh\necho "$1" > {path}.url\n')
    path.chmod(0o755)
    return path.with_suffix(".url")


@posix_only
def test_browser_command_gets_one_time_token(board, tmp_path):
    url_path = create_fake_browser(tmp_path / "browser")
    process = board(BROWSER=str(tmp_path / "browser"))
    url = wait_until(lambda: url_path.exists() and url_path.read_text().strip())
    assert url != process.address
    assert send_http_request(url).getheader("Location") == f"/?{urlsplit(process.address).query}"
    assert send_http_request(url).status == 403


@posix_only
@pytest.mark.parametrize("browser_name", ["", "lynx"])
def test_missing_or_text_browser_is_reported(board, tmp_path, browser_name):
    url_path = create_fake_browser(tmp_path / "lynx")
    process = board(BROWSER=browser_name, PATH=str(tmp_path), DISPLAY="", WAYLAND_DISPLAY="")
    lines = [process.stderr.readline() for _ in range(4)]
    assert lines[1].startswith("No graphical browser was found")
    assert f"ssh -L {urlsplit(process.address).port}:" in lines[2]
    assert not url_path.exists()


def test_page_cannot_name_command_or_other_file(board, connect, tmp_path):
    (tmp_path / "replays").mkdir()
    for name in ("replays/inside.json", "outside.json"):
        create_missed_star_replay().save(tmp_path / name)
    (tmp_path / "marker.py").write_text("open('marker', 'w')")
    client = connect(board("replays").address)
    update = client.call_method("open", file="inside.json")["result"]
    assert update["players"] == ["first", "second"]
    for path in ("../outside", str(tmp_path / "outside"), "../../outside"):
        assert "no game" in client.call_method("open", file=f"{path}.json")["error"]
        assert "no game" in client.call_method("open", game=path)["error"]
    for name in ("marker.py", f"{sys.executable} marker.py", "bot:weights=outside.json"):
        response = client.call_method("start", opponent=name, side="daisies", turns=5)
        assert "--opponent" in response["error"]
        data = base64.b64encode(Replay.of(Game(1), (name, "you")).to_bytes()).decode()
        update = client.call_method("import", data=data, name="dropped", side=None)["result"]
        assert update["humanSides"] == []
        assert client.call_method("answer")["result"] is None
    assert not (tmp_path / "marker").exists()


def test_invalid_request_changes_nothing_and_malformed_one_closes_its_socket(board, connect):
    url = board(1).address
    client = connect(url)
    client.call_method("open")
    new_game = {"opponent": "greedy", "side": "tulips", "turns": 5}
    for method, parameters in [
        ("plant", {"move": [99, 0]}),
        ("plant", {"move": "x"}),
        ("undo", {"unknown": 1}),
        ("start", new_game | {"seed": "9" * 30}),
        ("start", new_game | {"side": "roses"}),
        ("start", new_game | {"width": 99}),
        ("start", new_game | {"gold": [-5, 1]}),
        ("fork", {"opponent": None, "side": "tulips", "ply": 7, "moves": []}),
        ("open", {"position": "8/8"}),
        ("open", {"position": Game(1).notation, "line": "00f"}),
        ("open", {"file": 5}),
        ("import", {"data": "e30=", "name": "empty.json", "side": None}),
        ("analyse", {"notation": "", "top": 5}),
        ("play_lesson", {"lesson_index": 99, "moves": []}),
        ("record_setting", {"name": "theme", "value": "<b>"}),
    ]:
        assert client.call_method(method, **parameters)["error"]
    for message in ["[", "[" * 100_000, '{"id": 1, "do": "close"}', " " * (MAX_MESSAGE_BYTES + 1)]:
        other = connect(url)
        with suppress(WebSocketClosedError):
            other.await_result(partial(other.socket.write_message, message))
        assert other.await_result(other.socket.read_message) is None
    assert client.call_method("plant", move=[0, 0])["result"]["firstPly"] == 1


def test_two_boards_never_write_same_game(board, connect, tmp_path):
    first, second = connect(board(1).address), connect(board(1).address)
    link = first.call_method("open")["result"]["link"]
    second.call_method("open", **link)
    links = [
        client.call_method("plant", move=[0, col])["result"]["link"]
        for col, client in enumerate([second, first])
    ]
    replays = [Replay.load(tmp_path / f"tulips/games/{link['game']}.json") for link in links]
    assert (links[1], [replay.turns[0].move for replay in replays]) == (link, [(0, 0), (0, 1)])


@posix_only
def test_odd_files_do_not_block_board_or_its_list(board, connect, tmp_path):
    directory = tmp_path / "tulips/games"
    create_missed_star_replay(("you", "miser")).save(directory / "valid.json")
    os.mkfifo(directory / "fifo.json")
    os.mkfifo(directory.parent / "profile.jsonl")
    (directory / "dangling.json").symlink_to("missing")
    (directory / "loop.json").symlink_to("loop.json")
    (directory / "directory.json").mkdir()
    (directory / "nested.json").write_text('{"a":' + "[" * 500_000)
    with open(directory / "huge.json", "wb") as file:
        file.truncate(1 << 32)
    client = connect(board().address)
    assert client.call_method("open")["result"]["humanSides"] == ["tulips"]
    assert "not a regular file" in client.call_method("get_progress")["result"]["warning"]
    client.call_method("scan_games", is_saved=True)
    rows = client.call_method("filter_games", is_saved=True, filters={}, offset=0)["result"]["rows"]
    assert [row["file"] for row in rows] == ["valid.json"]
    for name in ("fifo", "dangling", "loop", "directory", "nested", "huge"):
        assert f"{name}.json" in client.call_method("open", game=name)["error"]
    assert client.call_method("plant", move=[0, 0])["result"]["warning"] == ""


def test_rating_has_standings_and_saved_games_are_separate(board, connect, tmp_path):
    rating = Rating(["greedy"], games=4, seed=1, folder=tmp_path / "rated").run()
    client = connect(board("rated").address)
    client.call_method("start", opponent=None, side="tulips", seed="1", turns=5)
    client.call_method("plant", move=[0, 0])
    client.call_method("scan_games", is_saved=False)
    client.call_method("scan_games", is_saved=True)
    (standing,) = client.call_method("get_standings")["result"]["players"]
    assert (standing["elo"], standing["games"]) == (round(rating.leaderboard[0].elo), 4)
    page = client.call_method("filter_games", is_saved=True, filters={}, offset=0)["result"]
    assert [(row["cause"], row["loser"]) for row in page["rows"]] == [("interrupted", None)]


def test_undo_does_not_wait_for_hanging_bot(waiting_board):
    process, client = waiting_board
    update = client.call_method("undo")["result"]
    assert (update["firstPly"], update["outcome"]["termination"]) == (1, "UNFINISHED")
    assert list_hanging_bots(process) == []


def test_closing_socket_stops_search_and_bot(waiting_board):
    process, client = waiting_board
    assert client.call_method("analyse", notation=Game(1).notation, top=3)["item"]["candidates"]
    client.close()
    server = psutil.Process(process.pid)
    wait_until(lambda: not list_hanging_bots(process) and server.cpu_percent(interval=0.5) == 0)


@posix_only
def test_sigint_stops_board_and_bot(waiting_board):
    process, client = waiting_board
    client.call_method("analyse", notation=Game(1).notation, top=3)
    bot_processes = list_hanging_bots(process)
    process.send_signal(signal.SIGINT)
    assert process.wait(60) == 130
    wait_until(lambda: not any(map(is_hanging_bot, bot_processes)))


def test_invalid_start_is_reported_before_serving(tulips, tmp_path):
    (tmp_path / "truncated.json").write_bytes(create_missed_star_replay().to_bytes()[:-9])
    for arguments, expected_text in [
        (["missing.json"], "No such file"),
        (["truncated.json"], "damaged"),
        (["8/8/8/8/8/8/8/8", "tulips"], "notation"),
        (["http://127.0.0.1:1/#position=8%2F8"], "link is damaged"),
        (["--opponent", "./missing"], "not found"),
    ]:
        result = tulips("board", "--no-open", *arguments, status=1)
        assert (result.stdout, expected_text in result.stderr) == ("", True)
