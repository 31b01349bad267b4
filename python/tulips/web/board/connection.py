"""The requests of one tab. Each runs in a thread, and is cancelled when the socket closes.

A request is `{"id", "do", "with"}`: a number, a method name and its parameters. The responses are
any number of `{"id", "item"}`, then `{"id", "result"}` or `{"id", "error"}`.
`{"id", "do": "cancel"}` cancels the request with that id.
"""

import asyncio
from collections.abc import Awaitable, Callable, Iterator
from functools import partial
from typing import Any

from tulips._engine import LEVEL_ELOS, MAX_ELO
from tulips.replay import MAX_REPLAY_BYTES
from tulips.web.board import progress, queries, tutorial
from tulips.web.board.config import BoardConfig
from tulips.web.board.game_index import GameIndex
from tulips.web.board.profile import LessonCompleted, PuzzleResult, Setting, append_event
from tulips.web.board.saved_games import get_save_directory
from tulips.web.board.session import GameSession
from tulips.web.board.workers import Job, Worker, run_in_new_thread
from tulips.web.serialization import Json

MAX_PENDING_REQUESTS = 32
_END_OF_STREAM = object()


class Connection:
    """Commands change the game and run in order. Queries run concurrently with them."""

    def __init__(self, config: BoardConfig, send: Callable[[Json], Awaitable[None]]) -> None:
        self._send = send
        self._tasks: dict[int, asyncio.Task[None]] = {}
        # Searches share one thread, because the allocator retains freed memory for each thread.
        self._command_worker, self._search_worker = Worker(), Worker()
        session = self._session = GameSession(config, self._raise_if_preempted)
        game_index = GameIndex(config.replay_directory)
        self._commands: dict[str, Callable[..., Any]] = {
            "open": session.open_game,
            "import": session.import_game,
            "start": session.start_game,
            "fork": session.fork_game,
            "plant": session.play_human_move,
            "answer": session.play_opponent_move,
            "undo": session.undo_move,
            "resign": session.resign_game,
            "mark_assisted": session.mark_assisted,
        }
        self._queries: dict[str, Callable[..., Any]] = {
            "get_config": partial(_serialize_config, config),
            "play_variation": queries.play_variation,
            "validate_position": queries.validate_position,
            "get_hint": queries.get_hint,
            "judge_attempt": queries.judge_attempt,
            "analyse": lambda notation, top: queries.stream_analysis(
                notation, top, config.analysis_threads
            ),
            "review": lambda: queries.stream_review(session.replay, "game" in session.link),
            "export": lambda ply, moves: session.get_variation(ply, moves).to_bytes().decode(),
            "scan_games": game_index.scan_games,
            "filter_games": game_index.filter_games,
            "get_standings": game_index.get_standings,
            "get_progress": progress.summarize_progress,
            "select_puzzle": progress.select_puzzle,
            "play_lesson": tutorial.play_lesson,
            "record_puzzle": lambda **fields: append_event(PuzzleResult(**fields)),
            "record_lesson": lambda **fields: append_event(LessonCompleted(**fields)),
            "record_setting": lambda **fields: append_event(Setting(**fields)),
        }

    def handle_request(self, request: Json) -> None:
        """Start `request`. Raise `ValueError`, `TypeError` or `KeyError` if it is malformed."""
        request_id, method = int(request["id"]), request["do"]
        if method == "cancel":
            if task := self._tasks.pop(request_id, None):
                task.cancel()
            return
        if request_id in self._tasks or len(self._tasks) >= MAX_PENDING_REQUESTS:
            raise ValueError(f"duplicate id, or more than {MAX_PENDING_REQUESTS} pending requests")
        job = partial((self._commands | self._queries)[method], **request["with"])
        submit = self._search_worker.submit if method == "analyse" else run_in_new_thread
        submit = self._command_worker.submit if method in self._commands else submit
        task = asyncio.create_task(self._respond(request_id, job, submit))
        task.add_done_callback(lambda _: self._tasks.pop(request_id, None))
        self._tasks[request_id] = task

    def close(self) -> None:
        for task in self._tasks.values():
            task.cancel()
        self._command_worker.submit(self._session.close)
        self._command_worker.shutdown()
        self._search_worker.shutdown()

    async def _respond(
        self, request_id: int, job: Job, submit: Callable[[Job], Awaitable[Any]]
    ) -> None:
        try:
            result = await submit(job)
            if isinstance(result, Iterator):
                get_next_item, result = partial(next, result, _END_OF_STREAM), None
                while (item := await submit(get_next_item)) is not _END_OF_STREAM:
                    if item:
                        await self._send({"id": request_id, "item": item})
            await self._send({"id": request_id, "result": result})
        except Exception as error:
            await self._send({"id": request_id, "error": str(error)})
            if not isinstance(error, ValueError | TypeError | IndexError | OverflowError | OSError):
                raise

    def _raise_if_preempted(self) -> None:
        """End the wait for a bot's move if another command is queued, or the tab has closed."""
        if self._command_worker.has_queued_jobs:
            raise InterruptedError


def _serialize_config(config: BoardConfig) -> Json:
    return {
        "opponent": config.opponent and config.opponent.name,
        "replayDirectory": config.replay_directory and str(config.replay_directory),
        "saveDirectory": str(get_save_directory()),
        "levelElos": LEVEL_ELOS,
        "topElo": MAX_ELO,
        "maxFileBytes": MAX_REPLAY_BYTES,
        "lessons": [{"key": lesson.key, "title": lesson.title} for lesson in tutorial.LESSONS],
    }
