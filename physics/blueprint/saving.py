"""Writes a blueprint as a preset: its own file, with only the lines that differ changed."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from os import PathLike
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit import items
from tomlkit.exceptions import TOMLKitError

from physics.blueprint import layers
from physics.blueprint.blueprint import Blueprint
from physics.blueprint.changes import Changes, Key, changed, difference, plain, stated
from physics.blueprint.layers import WHEEL_TABLES
from physics.core import files, library
from physics.core.errors import InputError, check_kind
from physics.core.fields import checked_flag
from physics.core.files import Table

STRINGS = r'"""(?:\\.|[^\\])*?"{3,5}', r"'''.*?'{3,5}", r'"(?:\\.|[^\\"])*"', r"'[^']*'"
COMMENTS = re.compile("|".join([*STRINGS, r"(#[^\n]*)"]), re.DOTALL)  # a string gives ""


def save_preset(blueprint: Blueprint, path: str | Path, replace: bool = False) -> None:
    """Saves a preset that loads as this blueprint. A file at `path` stays unless `replace` is set.

    The comments and layout are those of the file that the blueprint was loaded from.
    """
    check_kind("blueprint", blueprint, Blueprint)
    check_kind("path", path, str, PathLike)
    path, replace = files.with_home(path).absolute(), checked_flag("replace", replace)
    files.write_atomically(path, preset_text(blueprint, path), replace)


def preset_text(blueprint: Blueprint, path: Path) -> str:
    """What a file at `path` must say to load as this blueprint."""
    wanted = _resolved(plain(blueprint.table))
    with suppress(InputError):  # the file may have been broken or deleted since it was loaded
        for text in _edited_texts(blueprint.path, path, wanted):
            with suppress(InputError):
                if not difference(_table_of(text, path), wanted):
                    return text
    return tomlkit.dumps({"format": files.FORMAT} | _with_links(wanted, path))


def _edited_texts(source: Path, path: Path, wanted: Table) -> Iterator[str]:
    """The texts to try: the file with its `extends`, and then with its base written into it.

    The second is needed because a file can neither unset a value of its base nor extend itself.
    """
    original = files.read_text(source)
    text, line_end = original.replace("\r\n", "\n"), "\r\n" if "\r\n" in original else "\n"
    own = files.parse(text, source)
    for keeps_base in (True, False) if "extends" in own else (False,):
        with suppress(TOMLKitError, InputError):
            links: dict[Key, str | None] = {} if keeps_base else {("extends",): None}
            if source.parent != path.parent:
                links |= {key: _link(stated(wanted, key), path) for key in _links(own)}
                if keeps_base:
                    links[("extends",)] = _link(layers.read_layers(source)[-2][0], path)
            moved = _rewritten(text, links)
            changes = difference(_table_of(moved, path), wanted)
            changes |= {key: _link(changes[key], path) for key in _links(wanted) if key in changes}
            yield _rewritten(moved, changes).replace("\n", line_end)


def _rewritten(text: str, changes: Changes) -> str:
    for key, value in changes.items():
        document = tomlkit.parse(text)  # anew each time, since `_write` reorders its lines
        is_new = stated(document, key) is None
        _write(document, key, value)
        if is_new or value is None:
            _tidy_inline_table(document, key)
        text = _with_lost_comments(text, document.as_string())
    return text


def _with_lost_comments(before: str, after: str) -> str:
    """A comment that went with a value gets a line of its own, where the texts begin to differ."""
    lost = Counter(filter(None, COMMENTS.findall(before))) - Counter(COMMENTS.findall(after))
    pairs = zip(before, after, strict=False)
    same = next((place for place, (old, new) in enumerate(pairs) if old != new), len(after))
    place = after.rfind("\n", 0, same) + 1
    return after[:place] + "".join(f"{comment}\n" for comment in lost.elements()) + after[place:]


def _table_of(text: str, path: Path) -> Table:
    """What would be loaded from `path`, if it held `text`."""
    texts = [(path, text)]
    if base := files.parse(text, path).get("extends"):
        found = library.find(base, "vehicles", "trailers", beside=path.parent)
        texts[:0] = layers.read_layers(found, (path.resolve(),))
    return _resolved(layers.stacked(texts))


def _links(table: Table) -> list[Key]:
    """The keys of the values that name other files."""
    return [("trailer",)] * bool(table.get("trailer")) + layers.file_keys(table)


def _resolved(table: Table) -> Table:
    """The table with each file that it names in one canonical spelling, for comparing."""
    return changed(table, {key: str(Path(stated(table, key)).resolve()) for key in _links(table)})


def _with_links(table: Table, path: Path) -> Table:
    return changed(table, {key: _link(stated(table, key), path) for key in _links(table)})


def _link(named: str | Path | None, path: Path) -> str | None:
    """How a file at `path` names another: as a preset, from its own folder, or in full."""
    if not named:
        return None
    target, folder = Path(named).resolve(), path.parent.resolve()
    for name, file in library.catalog("vehicles", "trailers").items():
        if file.resolve() == target:
            return name
    return (target.relative_to(folder) if target.is_relative_to(folder) else target).as_posix()


def _write(document: tomlkit.TOMLDocument, key: Key, value: Any) -> None:
    """Sets or removes one value, in the deepest table of its key that the file already has."""
    table: Any = document
    depth, is_inline = 0, False
    while depth < len(key) - 1 and isinstance(table.get(key[depth]), dict):
        table, depth = table[key[depth]], depth + 1
        is_inline = is_inline or isinstance(table, items.InlineTable)
    name, rest = key[depth], key[depth + 1 :]
    if value is None:
        if not rest:
            table.pop(name, None)
        return
    for place in reversed(range(depth + 1, len(key))):
        has_header = not is_inline and _has_header(key[:place])
        inner = tomlkit.table() if has_header else tomlkit.inline_table()
        inner[key[place]] = value
        value = inner
    is_new = name not in table
    table[name] = value
    if is_new and isinstance(table, items.Table):
        _move_above_comments(table.value.body, name)


def _tidy_inline_table(table: Any, key: Key) -> None:
    """Rebuilds an inline table, which tomlkit spaces raggedly when a key is added or removed."""
    for name in key[:-1]:
        inner = table.get(name)
        if isinstance(inner, items.InlineTable):
            table[name] = tomlkit.value(_inline_text(inner))
        if isinstance(inner, items.InlineTable) or not isinstance(inner, dict):
            return
        table = inner


def _inline_text(value: Any) -> str:
    if not isinstance(value, dict):
        return str(tomlkit.item(value).as_string())
    pairs = [f"{tomlkit.key(name).as_string()} = {_inline_text(value[name])}" for name in value]
    return f"{{ {', '.join(pairs)} }}" if pairs else "{}"


def _move_above_comments(lines: list[tuple[items.Key | None, items.Item]], name: str) -> None:
    """Moves a new key above a table's trailing comments, which belong to the next table."""
    place = max(place for place, (key, _) in enumerate(lines) if key and key.key == name)
    while place and lines[place - 1][0] is None:
        lines[place - 1 : place + 1] = lines[place], lines[place - 1]
        place -= 1


def _has_header(key: Key) -> bool:
    """Whether presets write this table under a header, as `[axles.front.wheels]`."""
    is_of_wheels = len(key) == 3 and key[2] in WHEEL_TABLES
    return len(key) == 1 or (key[0] == "axles" and (len(key) == 2 or is_of_wheels))
