"""No input makes the extension panic: a panic is a BaseException, which nothing here catches."""

import contextlib
import json
import pickle
import random
from concurrent.futures import ThreadPoolExecutor
from itertools import chain

from hypothesis import given, settings
from hypothesis import strategies as st

from models import VERSION_1, NaiveGame, field, generate_rows
from tulips import Bot, Game, Lawn, _engine
from tulips.replay import Replay
from tulips.rl import BatchEnv, action_mask, observation
from tulips.web.viewer import render_page

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=250)
ignore_input_errors = contextlib.suppress(ValueError, TypeError, IndexError, OverflowError)
boundary_integers = st.sampled_from([0, 1, 10**9, 10**9 + 1, 2**31, 2**63, -(2**63) - 1, 2**64])
numbers = st.integers(-2, 20) | boundary_integers
arbitrary_values = st.recursive(
    numbers
    | st.floats()
    | st.text(max_size=5)
    | st.none()
    | st.sampled_from(["tulips", "daisies"]),
    lambda inner: st.lists(inner, max_size=4) | st.tuples(inner, inner),
    max_leaves=5,
)


@st.composite
def mutate_text(draw, text):
    insertions = st.text(max_size=3) | numbers.map(str) | st.sampled_from(list("TDRG/|* \n\r"))
    for _ in range(draw(st.integers(0, 4))):
        index = draw(st.integers(0, len(text)))
        text = text[:index] + draw(insertions) + text[index + draw(st.integers(0, 5)) :]
    return text


def check_invariants(game):
    assert pickle.loads(pickle.dumps(game)) == game
    assert action_mask(game).sum() == len(game.legal_moves())
    assert observation(game).any()
    rendered = [line.split()[1:] for line in str(game).splitlines()[1:-1]]
    assert ["".join(row).translate(str.maketrans('."#', "SGR")) for row in rendered] == list(
        game.rows
    )
    if game.outcome is None:
        assert list(game.legal_moves()) == NaiveGame(game).legal_moves()
        for player in ("random", "greedy", Bot(nodes=20)):
            assert _engine.Player(player, 0)(game) in game.legal_moves()


@seeded
@given(
    st.integers(0, 99),
    st.tuples(*[st.integers(0, 12) | st.just(10**9)] * 6),
    st.integers(1, 128),
    st.lists(
        st.tuples(
            st.sampled_from(["play", "play", "preview", "harvest", "undo", "forfeit"]),
            st.lists(st.tuples(numbers, numbers) | arbitrary_values, max_size=2),
        )
    ),
)
def test_fuzz_game_methods(seed, amounts, turns, calls):
    game = Game(seed, gold=amounts[:2], costs=amounts[2:], turns_left=turns)
    for name, arguments in calls:
        with ignore_input_errors:
            getattr(game, name)(*arguments)
        for method in ("__getitem__", "index", "count"):
            with ignore_input_errors:
                getattr(game.legal_moves(), method)(*arguments)
    check_invariants(game)


@st.composite
def generate_game_arguments(draw):
    amounts, rows = st.integers(0, 12) | st.just(10**9), st.text("SGR", max_size=8)
    fields = st.builds(field, rows, st.just("TTD"), size=st.integers(8, 16))
    start = st.fixed_dictionaries({"seed": st.integers(-(2**63), 2**63 - 1)})
    start |= st.fixed_dictionaries({"rows": fields})
    settings = {
        "gold": st.tuples(amounts, amounts),
        "side": st.sampled_from(["tulips", "daisies"]),
        "turns_left": st.integers(1, 128),
        "costs": st.tuples(*[amounts] * 4),
    }
    return draw(start) | draw(st.fixed_dictionaries({}, optional=settings))


def check_matches_arguments(game, arguments):
    defaults = {"gold": (100, 100), "side": "tulips", "turns_left": 128, "costs": (0, 1, 5, 10)}
    provided = {name: value for name, value in arguments.items() if value is not None}
    for name, value in (defaults | provided).items():
        assert getattr(game, name) == (tuple(value) if isinstance(value, list) else value)
    assert "rows" in provided or game.rows == generate_rows(game.seed)
    check_invariants(game)


@seeded
@given(
    generate_game_arguments(),
    st.sampled_from(["seed", "rows", "gold", "side", "turns_left", "costs"]),
    arbitrary_values,
)
def test_fuzz_game_constructor(arguments, name, value):
    check_matches_arguments(Game(**arguments), arguments)
    try:
        game = Game(**arguments | {name: value})
    except ValueError, TypeError:
        return
    # A seed of 2**63 or more is the same 64 bits as a negative one.
    value = value - 2**64 if name == "seed" and value and value >= 2**63 else value
    check_matches_arguments(game, arguments | {name: value})


@seeded
@given(
    st.dictionaries(
        st.sampled_from(["time_ms", "nodes", "level", "seed", "memory_mb"]), arbitrary_values
    ),
    arbitrary_values,
)
def test_fuzz_bot_lawn_and_batch_arguments(arguments, value):
    with ignore_input_errors:
        assert Bot(**arguments).analyse(Game(1), nodes=5, top=value)
    for call in (
        Lawn.example("3x3").mow,
        Lawn.example("3x3").step,
        lambda size: Lawn.random(size, size),
        BatchEnv,
    ):
        with ignore_input_errors:
            call(value)


@seeded
@given(
    mutate_text(Game(1, costs=(1, 2, 3, 4)).notation),
    mutate_text(Game(1).to_input()),
    mutate_text(Game(1).to_input(opening=False)),
)
def test_fuzz_notation_and_input(notation, first_turn, later_turn):
    for parse in (
        lambda: Game.from_notation(notation),
        lambda: Game.from_input(first_turn),
        lambda: Game.from_input(later_turn, "daisies"),
    ):
        try:
            game = parse()
        except ValueError:
            continue
        assert Game.from_notation(game.notation) == Game.from_input(game.to_input()) == game
        check_invariants(game)


@seeded
@given(
    mutate_text(f"A lawn\n```\n{Lawn.example('5x5')} |\n```")
    | mutate_text(" ".join(str(Lawn.example("3x3"))) + "\nThe end")
)
def test_fuzz_lawn_text(text):
    try:
        lawn = Lawn.parse(text)
    except ValueError:
        return
    assert all(row in "".join(text.split()) for row in lawn.rows)
    assert Lawn.parse(str(lawn.mow())).size == lawn.size


@seeded
@given(
    text=mutate_text(json.dumps(VERSION_1)),
    key=st.sampled_from(list(VERSION_1)),
    value=arbitrary_values,
)
def test_fuzz_replay(tmp_path_factory, text, key, value):
    path = tmp_path_factory.getbasetemp() / "fuzzed.json"
    for content in (text, json.dumps(VERSION_1 | {key: value})):
        path.write_text(content, "utf-8")
        try:
            replay = Replay.load(path)
        except ValueError:
            continue
        assert render_page(replay).count("</script>") == 2


@settings(seeded, max_examples=10)
@given(
    st.integers(), st.sampled_from([[1023], [-1023], [-1023, 1023], [0], [-1023, 0, 0, 5, 1023]])
)
def test_extreme_weights_play_legally(seed, choices):
    weights = random.Random(seed).choices(
        choices, k=len(_engine.unpack_weights(_engine.read_weights()))
    )
    bot, game = Bot(weights=_engine.pack_weights(weights), nodes=20), Game(seed % 99, turns_left=12)
    while game.outcome is None:
        game.play(bot.choose(game))
    assert len(game.history) == 24


def test_objects_are_thread_safe():
    game, bot, env, steps = (
        Game(1),
        Bot(nodes=40),
        BatchEnv(8, "random"),
        Lawn.random(20, 1).steps(),
    )
    env.reset(seed=1)

    def run_worker(seed):
        rng, step_numbers = random.Random(seed), []
        for _ in range(100):
            with ignore_input_errors:
                game.undo() if rng.random() < 0.3 else game.play(bot.choose(game))
            assert env.step([rng.randrange(8)] * 8).masks.any(axis=1).all()
            step_numbers.append(next(steps).number)
        return step_numbers

    with ThreadPoolExecutor(4) as pool:
        assert sorted(chain.from_iterable(pool.map(run_worker, range(4)))) == list(range(1, 401))
    replayed = Game(1)
    for move in game.history:
        replayed.play(move)
    assert (replayed, replayed.key) == (game, game.key)
