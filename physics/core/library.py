"""Finding presets by name, among the built-in ones and those in the user's folder."""

import os
from functools import cache
from pathlib import Path
from typing import Literal

import platformdirs

import presets
from physics.core.errors import InputError, nearest
from physics.core.files import with_home

Kind = Literal["vehicles", "trailers", "surfaces"]
BUILT_IN = Path(presets.__file__).parent
VISIBLE_TOML = "[!.]*.[tT][oO][mM][lL]"  # macOS and editors leave hidden twins beside a file

RESERVED = {
    *("coupe", "motorcycle", "offroader", "rally", "sedan", "semi", "tank", "truck"),
    *("semi_trailer", "utility_trailer"),
    *("asphalt", "dirt", "grass", "gravel", "ice", "mud", "sand", "snow", "wet_asphalt"),
}
"""Names that always mean the built-in preset. Any other may be a user's from before we took it."""


def user_folder() -> Path:
    """Where the user's settings and own presets are. `CONTACT_PATCH_HOME` moves it."""
    home = os.environ.get("CONTACT_PATCH_HOME")
    return Path(home or platformdirs.user_config_dir("contact-patch", appauthor=False))


def name_key(name: str) -> str:
    """A name without its letter case, and with underscores for its spaces and hyphens."""
    return "_".join(name.casefold().replace("-", " ").split())


def catalog(*kinds: Kind) -> dict[str, Path]:
    """Each preset's file by its name. A user's file wins, unless the name is reserved."""
    built_in, own = _built_in(kinds), _listed(user_folder(), kinds)
    hidden = RESERVED & built_in.keys()
    return dict(sorted((built_in | {name: own[name] for name in own.keys() - hidden}).items()))


def _listed(root: Path, kinds: tuple[Kind, ...]) -> dict[str, Path]:
    files = (path for kind in kinds for path in (root / kind).glob(VISIBLE_TOML))
    return {name_key(path.stem): path for path in files}


@cache
def _built_in(kinds: tuple[Kind, ...]) -> dict[str, Path]:
    return _listed(BUILT_IN, kinds)


def find(name: str | Path, *kinds: Kind, beside: Path = Path()) -> Path:
    """The file for a preset's name, in any letter case, or for a path from `beside`."""
    noun = kinds[0].removesuffix("s")
    if not isinstance(name, str | os.PathLike):
        raise InputError(f"A {noun} must be a name or the path of a file, not {name!r}.")
    path = Path(name)
    if not isinstance(name, str) or path.suffix.casefold() == ".toml" or len(path.parts) > 1:
        return beside / with_home(path)
    is_ours = name_key(name) in RESERVED or beside.is_relative_to(BUILT_IN)
    known = _built_in(kinds) if is_ours and name_key(name) in _built_in(kinds) else catalog(*kinds)
    if name_key(name) not in known:
        files = [file.name for file in beside.glob(VISIBLE_TOML) if file.stem == name]
        offer = nearest(name, files or known)
        raise InputError(f"There is no {noun} named '{name}'. {offer}")
    return known[name_key(name)]
