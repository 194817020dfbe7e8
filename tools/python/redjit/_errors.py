"""The one exception that NumPy does not have."""


class UnsupportedError(ValueError, TypeError):
    """A kind of array, a type or an argument that redjit does not support."""

    __module__ = "redjit"
