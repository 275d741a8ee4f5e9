"""One module for each format. A module in any folder here is found, and needs three things:

- `claims(source, options) -> bool`, which looks at a header and reads no further;
- `read(source, options, out)`, which writes tidy tables to an `Output`;
- `READS`, the type of source that it is offered: `Table`, `Workbook`, `File`, or `object` for
  a Python value.

A general format also sets `RANK`, to be asked after those of lower rank. The default is 0.
"""

import importlib
import pkgutil
from functools import cache
from types import ModuleType

from bouton.loaders.tidy import Options


@cache
def _modules() -> list[ModuleType]:
    found = pkgutil.walk_packages(__path__, f"{__name__}.")
    modules = [importlib.import_module(module.name) for module in found if not module.ispkg]
    return sorted(modules, key=lambda m: (getattr(m, "RANK", 0), m.__name__.rpartition(".")[2]))


def claiming(source: object, options: Options) -> ModuleType | None:
    """The first format that claims a source."""
    offered = (module for module in _modules() if isinstance(source, module.READS))
    return next((module for module in offered if module.claims(source, options)), None)
