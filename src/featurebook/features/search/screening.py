"""Draw up a round's shortlist, by a rough score of some hundred thousand candidates at once.

A candidate helps if it lines up with the judge's residuals. The score is the square of that
agreement over the candidate's variance, as in Rao's score test. Each quantity is cut into bins, in
which its factors hardly vary. So for every product of a parent and a factor, both follow from the
parent's totals in each bin, and the candidates themselves are never computed.
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from scipy import sparse

from featurebook.arrays import Floats, Integers
from featurebook.features.search.factors import Condition, Factor, Product
from featurebook.features.search.judge import Judge
from featurebook.features.search.proposals import amounts_of, conditions_of, limits_of, variations
from featurebook.features.search.quantities import Quantity
from featurebook.features.search.rows import Rows, Singles

SEEDS = 12  # the leading quantities, which may start a product before any feature uses them
PARENTS = 50  # a round tries to extend this many products, and the next round others
# The places on a shortlist. Judging it closely costs the square of their sum.
SINGLES = 40
PRODUCTS = 100
LONGER_PRODUCTS = 40
VARIATIONS = 120
PROMISING = 12  # of this round's best are extended again, though they have not been kept
SCREENED_ROWS = 4_000
SKETCHES = 3  # more classes than this are screened in as many random teams
RIDGE = 2.0  # added to a candidate's variance, against those that touch only a few rows
LEAST_NOVELTY = 0.05


class Screen:
    """Proposes products of these quantities, of which the most promising come first."""

    def __init__(self, quantities: list[Quantity], random: np.random.Generator) -> None:
        self.random = random
        self.factors: list[Factor] = []
        self.families: list[tuple[str, int]] = []  # what kind of factors, and where they start
        self.seeds: list[Product] = []
        bins = []
        shapes: list[Floats] = []
        novelty = []
        for rank, quantity in enumerate(quantities):
            limits = limits_of(quantity)
            first = len(self.factors)
            self._offer(quantity, limits, is_seed=rank < SEEDS)
            bin_of_row = np.searchsorted(limits, quantity.values)
            counts = np.bincount(bin_of_row, minlength=len(limits) + 1).clip(min=1)
            means = np.bincount(bin_of_row, quantity.values, len(counts)) / counts
            shape = np.array([factor.of(means) for factor in self.factors[first:]], dtype=float)
            shape /= np.sqrt(shape**2 @ counts / counts.sum()).clip(min=1e-300)[:, np.newaxis]
            bins.append(bin_of_row + sum(earlier.shape[1] for earlier in shapes))
            shapes.append(shape)
            novelty.append(_novelty(shape, means, counts, quantity))
        self.bins = np.array(bins, dtype=np.int32).T.copy()
        self.shapes = sparse.block_diag(shapes, format="csr", dtype=np.float32)
        self.shapes.eliminate_zeros()
        self.squares = self.shapes.power(2)
        self.novelty = np.concatenate(novelty).astype(np.float32)

    def _offer(self, quantity: Quantity, limits: list[float], is_seed: bool) -> None:
        amounts = amounts_of(quantity)
        conditions = conditions_of(quantity, limits)
        families: dict[str, Sequence[Factor]] = {
            "condition": conditions,
            "line": amounts[:1],
            "amount": amounts[1:],
        }
        for family, factors in families.items():
            if factors:
                self.families.append((family, len(self.factors)))
                self.factors += factors
        if is_seed:
            half = Condition(quantity, low=limits[len(limits) // 2])
            seeds: list[Factor] = [*amounts[:1], half, half.opposite()]
            self.seeds += [Product.of(factor) for factor in seeds]

    def shortlist(self, kept: list[Product], judge: Judge) -> list[Product]:
        """The kept products, then the others that deserve a closer look."""
        parents = [Product(), *self._some(self._parents(kept), PARENTS)]
        scores = self._scores(parents, judge)
        scores[:, 0] /= self.novelty
        singles = self._best(parents[:1], scores[:, :1], SINGLES)
        products = self._best(parents[1:], scores[:, 1:], PRODUCTS)

        # Three columns may matter together though no two of them would earn a place.
        growing = [product for product in products if product.room_for and product not in kept]
        promising = growing[:PROMISING] + singles[: PROMISING // 2]
        longer = self._best(promising, self._scores(promising, judge), LONGER_PRODUCTS)

        varied = [other for product in kept for other in variations(product, self.random)]
        varied = self._some([product for product in varied if product.is_plain], VARIATIONS)
        return list(dict.fromkeys([*kept, *singles, *products, *longer, *varied]))

    def _parents(self, kept: list[Product]) -> list[Product]:
        """What a new factor may multiply: a seed, a kept product, or a part of one."""
        parents = list(self.seeds)
        for product in kept:
            parents.append(product)
            parents += [Product.of(factor) for factor in product.factors]
            parents += [product.without(place) for place in range(len(product.factors))]
        return [parent for parent in parents if parent.factors and parent.room_for]

    def _some(self, products: list[Product], most: int) -> list[Product]:
        distinct = list(dict.fromkeys(products))
        return [distinct[place] for place in self.random.permutation(len(distinct))[:most]]

    def _best(self, parents: list[Product], scores: Singles, most: int) -> list[Product]:
        """For the best pairs of a parent and a family, the parent times the family's best."""
        if not parents:
            return []
        kinds, starts = zip(*self.families, strict=True)
        spans = list(pairwise([*starts, len(self.factors)]))
        rooms = [parent.room_for for parent in parents]
        allowed = {kind: [kind in room for room in rooms] for kind in set(kinds)}
        best = np.maximum.reduceat(scores, starts) * np.array([allowed[kind] for kind in kinds])
        products: list[Product] = []
        for pair in np.argsort(-best, axis=None, kind="stable"):
            family, parent = divmod(int(pair), len(parents))
            if len(products) >= most or best[family, parent] <= 0:
                break
            start, stop = spans[family]
            factor = self.factors[start + scores[start:stop, parent].argmax()]
            found = [parents[parent].times(factor)]
            if isinstance(factor, Condition) and parents[parent].factors:
                # The other side may be where the parent's effect really lies.
                found.append(parents[parent].times(factor.opposite()))
            products += [product for product in found if product.is_plain]
        return products

    def _scores(self, parents: list[Product], judge: Judge) -> Singles:
        """The score of each factor (a line) times each parent (a column)."""
        scores = np.zeros((len(self.factors), len(parents)), dtype=np.float32)
        if not parents:
            return scores
        values = _sized(parents, judge.rows)
        for residuals, weights in self._sketches(judge):
            rows, boosts = self._telling_rows(weights)
            parent = values[rows]
            agreeing = parent * (boosts * residuals[rows]).astype(np.float32)[:, np.newaxis]
            weighing = parent**2 * (boosts * weights[rows]).astype(np.float32)[:, np.newaxis]
            in_bins = self._one_hot(rows)
            bin_weights = in_bins @ weighing
            agreement = self.shapes @ (in_bins @ agreeing)
            overlap = self.shapes @ bin_weights
            size = self.squares @ bin_weights
            # Leave out what the parent itself would explain.
            slope = overlap / (weighing.sum(axis=0) + RIDGE)
            agreement -= slope * agreeing.sum(axis=0)
            size -= slope * overlap
            scores += agreement**2 / (np.abs(size) + RIDGE)
        return scores

    def _sketches(self, judge: Judge) -> list[tuple[Floats, Floats]]:
        """The residuals and weights of each score. Random signs keep a team's from cancelling."""
        residuals, weights = judge.slopes
        if len(residuals) <= SKETCHES:
            return list(zip(residuals, weights, strict=True))
        teams = np.array_split(self.random.permutation(len(residuals)), SKETCHES)
        signs = self.random.choice([-1, 1], len(residuals))
        return [(signs[team] @ residuals[team], weights[team].sum(axis=0)) for team in teams]

    def _telling_rows(self, weights: Floats) -> tuple[Integers, Floats]:
        """Rows drawn by their weight, and how many each stands for. Settled rows say little."""
        chances = np.minimum(1, weights * min(SCREENED_ROWS / weights.sum().clip(min=1e-9), 50))
        rows = np.flatnonzero(self.random.random(len(weights)) < chances)
        return rows, 1 / chances[rows]

    def _one_hot(self, rows: Integers) -> sparse.csc_array:
        """A line for each bin, with a 1 for each of these rows that falls in it."""
        bins = self.bins[rows].ravel()
        starts = np.arange(0, len(bins) + 1, self.bins.shape[1], dtype=np.int32)
        shape = (self.shapes.shape[1], len(rows))
        return sparse.csc_array((np.ones(len(bins), dtype=np.float32), bins, starts), shape)


def _sized(parents: list[Product], rows: Rows) -> Singles:
    """A column for each parent, with a mean square of 1."""
    lines = np.vstack([parent.values(rows) for parent in parents])
    sizes = np.sqrt(np.einsum("ij,ij->i", lines, lines) / len(rows)).clip(min=1e-300)
    return np.ascontiguousarray((lines / sizes[:, np.newaxis]).T, dtype=np.float32)


def _novelty(shapes: Floats, means: Floats, counts: Integers, quantity: Quantity) -> Floats:
    """The share of each shape's variance that is not the quantity's own line, which is an input."""
    if quantity.kind == "ratio":
        return np.ones(len(shapes))
    shares = counts / counts.sum()
    line = means - shares @ means
    centred = shapes - (shapes @ shares)[:, np.newaxis]
    variances = (centred**2 @ shares) * (line**2 @ shares)
    explained = (centred @ (shares * line)) ** 2 / variances.clip(min=1e-300)
    return (1 - explained).clip(min=LEAST_NOVELTY)
