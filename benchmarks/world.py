"""The WORLD vocoder, a baseline for the harmonizer's voices: `pip install pyworld` (compiles)."""

from importlib.machinery import PathFinder
from importlib.util import find_spec, module_from_spec
from types import ModuleType


def load_pyworld() -> ModuleType:
    """pyworld's compiled module. Its package imports `pkg_resources`, which setuptools dropped."""
    package = find_spec("pyworld")
    if package is None:
        raise SystemExit("This benchmark compares with WORLD: pip install pyworld")
    extension = PathFinder.find_spec("pyworld.pyworld", package.submodule_search_locations)
    module = module_from_spec(extension)
    extension.loader.exec_module(module)
    return module
