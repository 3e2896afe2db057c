"""The kernel cache's key changes with whatever changes machine code, and with nothing else."""

import compileall
from types import ModuleType

import pytest

from physics.core.cache_key import cache_key
from tests.physics.core.test_kernels import COMPILED, PUBLIC, output

SOURCE = '''
import enum
import math
from typing import NamedTuple

import numba
import numpy as np

from physics.core.kernel import kernel, shared_kernel, stand_in

class Span(NamedTuple):
    low: float
    high: float

class Mode(enum.IntEnum):
    SOFT = 1

GRIP = 0.9
LIMITS = Span(-1.0, 1.0)
TABLE = np.array([1.0, 2.0])
UNUSED = 7
ROW = np.dtype([("load", "f8"), ("tire", [("width", "f8"), ("radius", "f8")])])
ARGUMENTS = [np.zeros(1, ROW), Span(0.0, 1.0), 3]
OPTIONS = {"fastmath": {"nsz", "arcp"}}

def load():
    return "not a kernel, though it is named like a slot"

def scaled_by(factor):
    return kernel(lambda x: factor * x)

double = scaled_by(2.0)

@numba.njit
def jitted(x):
    return x + 10

def named(x):
    pass

def chosen(x):
    return x + 20

def chosen_for_pairs(x):
    return named(x[0])

SOURCES = {"float64": chosen, "pair": chosen_for_pairs}
stand_in(named, lambda x: SOURCES[x.name])

@kernel
def leaf(x, bias=0.25):
    """Grips."""
    return GRIP * math.sin(x) + bias + TABLE[0] + Mode.SOFT + tolerances.EPSILON  # a comment

@shared_kernel
def branch(row):
    return min(leaf(row.load), LIMITS.high) + double(jitted(named(row.tire.width)))

def root(rows, span, count):
    return branch(rows[0])
'''


def key_of(source, epsilon=1e-9, path="one/kernels.py"):
    tolerances = ModuleType("tolerances")
    tolerances.EPSILON = epsilon
    names = {"__name__": "a_new_package.kernels", "tolerances": tolerances}
    exec(compile(source, path, "exec"), names)
    return cache_key(names["root"], names["ARGUMENTS"], names["OPTIONS"])


def edited(old, new):
    assert SOURCE.count(old) == 1
    return SOURCE.replace(old, new)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("GRIP * math", "GRIP + math"),
        ("math.sin", "math.cos"),
        ("GRIP = 0.9", "GRIP = 0.8"),
        ("Span(-1.0, 1.0)", "Span(-1.0, 1)"),
        ("[1.0, 2.0]", "[1.5, 2.0]"),
        ("SOFT = 1", "SOFT = 2"),
        ("bias=0.25", "bias=0.5"),
        ("scaled_by(2.0)", "scaled_by(3.0)"),
        ("x + 10", "x + 11"),
        ("x + 20", "x + 21"),
        ("@shared_kernel", "@kernel"),
        ("low: float\n    high: float", "high: float\n    low: float"),
        ('("width", "f8"), ("radius", "f8")', '("radius", "f8"), ("width", "f8")'),
        ('("load", "f8")', '("load", "i8")'),
        ("1.0), 3]", "1.0), 3.0]"),
        ('"nsz", "arcp"', '"nsz"'),
    ],
)
def test_an_edit_that_changes_machine_code_changes_the_key(old, new):
    assert key_of(edited(old, new)) != key_of(SOURCE)


def test_a_constant_read_from_another_module_is_in_the_key():
    assert key_of(SOURCE, epsilon=1e-6) != key_of(SOURCE)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("# a comment", "# another\n    # and more"),
        ("import enum", "\n\n\nimport enum"),
        ("Grips.", "Holds on."),
        ("UNUSED = 7", "UNUSED = 8"),
        ("not a kernel", "plain Python"),
        ("def root(", "@kernel\ndef unused():\n    pass\n\ndef root("),
        ("np.zeros(1, ROW), Span(0.0, 1.0), 3", "np.ones(9, ROW), Span(2.0, 3.0), 4"),
    ],
)
def test_any_other_edit_keeps_the_key_in_any_checkout(old, new):
    assert key_of(edited(old, new), path="two/kernels.py") == key_of(SOURCE)


def test_the_solvers_keys_do_not_depend_on_the_hash_seed_or_the_order_of_imports():
    code = """
import gc, physics.api, physics.lab
from physics.core.cache_key import cache_key
from physics.core.kernel import _OPTIONS, entry, register_inner, type_of
functions = [each._function for each in gc.get_objects() if isinstance(each, entry)]
print(*sorted(cache_key(each, (), (_OPTIONS, register_inner, type_of)) for each in functions))
"""
    first = output(code, PYTHONHASHSEED="1")
    assert first.split() and output("import physics.lab" + code, PYTHONHASHSEED="2") == first


@pytest.mark.parametrize("mode", [COMPILED, PUBLIC])
def test_a_frozen_game_with_no_source_files_gets_its_updated_physics(tmp_path, mode):
    def play(grip):
        sources = {
            "tire": f"from physics.core.kernel import kernel\nforce = kernel(lambda x: {grip} * x)",
            "step": "from physics.core.kernel import entry\nfrom tire import force\n"
            "@entry\ndef step(load): return force(load)",
        }
        for name, source in sources.items():
            (tmp_path / f"{name}.py").write_text(source)
            compileall.compile_file(tmp_path / f"{name}.py", force=True, legacy=True, quiet=1)
            (tmp_path / f"{name}.py").unlink()
        code = f"import sys; sys.path.append({str(tmp_path)!r}); import step; print(step.step(8.0))"
        return output(code, CONTACT_PATCH_CACHE=str(tmp_path / "cache"), **mode)

    assert [play(0.5), play(0.25)] == ["4.0\n", "2.0\n"]
