"""The errors that users see. Each message is one sentence that says what to do."""


class SpallscopeError(Exception):
    """The root of every expected failure."""


class InputError(SpallscopeError, ValueError):
    """A signal, setting or set of recordings cannot be used as given."""


class ReadError(SpallscopeError):
    """A file is missing, damaged, unsupported or beyond a limit."""


class MissingRateError(InputError):
    """Neither the file nor the user gave a sampling rate."""


class AmbiguousChannelError(InputError):
    """A file holds several channels, and none was chosen."""


class StorageError(SpallscopeError):
    """A project, model, setting or export cannot be opened or saved."""


class Cancelled(Exception):
    """The user stopped the work. It is no failure, so code that carries on past one bad file does not catch it."""
