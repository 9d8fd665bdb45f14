"""Errors that are shown to the user as one clear message."""


class UserError(Exception):
    """Bad usage, config or state. The command ends with status 2."""


class StoreError(UserError):
    """The state database cannot be read or written."""


class ModelError(Exception):
    """No usable answer. The text may be logged: it holds no token and no conversation."""


class OverBudgetError(ModelError):
    """The day's requests to a model are used up."""


def fault_of(error: Exception) -> str:
    """The kind and place of an unforeseen error. Its message might quote the agent's text."""
    import traceback

    frame = traceback.extract_tb(error.__traceback__)[-1]
    place = "/".join(frame.filename.split("/")[-2:])
    return f"{type(error).__name__} at {place}:{frame.lineno}"
