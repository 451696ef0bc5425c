"""The tutorial's figures. Each function returns a Figure whose label is its alt text."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from scipy import special

from featurebook.canvas import GREY, INK, Classes, as_percent, canvas, label, plain, room_for
from featurebook.diagnostics import bands
from featurebook.verdicts import WORDS, listed, mark, percent

DASHES = ("-", "--", ":")
VERDICT_COLOURS = {"better": "#00694d", "worse": "#b03a00"}
KINDS = {
    "density": ("Densities, by class", "Little overlap marks a useful column.", "value", "density"),
    "box": ("Box plots, by class", "A box is the middle half; its line is the median.", "value"),
    "qq": ("QQ plots, by class", "Normal values follow their line.", "normal quantile", "value"),
}
MESSAGES: dict[str, tuple[str, Callable]] = {
    "density": ("The class means differ", lambda groups: np.ptp([g.mean() for g in groups])),
    "box": ("The classes' spreads differ", lambda groups: np.ptp([g.std() for g in groups])),
    "qq": (
        "A class's mean and median differ",
        lambda gs: max(abs(np.median(g) - g.mean()) for g in gs),
    ),
}


def _described(figure: Figure, message: str) -> Figure:
    figure.set_label(message)
    return figure


def _density(ax: Any, values: np.ndarray, span: float, style: dict[str, Any]) -> None:
    width = max(1.06 * values.std() * len(values) ** -0.2, span / 100) or 1
    grid = np.linspace(values.min() - 2 * width, values.max() + 2 * width, 120)
    height = np.exp(-0.5 * ((grid[:, None] - values) / width) ** 2).mean(axis=1) / width
    height /= np.sqrt(2 * np.pi)
    ax.plot(grid, height, markevery=[int(height.argmax())], ms=5, **style)
    ax.fill_between(grid, height, color=style["color"], alpha=0.12, lw=0)


def _box(ax: Any, values: np.ndarray, level: int, colour: str) -> None:
    low, middle, high = np.percentile(values, [25, 50, 75])
    inside = np.abs(values - (low + high) / 2) <= 2 * (high - low)
    whiskers = values[inside].min(initial=low), values[inside].max(initial=high)
    ax.plot(whiskers, [-level] * 2, color=colour, lw=1)
    ax.fill_between([low, high], -level - 0.3, -level + 0.3, color=colour, zorder=2)
    ax.plot([middle] * 2, [-level - 0.3, -level + 0.3], color=INK, lw=1.3)
    ax.plot(values[~inside], np.full(np.sum(~inside), -level), ".", color=colour, ms=3)


def distributions(X: pd.DataFrame, y: Any, kind: str, title: str = "") -> Figure:
    """One panel a column, split by class. `kind` is "density", "box" or "qq"."""
    classes, (heading, hint, *axis_names), found = Classes(y), KINDS[kind], {}
    (message, measure), names = MESSAGES[kind], [plain(name, 16) for name in classes.key]
    size = (max(1, 0.14 * len(names)), room_for(names)) if kind == "box" else (1.5, 0.8)
    layout: Any = {"height": size[0], "margins": (size[1], 0.55), "gaps": (0.6, 0.95)}
    figure, axes = canvas(title or heading, hint + classes.note, list(X), classes.key, **layout)
    for ax, (name, column) in zip(axes, X.items(), strict=True):
        groups, everyone = classes.split(column), classes.pick(column)
        found[name] = measure(groups) / (everyone.std() or 1)
        for i, (values, style) in enumerate(zip(groups, classes.looks, strict=True)):
            if kind == "density":
                _density(ax, values, np.ptp(everyone), style)
            elif kind == "box":
                _box(ax, values, i, style["color"])
            else:
                normal = special.ndtri((np.arange(len(values)) + 0.5) / len(values))
                ax.plot(normal, np.sort(values), ls="", ms=2.5, mew=0, **style)
                ax.plot(normal, values.mean() + values.std() * normal, style["color"], lw=0.7)
        if kind != "qq":
            ticks = names if kind == "box" and ax.get_subplotspec().is_first_col() else []
            ax.set_yticks(-np.arange(len(ticks)), ticks)
    label(axes, *axis_names)
    best = max(found, key=lambda name: found[name])
    size_text = f"{found[best]:.2f} times the column's standard deviation"
    return _described(figure, f"{message} most in {mark(best)}, by {size_text}.")


def scatter_matrix(X: pd.DataFrame, y: Any) -> Figure:
    classes, size = Classes(y), X.shape[1] - 1
    hint = "A slanted or curved band is a relationship; a shapeless cloud is none." + classes.note
    layout = {"height": min(3, 4.6 / size), "gaps": (0.2, 0.2), "sharex": "col", "sharey": "row"}
    figure, axes = canvas("Each pair of columns", hint, [""] * size**2, classes.key, size, **layout)
    for (row, column), ax in zip(np.ndindex(size, size), axes, strict=True):
        if column > row:
            ax.remove()
            continue
        classes.scatter(ax, X.iloc[:, column], X.iloc[:, row + 1], size=2.4)
        label([ax], X.columns[column] if row == size - 1 else "", X.columns[row + 1])
    r = np.abs(np.triu(X.iloc[classes.rows].corr().fillna(0), 1))
    pair = X.columns[list(np.unravel_index(r.argmax(), r.shape))]
    return _described(figure, f"Of these pairs, {listed(pair)} lie closest to a straight line.")


def heatmap(table: pd.DataFrame, title: str, hint: str) -> Figure:
    """Correlations (fractions) or a confusion matrix (counts), written in coloured cells."""
    import seaborn as sns  # slow to import, and needed for this figure only

    counts, size = table.to_numpy().dtype.kind == "i", len(table)
    room, few = room_for(table.index, 24) + 0.2 * counts, size <= 5
    names = [plain(name, 24, 3 if few else 1) for name in table]
    below = [plain(name, int(13 * (7.4 - room) / size), 3) for name in table] if few else names
    depth = 0.3 + 0.15 * max(name.count("\n") + 1 for name in below) if few else 0.75 * room
    layout = {"height": min(0.8 + 0.3 * size, 6.5), "margins": (room, depth + 0.2 * counts)}
    figure, (ax,) = canvas(title, hint, **layout)
    shades = table.div(table.sum(axis=1).clip(lower=1), axis=0) if counts else table
    text = size <= 20 and table.map(("{:,}" if counts else "{:z.2f}").format).to_numpy()
    style = {"cmap": "Blues", "vmin": -0.08} if counts else {"cmap": "vlag", "vmin": -1}
    style |= dict.fromkeys(["cbar", "xticklabels", "yticklabels"], False)
    sns.heatmap(shades.to_numpy(), annot=text, fmt="", vmax=1, linewidths=1, ax=ax, **style)
    slant = {} if few else {"rotation": 50, "ha": "right", "rotation_mode": "anchor"}
    ax.set_xticks(np.arange(size) + 0.5, below, **slant)
    ax.set_yticks(np.arange(size) + 0.5, names, rotation=0)
    label([ax], table.columns.name or "", table.index.name or "")
    off = np.abs(table.to_numpy()) * ~np.eye(size, dtype=bool)
    row, column = np.unravel_index(off.argmax(), off.shape)
    largest = (
        f"The largest value off the diagonal is {table.iloc[row, column]:.{0 if counts else 2}f}"
    )
    return _described(
        figure,
        f"{largest}, for {table.index[row]} and {table.columns[column]}."
        if off.any()
        else "Every cell off the diagonal is zero.",
    )


def ranges(panels: Mapping[str, pd.DataFrame], y: Any, title: str) -> Figure:
    """The same columns under several scalings."""
    classes, names = Classes(y), list(next(iter(panels.values())))
    hint = "Compare the widths of the boxes." + " Each panel has its own axis." * (len(panels) > 1)
    layout = {"height": 0.3 * len(names) + 0.2, "margins": (room_for(names, 22), 0.55)}
    figure, axes = canvas(
        title, hint + classes.note, list(panels), columns=3, sharey=True, **layout
    )
    for ax, frame in zip(axes, panels.values(), strict=True):
        for level, name in enumerate(names):
            _box(ax, classes.pick(frame[name]), level, "#9aa4af")
    axes[0].set_yticks(-np.arange(len(names)), [plain(name, 22) for name in names])
    label(axes, "value")
    boxes = {
        n: f.iloc[classes.rows].quantile([0.25, 0.75]).diff().iloc[1] for n, f in panels.items()
    }
    runs = (
        f"{n}{n and ': '}box widths run from {b.min():.2g} to {b.max():.2g}."
        for n, b in boxes.items()
    )
    return _described(figure, " ".join(runs))


def curves(
    x: pd.Series,
    response: pd.Series,
    y: Any,
    fits: Mapping[str, Callable],
    title: str,
    beyond: float = 0,
) -> Figure:
    """Up to three fits over the data, continued `beyond` times its range on either side."""
    classes = Classes(y)
    lines = {
        name: {"color": INK, "ls": dashes, "lw": 1.6}
        for name, dashes in zip(fits, DASHES, strict=False)
    }
    hint = (
        "The shaded areas hold no data: there a curve is a guess."
        if beyond
        else "A good fit runs through the middle of the points along its whole length."
    )
    figure, (ax,) = canvas(title, hint + classes.note, key=classes.key | lines, height=3.1)
    classes.scatter(ax, x, response)
    ends = x if beyond else classes.pick(x)
    low, high, (bottom, top) = ends.min(), ends.max(), ax.get_ylim()
    grid = np.linspace(low - beyond * (high - low), high + beyond * (high - low), 300)
    for name, fit in fits.items():
        ax.plot(grid, fit(grid), **lines[name])
    if beyond:
        ax.axvspan(grid[0], low, color=GREY, alpha=0.1, lw=0)
        ax.axvspan(high, grid[-1], color=GREY, alpha=0.1, lw=0)
        ax.set(
            xlim=grid[[0, -1]],
            ylim=(bottom - (top - bottom) * beyond, top + (top - bottom) * beyond),
        )
    label([ax], x.name, response.name)
    runs = (
        f"{name} runs from {fit(grid)[0]:z.3g} to {fit(grid)[-1]:z.3g}"
        for name, fit in fits.items()
    )
    return _described(figure, f"From left to right, the {'; the '.join(runs)}.")


def class_curves(
    x: pd.Series, response: pd.Series, y: Any, pooled: Any, by_class: Mapping[Any, Any]
) -> Figure:
    classes, title = Classes(y), f"{response.name} on {x.name}: one curve, or one for each class"
    hint = "Where the classes' curves part, the pair of columns tells the classes apart."
    panels = ["One curve for all rows", "One curve for each class"]
    figure, axes = canvas(title, hint + classes.note, panels, classes.key, sharex=True, sharey=True)
    for ax in axes:
        classes.scatter(ax, x, response, size=2.6)
    fits = [(axes[0], pooled, classes.pick(x), INK)]
    fits += [
        (axes[1], *fit)
        for fit in zip(
            by_class.values(),
            classes.split(x),
            (style["color"] for style in classes.looks),
            strict=True,
        )
    ]
    for ax, curve, span, colour in fits:
        grid = np.linspace(span.min(), span.max(), 200)
        for outline, width in ((INK, 2.8), (colour, 1.6)):
            ax.plot(grid, curve(grid), color=outline, lw=width, scaley=False)
    axes[0].autoscale_view()
    label(axes, x.name, response.name)
    left = sum(curve.unexplained for curve in by_class.values()) / (pooled.total or 1)
    return _described(
        figure,
        f"One curve leaves {percent(1 - pooled.r2)} unexplained, and the classes' own curves {percent(left)}.",
    )


def residuals(
    x: pd.Series,
    panels: Mapping[str, Any],
    y: Any,
    title: str,
    name: str = "residual",
    hint: str = "",
) -> Figure:
    """Values against the predictor, with a zero line and a smoother (the mean in 12 bands)."""
    classes, smoother = Classes(y), {"color": INK, "lw": 1.6}
    hint = hint or "Healthy: an even band around zero, with a flat local mean."
    key = classes.key | {"local mean": smoother}
    figure, axes = canvas(
        title,
        hint + classes.note,
        list(panels),
        key,
        height=2.6 if len(panels) < 3 else 1.9,
        sharex=True,
        sharey=True,
    )
    drifts = []
    for ax, (panel, values) in zip(axes, panels.items(), strict=True):
        classes.scatter(ax, x, values, size=2.6)
        local = bands(classes.pick(x), classes.pick(values), 12)
        ax.axhline(0, color=GREY, lw=0.8)
        ax.plot(local["centre"], local["mean"], **smoother)
        ax.tick_params(labelbottom=True)
        drifts.append(
            f"{panel}: the local mean runs between {local['mean'].min():z.2g} and {local['mean'].max():z.2g}."
        )
    label(axes, x.name, name)
    return _described(figure, " ".join(drifts))


def pairs(panels: Mapping[str, pd.DataFrame], y: Any, title: str, hint: str) -> Figure:
    """A scatter plot of each two-column table."""
    classes = Classes(y)
    figure, axes = canvas(title, hint + classes.note, list(panels), classes.key, gaps=(0.85, 0.8))
    for ax, frame in zip(axes, panels.values(), strict=True):
        classes.scatter(ax, frame.iloc[:, 0], frame.iloc[:, 1], size=3.4)
        ax.set(xlabel=plain(frame.columns[0], 40, 2), ylabel=plain(frame.columns[1], 38, 2))
    r = (
        f"{name}: {listed(frame)} have correlation {frame.corr().fillna(0).iloc[0, 1]:z.2f}."
        for name, frame in panels.items()
    )
    return _described(figure, " ".join(r))


def boundaries(panels: Mapping[str, tuple[pd.DataFrame, Any]], y: Any, title: str) -> Figure:
    """Each two-column table, over the regions that its model gives to each class code."""
    hint = "A point on another class's background is a mistake."
    figure = pairs({name: frame for name, (frame, _) in panels.items()}, y, title, hint)
    classes, wrong = Classes(y), []
    shades = ListedColormap(classes.palette)
    for ax, (name, (frame, model)) in zip(figure.axes, panels.items(), strict=True):
        extent = (*ax.get_xlim(), *ax.get_ylim())
        grid = np.stack(
            np.meshgrid(np.linspace(*extent[:2], 200), np.linspace(*extent[2:], 200)), -1
        )
        regions = model.predict(grid.reshape(-1, 2)).reshape(200, 200)
        ax.imshow(
            regions,
            shades,
            vmin=0,
            vmax=shades.N,
            extent=extent,
            origin="lower",
            aspect="auto",
            alpha=0.16,
            interpolation="nearest",
        )
        mistakes = model.predict(frame.to_numpy()) != y.cat.codes
        wrong.append(f"{name}: {percent(mistakes.mean())} of the points are in the wrong region.")
    return _described(figure, " ".join(wrong))


def dots(scores: pd.DataFrame, value: str, by: str, title: str, **options: Any) -> Figure:
    """A line of dots and a mean for each `by`. Options: `panel`, `hint` and `guessing`."""
    panel, guessing = options.get("panel"), options.get("guessing")
    hint = options.get("hint", "Lower is better. Dots are held-out folds; the bar is their mean.")
    scores = scores.replace({column: WORDS for column in (by, panel) if column})
    groups = dict(list(scores.groupby(panel, sort=False))) if panel else {"": scores}
    names, means = list(scores[by].unique()), []
    # A distant baseline would squeeze the dots into a corner, so it is then only quoted.
    near = guessing is not None and guessing < 1.5 * scores[value].max()
    hint += f" Guessing: {percent(guessing)}{' (dashed)' * bool(near)}." if guessing else ""
    layout = {"height": 0.45 * len(names) + 0.1, "margins": (room_for(names, 18), 0.55)}
    figure, axes = canvas(title, hint, list(groups), columns=3, sharex=True, sharey=True, **layout)
    for ax, (heading, group) in zip(axes, groups.items(), strict=True):
        for name, part in group.groupby(by, sort=False):
            level, mean = -names.index(name), part[value].mean()
            verdict = part.verdict.iloc[0] if "verdict" in part else ""
            colour = VERDICT_COLOURS.get(verdict, INK)
            jitter = np.linspace(-0.13, 0.13, len(part) + 2)[1:-1]
            ax.plot(part[value], level + jitter, "o", color=colour, ms=3.5, mew=0, alpha=0.3)
            ax.plot(mean, level, "|", color=colour, ms=12, mew=2)
            text = percent(mean) + f" ({verdict})" * (verdict not in ("", "reference"))
            where = {"transform": ax.get_yaxis_transform(), "size": 8.3, "color": colour}
            ax.text(0.03, level + 0.27, text, **where)
            means.append(f"{name}{heading and ', '}{heading}: {text}")
        if near:
            ax.axvline(guessing, color=GREY, ls="--", lw=1, alpha=0.6)
        as_percent(ax.xaxis)
        ax.tick_params(labelbottom=True)
    axes[0].set_yticks(-np.arange(len(names)), [plain(name, 18, 3) for name in names])
    axes[0].set(ylim=(0.65 - len(names), 0.65))
    label(axes, WORDS.get(value, value))
    return _described(figure, f"Mean {WORDS.get(value, value)}. {'; '.join(means[:18])}.")
