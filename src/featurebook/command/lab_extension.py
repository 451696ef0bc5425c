"""A Jupyter server extension that makes JupyterLab's HTML export of a chapter readable.

That export sanitises by default, with a list of tags so short that paragraphs, headings and the
labels of tables come out as raw markup. It also drops the figures' alt text. For a notebook that
holds a featurebook cell, and for no other, this mends both.
"""

import nh3
from jupyter_server.serverapp import ServerApp
from markupsafe import Markup
from nbconvert.exporters import HTMLExporter
from nbconvert.preprocessors import Preprocessor
from nbformat import NotebookNode

from featurebook.command.chapters import is_own


def _drop_data_links(tag: str, attribute: str, value: str) -> str | None:
    """An image may hold its own bytes. A link may not, as they could be a page with a script."""
    if attribute == "href" and "data:" in "".join(value.split()).lower():
        return None
    return value


# The default tags are those of text, tables, images and <details>: none that runs or styles.
CLEANER = nh3.Cleaner(
    attributes=nh3.ALLOWED_ATTRIBUTES | {"*": {"class", "id", "title"}},
    url_schemes={"http", "https", "mailto", "data"},
    attribute_filter=_drop_data_links,
)


class ReadableChapter(Preprocessor):
    """Prepares one notebook. The server makes a new exporter, its parent, for each export."""

    def preprocess(
        self, nb: NotebookNode, resources: dict[str, object]
    ) -> tuple[NotebookNode, dict[str, object]]:
        if isinstance(self.parent, HTMLExporter) and any(map(is_own, nb.cells)):
            self.parent.register_filter("clean_html", CLEANER.clean)
            for cell in nb.cells:
                for output in cell.get("outputs", []):
                    _describe_figure(output)
        return nb, resources


def _describe_figure(output: NotebookNode) -> None:
    """Give the figure as HTML too, which the template prefers and which can carry alt text."""
    about = output.get("metadata", {}).get("image/png", {})
    if "alt" not in about or "image/png" not in output.data:
        return
    picture = Markup('<img src="data:image/png;base64,{}" alt="{}" width="{}">')
    html = picture.format(output.data["image/png"], about["alt"], about.get("width", ""))
    output.data["text/html"] = str(html)


def _load_jupyter_server_extension(server: ServerApp) -> None:
    """Jupyter calls this as it starts, because the file in jupyter_server_config.d asks it to."""
    exporter = server.web_app.settings["config"].HTMLExporter
    exporter.preprocessors.append(ReadableChapter)
