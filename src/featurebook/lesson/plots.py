"""The tutorial's figures. Each function returns a Figure whose label is its message."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from scipy import special

from featurebook.lesson.canvas import (
    GREY,
    INK,
    PALE,
    Classes,
    canvas,
    label,
    look,
    name_rows,
    plain,
    room_for,
)
from featurebook.lesson.diagnostics import slices
from featurebook.evaluation.verdicts import WORDS, listed, mark, percent

Frames = Mapping[str, pd.DataFrame]
LINES = [{"color": INK, "lw": 1.6, "ls": dashes} for dashes in ("-", "--", ":")]
VERDICT_COLOURS = {"better": "#00694d", "worse": "#b03a00"}
KINDS = {
    "density": ("Densities, by class", "Little overlap marks a useful column.", "value", "density"),
    "box": ("Box plots, by class", "A box is the middle half; its line is the median.", "value"),
    "qq": ("QQ plots, by class", "Normal values follow their line.", "normal quantile", "value"),
}
MESSAGES: dict[str, tuple[str, Callable]] = {
    "density": ("the class means", lambda groups: np.ptp([g.mean() for g in groups])),
    "box": ("the classes' spreads", lambda groups: np.ptp([g.std() for g in groups])),
    "qq": ("a class's mean and median", lambda gs: max(abs(np.median(g) - g.mean()) for g in gs)),
}


def _saying(figure: Figure, *sentences: str) -> Figure:
    figure.set_label(" ".join(sentences))
    return figure


def _signed(power: float) -> Callable:
    return lambda values: np.sign(values) * np.abs(values) ** power


def _density(ax: Any, values: np.ndarray, span: float, style: dict[str, Any]) -> None:
    width = max(1.06 * values.std() * len(values) ** -0.2, span / 100) or 1
    grid = np.linspace(values.min() - 2 * width, values.max() + 2 * width, 120)
    height = np.exp(-0.5 * ((grid[:, None] - values) / width) ** 2).mean(axis=1)
    height /= width * np.sqrt(2 * np.pi)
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
    (subject, measure), layout = MESSAGES[kind], {"height": 1.5}
    if kind == "box":
        layout = {"height": max(1, 0.14 * len(classes.names)), "left": room_for(classes.names, 16)}
    figure, axes = classes.canvas(title or heading, hint, X, across=0.6, **layout)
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
            name_rows(ax, classes.names * (kind == "box" and ax in axes[::2]), 16)
    label(axes, *axis_names)
    name, size = max(found.items(), key=lambda item: item[1])
    by = f"by {size:.2f} times that column's standard deviation."
    return _saying(figure, f"Among the plotted columns, {subject} differ most in {mark(name)},", by)


def scatter_matrix(X: pd.DataFrame, y: Any) -> Figure:
    classes, size = Classes(y), X.shape[1] - 1
    hint = "A slanted or curved band is a relationship; a shapeless cloud is none."
    layout = {"columns": size, "height": min(3, 4.6 / size), "across": 0.2, "down": 0.2}
    shared = {"sharex": "col", "sharey": "row"}
    figure, axes = classes.canvas("Each pair of columns", hint, [""] * size**2, **layout, **shared)
    for (row, column), ax in zip(np.ndindex(size, size), axes, strict=True):
        if column > row:
            ax.remove()
            continue
        classes.scatter(ax, X.iloc[:, column], X.iloc[:, row + 1], size=2.4)
        label([ax], X.columns[column] if row == size - 1 else "", X.columns[row + 1])
    r = np.triu(X.iloc[classes.rows].corr().fillna(0).abs() + 1, 1)
    pair = X.columns[list(np.unravel_index(r.argmax(), r.shape))]
    return _saying(figure, f"Of these pairs, {listed(pair)} lie closest to a straight line.")


def heatmap(table: pd.DataFrame, title: str, hint: str) -> Figure:
    """Correlations (fractions) or a confusion matrix (counts), written in coloured cells."""
    import seaborn as sns  # slow to import, and needed for this figure only

    counts, size = table.to_numpy().dtype.kind == "i", len(table)
    left, few = room_for(table.index, 24) + 0.2 * counts, size <= 5
    names = [plain(name, 24, 3 if few else 1) for name in table]
    below = [plain(name, int(13 * (7.4 - left) / size), 3) for name in table] if few else names
    depth = 0.3 + 0.15 * max(name.count("\n") + 1 for name in below) if few else 0.75 * left
    height, bottom = min(0.8 + 0.3 * size, 6.5), depth + 0.2 * counts
    figure, (ax,) = canvas(title, hint, height=height, left=left, bottom=bottom)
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
    a, b, value = mark(table.index[row]), mark(table.columns[column]), table.iloc[row, column]
    if not counts:
        return _saying(figure, f"The strongest is {value:z.2f}, between {a} and {b}.")
    worst = f"Of {off.sum():,} wrong, the largest group is {value:,} of class {a} taken for {b}."
    return _saying(figure, worst if off.any() else "No row is misclassified.")


def ranges(panels: Frames, y: Any, title: str) -> Figure:
    """The same columns under several scalings."""
    classes, names, found = Classes(y), list(next(iter(panels.values()))), []
    hint = "Compare the widths of the boxes." + " Each panel has its own axis." * (len(panels) > 1)
    layout = {"columns": 3, "height": 0.3 * len(names) + 0.2, "left": room_for(names, 22)}
    figure, axes = classes.canvas(title, hint, panels, None, sharey=True, **layout)
    for ax, (panel, frame) in zip(axes, panels.items(), strict=True):
        for level, name in enumerate(names):
            _box(ax, classes.pick(frame[name]), level, PALE)
        widths = frame.iloc[classes.rows].quantile([0.25, 0.75]).diff().iloc[1]
        found.append(f"Box widths, {panel or 'as given'}: {min(widths):.2g} to {max(widths):.2g}.")
    name_rows(axes[0], names, 22)
    label(axes, "value")
    return _saying(figure, *found)


def curves(x: Any, response: Any, y: Any, fits: Mapping, title: str, beyond: float = 0) -> Figure:
    """Up to three fits over the data, continued `beyond` times its range on either side."""
    classes, lines, found = Classes(y), dict(zip(fits, LINES, strict=False)), []
    hint = "A good fit runs through the middle of the points along its whole length."
    hint = "The shaded areas hold no data: there a curve is a guess." if beyond else hint
    figure, (ax,) = classes.canvas(title, hint, [""], lines, height=3.1)
    classes.scatter(ax, x, response)
    ends = x if beyond else classes.pick(x)
    low, high, (bottom, top) = ends.min(), ends.max(), ax.get_ylim()
    grid = np.linspace(low - beyond * (high - low), high + beyond * (high - low), 300)
    for name, fit in fits.items():
        ax.plot(grid, fitted := fit(grid), **lines[name])
        found.append(f"The {name} runs from {fitted[0]:z.3g} to {fitted[-1]:z.3g}.")
    if extra := (top - bottom) * beyond:
        ax.axvspan(grid[0], low, color=GREY, alpha=0.1, lw=0)
        ax.axvspan(high, grid[-1], color=GREY, alpha=0.1, lw=0)
        ax.set(xlim=grid[[0, -1]], ylim=(bottom - extra, top + extra))
    label([ax], x.name, response.name)
    return _saying(figure, *found)


def class_curves(x: Any, response: Any, y: Any, pooled: Any, by_class: Mapping) -> Figure:
    classes, title = Classes(y), f"{response.name} on {x.name}: one curve, or one for each class"
    hint = "Where the classes' curves part, the pair of columns tells the classes apart."
    panels = ["One curve for all rows", "One curve for each class"]
    figure, axes = classes.canvas(title, hint, panels, sharex=True, sharey=True)
    own = zip(by_class.values(), classes.split(x), classes.looks, strict=True)
    for ax, fits in zip(axes, ([(pooled, classes.pick(x), LINES[0])], own), strict=True):
        classes.scatter(ax, x, response)
        for curve, span, style in fits:
            grid = np.linspace(span.min(), span.max(), 200)
            ax.plot(grid, curve(grid), color=INK, lw=2.8)  # an outline, to stand out from points
            ax.plot(grid, curve(grid), color=style["color"], lw=1.6)
    label(axes, x.name, response.name)
    left = sum(curve.unexplained for curve in by_class.values()) / (pooled.total or 1)
    explained = f"One curve explains {percent(pooled.r2)}, and class curves {percent(1 - left)}."
    return _saying(figure, explained)


def residuals(x: Any, panels: Any, y: Any, title: str, name: str = "", hint: str = "") -> Figure:
    """Values against the predictor, with a zero line and a smoother (the mean in 12 slices)."""
    classes, found = Classes(y), []
    hint = hint or "Healthy: an even band around zero, with a flat local mean."
    layout = {"height": 2.6 if len(panels) < 3 else 1.9, "sharex": True, "sharey": True}
    figure, axes = classes.canvas(title, hint, panels, {"local mean": LINES[0]}, **layout)
    for ax, (panel, values) in zip(axes, panels.items(), strict=True):
        classes.scatter(ax, x, values)
        centre, _, mean, _ = slices(classes.pick(x), classes.pick(values), 12).to_numpy().T
        ax.axhline(0, color=GREY, lw=0.8)
        ax.plot(centre, mean, **LINES[0])
        ax.tick_params(labelbottom=True)
        found.append(f"{panel}: the local mean lies between {min(mean):z.2g} and {max(mean):z.2g}.")
    label(axes, x.name, name or "residual")
    return _saying(figure, *found)


def pairs(panels: Frames, y: Any, title: str, hint: str) -> Figure:
    """A scatter plot of each two-column table."""
    classes, found = Classes(y), []
    figure, axes = classes.canvas(title, hint, panels, across=0.85)
    for ax, (panel, frame) in zip(axes, panels.items(), strict=True):
        classes.scatter(ax, frame.iloc[:, 0], frame.iloc[:, 1], size=3.6)
        label([ax], frame.columns[0], frame.columns[1], every=True)
        found.append(f"{panel}: the correlation is {frame.corr().fillna(0).iloc[0, 1]:z.2f}.")
    return _saying(figure, *found)


def boundaries(panels: Mapping[str, tuple[pd.DataFrame, Any]], y: Any, title: str) -> Figure:
    """Each two-column table, over the regions that its model gives to each class code."""
    hint, found = "A point on another class's background is a mistake.", []
    figure = pairs({name: frame for name, (frame, _) in panels.items()}, y, title, hint)
    shades = ListedColormap([look(code)["color"] for code in range(len(y.cat.categories))])
    style: Any = {"aspect": "auto", "alpha": 0.16, "interpolation": "nearest", "origin": "lower"}
    for ax, (name, (frame, model)) in zip(figure.axes, panels.items(), strict=True):
        across, up = ax.get_xlim(), ax.get_ylim()
        grid = np.dstack(np.meshgrid(np.linspace(*across, 200), np.linspace(*up, 200)))
        regions = model.predict(grid.reshape(-1, 2)).reshape(200, 200)
        ax.imshow(regions, shades, vmin=0, vmax=shades.N, extent=(*across, *up), **style)
        wrong = np.mean(model.predict(frame.to_numpy()) != y.cat.codes)
        found.append(f"{name}: {percent(wrong)} of the points fall in the wrong region.")
    return _saying(figure, *found)


def dots(scores: pd.DataFrame, value: str, by: str, title: str, **options: Any) -> Figure:
    """A line of dots and a mean for each `by`. Options: `panel`, `hint` and `guessing`."""
    panel, guessing = options.get("panel"), options.get("guessing")
    hint = options.get("hint", "Lower is better. Dots are held-out folds; the bar is their mean.")
    scores = scores.replace({column: WORDS for column in (by, panel) if column})
    groups = dict(list(scores.groupby(panel, sort=False))) if panel else {"": scores}
    names, found = list(scores[by].unique()), []
    # A distant baseline would squeeze the dots into a corner, so it is then only quoted.
    near = guessing is not None and guessing < 1.5 * scores[value].max()
    hint += f" Guessing: {percent(guessing)}{' (dashed)' * bool(near)}." if guessing else ""
    top = scores[value].max()
    stretch = top > 10 * scores[value].median() and top > 0.05 and bool(panel)
    hint += " The axis is stretched near zero." * bool(stretch)
    layout = {"columns": 3, "height": 0.45 * len(names) + 0.1, "left": room_for(names, 16)}
    figure, axes = canvas(title, hint, groups, sharex=True, sharey=True, **layout)
    for ax, (heading, group) in zip(axes, groups.items(), strict=True):
        for name, part in group.groupby(by, sort=False):
            level, mean = -names.index(name), part[value].mean()
            verdict = part.verdict.iloc[0] if "verdict" in part else "reference"
            colour = VERDICT_COLOURS.get(verdict, INK)
            jitter = np.linspace(-0.13, 0.13, len(part) + 2)[1:-1]
            ax.plot(part[value], level + jitter, "o", color=colour, ms=3.5, mew=0, alpha=0.3)
            ax.plot(mean, level, "|", color=colour, ms=12, mew=2)
            text = percent(mean) + f" ({verdict})" * (verdict != "reference")
            ax.text(0.03, level + 0.27, text, c=colour, transform=ax.get_yaxis_transform(), size=8)
            found.append(f"{name}{heading and ', '}{heading}: {text}")
        if near:
            ax.axvline(guessing, color=GREY, ls="--", lw=1, alpha=0.6)
        if stretch:
            ax.set_xscale("function", functions=(_signed(0.5), _signed(2)))
            ax.set_xticks([tick for tick in (0, 0.01, 0.05, 0.2, 0.5, 1) if tick < 1.3 * top])
        ax.xaxis.set_major_formatter(lambda share, _: f"{100 * share:z.4g}%")
    name_rows(axes[0], names, 16, 3)
    axes[0].set(ylim=(0.65 - len(names), 0.65))
    label(axes, WORDS.get(value, value))
    return _saying(figure, f"Mean {WORDS.get(value, value)} for {'; '.join(found)}.")


def bars(table: pd.DataFrame, title: str, hint: str) -> Figure:
    """A panel of bars for each column of shares."""
    layout = {"columns": 5, "height": 0.36 * len(table), "left": 1.7, "bottom": 0.2, "across": 0.15}
    (figure, axes), found = canvas(title, hint, table, sharey=True, **layout), []
    for ax, (name, shares) in zip(axes, table.items(), strict=True):
        drawn = ax.barh(-np.arange(len(table)), shares, 0.6, color=PALE)
        ax.bar_label(drawn, shares.map(percent), padding=2, size=8)
        ax.set(xticks=[], xlim=(0, 1.8 * shares.max() or 1))
        found.append(f"{name} runs from {percent(shares.min())} to {percent(shares.max())}.")
    name_rows(axes[0], table.index, 22, 2)
    return _saying(figure, *found)
