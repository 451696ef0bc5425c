"""The words that go with a figure."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Caption:
    """A figure's name and words. All are plain text, never markup.

    Attributes
    ----------
    name : str
        The figure is saved as `figures/<name>.png`.
    title : str
        What was found.
    hint : str
        How to read the figure.
    message : str
        What someone who cannot see the figure should know, beyond its title.
    """

    name: str
    title: str
    hint: str = ""
    message: str = ""

    @property
    def alt_text(self) -> str:
        title = self.title if self.title.endswith("?") else f"{self.title}."
        return f"{title} {self.message or self.hint}".strip()
