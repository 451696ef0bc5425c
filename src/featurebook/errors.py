"""The one error that featurebook raises for input it cannot use."""


class InputError(ValueError):
    """A table or parameter cannot be used. The message names the cause and the remedy.

    A message names a parameter in backticks, as in "Name the class with `target`". The command
    shows that as the flag --target. Users' own text goes in single quotes.
    """

    def _render_traceback_(self) -> list[str]:
        """What Jupyter shows in place of a traceback: the fault is in the input, not the code."""
        return [str(self)]
