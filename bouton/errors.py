"""The errors that bouton raises on purpose. Each says where, what, and what to do."""


class BoutonError(Exception):
    """The root of bouton's errors. The command line prints one without a traceback."""

    exit_code = 1


class InputError(BoutonError, ValueError):
    """A file, an option or a query cannot be used as it is."""

    exit_code = 2


class ServerError(BoutonError):
    """Neo4j cannot be installed, started or reached, or a Dask cluster failed."""

    exit_code = 3


class RefusedError(BoutonError):
    """The work would lose or mix data, and needs an explicit option."""

    exit_code = 4


class BusyError(BoutonError):
    """Another writer holds the database."""

    exit_code = 5


class TooLargeError(BoutonError):
    """The work is past a stated limit, or would not fit in memory."""

    exit_code = 6


class TimeLimitError(TooLargeError):
    """A query ran past its time limit, and the server ended it."""
