"""A player with placeholders for its parameters, and the variants that fill them in."""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import partial

from tulips._engine import SEARCH_SETTINGS
from tulips.players.spec import Command, Player, PlayerLike, Source, resolve_player
from tulips.tuning.parameters import MAX_PARAMETERS, Parameter, Values, format_decimal

# Text with `{name}` for each parameter, or a function from keyword arguments to a player.
type Template = str | Callable[..., PlayerLike]

_PLACEHOLDER_PATTERN = re.compile(r"(?<!\$)\{(\w+)\}")
_BUILT_IN_PATTERN = re.compile(r"([\w.+#@-]+=)?bot:")


def render_template(text: str, values: Values) -> str:
    """Replace each placeholder in `text` that names one of `values`."""
    return _PLACEHOLDER_PATTERN.sub(
        lambda match: format_decimal(values[match[1]]) if match[1] in values else match[0], text
    )


def format_label(template: Template, names: Sequence[str]) -> str:
    """Return `template` as text with a placeholder for each of `names`."""
    if isinstance(template, str):
        return template
    arguments = ", ".join(f"{name}={{{name}}}" for name in names)
    return f"{getattr(template, '__name__', type(template).__name__)}({arguments})"


def create_parameters(label: str, ranges: Mapping[str, Sequence[float]]) -> list[Parameter]:
    """Match `ranges` to the placeholders in `label`. An engine setting starts at its default."""
    placeholders = _PLACEHOLDER_PATTERN.findall(label)
    for name in placeholders:
        if name not in ranges and name.isidentifier():
            raise ValueError(f"{{{name}}} has no range: add one such as {name}=0.0..1.0")
    if not 1 <= len(ranges) <= MAX_PARAMETERS:
        raise ValueError(f"give 1 to {MAX_PARAMETERS} parameters to tune: 'CMD {{x}}' x=0.0..1.0")
    defaults = {
        name: default
        for setting, default, *_ in (SEARCH_SETTINGS if _BUILT_IN_PATTERN.match(label) else ())
        for name in re.findall(rf"[:,]\s*{setting}\s*=\s*\{{(\w+)\}}", label.replace("-", "_"))
    }
    parameters = [Parameter.from_range(name, ranges[name], defaults.get(name)) for name in ranges]
    for name in ranges:
        if name not in placeholders:
            raise ValueError(f"{label!r} has no {{{name}}}, so that parameter has no effect")
    return parameters


def get_base_spec(template: Template, start: Values) -> PlayerLike:
    """Return the player whose identity is recorded. A program keeps its placeholders."""
    if not isinstance(template, str):
        return template(**start)
    return render_template(template, start) if _BUILT_IN_PATTERN.match(template) else template


def create_variant(template: Template, values: Values, directory: str, base: Player) -> Player:
    """Return the player with `values`. A source player keeps the snapshot of `base`."""
    name = render_template(format_label(template, list(values)), values)
    if not isinstance(template, str):
        return resolve_player(template(**values), directory)._replace(name=name, spec=None)
    if isinstance(base, Command | Source):
        base = base.substitute(partial(render_template, values=values))
    else:
        base = resolve_player(name, directory)
    return base._replace(name=name, spec=render_template(base.spec or base.name, values))
