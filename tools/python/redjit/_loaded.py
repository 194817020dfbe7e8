"""Recognises other libraries' types without importing them: whoever holds a value has done that."""

import sys


def is_instance(value: object, module: str, *names: str) -> bool:
    """Whether `module` is loaded, and `value` is of one of its classes `names`."""
    library = sys.modules.get(module)
    if library is not None:
        for name in names:
            if isinstance(value, getattr(library, name, ())):
                return True
    return False
