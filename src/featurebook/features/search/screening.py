"""Draw up a round's shortlist, by a rough score of many thousands of candidates at once.

A candidate helps if it lines up with the judge's residuals. The score is the square of that
agreement over the candidate's variance, as in Rao's score test. For every product of a parent and
a factor, both are matrix products, and the candidates themselves are never computed.
"""

from collections.abc import Iterator

import numpy as np

from featurebook.arrays import Floats
from featurebook.features.search.factors import Factor
from featurebook.features.search.judge import Doubt
from featurebook.features.search.pool import Pool
from featurebook.features.search.products import Product
from featurebook.features.search.proposals import moved
from featurebook.features.search.rows import Singles

MOST_FACTORS = 3  # a longer product is hard to read
SEED_COLUMNS = 10  # the leading columns, which may start a product before any feature uses them
PARTNER_COLUMNS = 24  # those that may join one, as may any column that a feature uses
# The places on a shortlist. Judging it closely costs the square of their sum.
SINGLES = 40
PRODUCTS = 100
VARIATIONS = 120
TRIES_PER_FACTOR = 12
RIDGE = 2.0  # added to a product's variance, against those that touch only a few rows


class Screen:
    """Proposes products for one pool's rows. `columns` are ranked, the best first."""

    def __init__(self, pool: Pool, columns: list[int], random: np.random.Generator) -> None:
        self.pool = pool
        self.columns = columns
        self.random = random
        self.singles = [Product.of(factor) for factor in pool.factors]
        # A row for each row, since each class reads only some of them.
        self.values = np.ascontiguousarray(pool.factor_lines.T)
        self.places_of_column: dict[int, list[int]] = {}
        for place, factor in enumerate(pool.factors):
            if factor.quantity.kind == "column":
                self.places_of_column.setdefault(factor.quantity.columns[0], []).append(place)

    def shortlist(self, kept: list[Product], doubts: list[Doubt]) -> list[Product]:
        """The kept products, then the others that deserve a closer look."""
        listed = [
            *kept,
            *self._best_singles(doubts),
            *self._best_products(kept, doubts),
            *self._variations(kept),
        ]
        return [product for product in dict.fromkeys(listed) if not _is_an_input(product)]

    def _best_singles(self, doubts: list[Doubt]) -> list[Product]:
        ones = np.ones((1, len(self.values)), dtype=np.float32)
        (scores,) = _scores(ones, self.values, doubts)
        return [self.singles[place] for place in np.argsort(-scores, kind="stable")[:SINGLES]]

    def _best_products(self, kept: list[Product], doubts: list[Doubt]) -> Iterator[Product]:
        """For the best pairs of a parent and a column, the parent times the best factor."""
        parents = self._parents(kept)
        used = [column for product in kept for column in product.columns]
        partners = list(dict.fromkeys(self.columns[:PARTNER_COLUMNS] + used))
        places = [place for column in partners for place in self.places_of_column[column]]
        scores = _scores(self.pool.product_lines(parents), self.values.take(places, 1), doubts)

        sizes = [len(self.places_of_column[column]) for column in partners]
        by_column = np.split(scores, np.cumsum(sizes)[:-1], axis=1)
        best_scores = np.array([part.max(axis=1) for part in by_column])
        for pair in np.argsort(-best_scores, axis=None, kind="stable")[:PRODUCTS]:
            partner, parent = divmod(int(pair), len(parents))
            place = self.places_of_column[partners[partner]][by_column[partner][parent].argmax()]
            factor = self.pool.factors[place]
            if _may_join(parents[parent], factor):
                yield Product.of(*parents[parent].factors, factor)

    def _parents(self, kept: list[Product]) -> list[Product]:
        """What a new factor may multiply: a leading column, a kept product, or a part of one."""
        seeds = self.columns[:SEED_COLUMNS]
        parents = [self.singles[self.places_of_column[column][0]] for column in seeds]
        for product in kept:
            parents.append(product)
            parents += [Product.of(factor) for factor in product.factors]
            parents += [product.without(place) for place in range(len(product.factors))]
        return [
            parent for parent in dict.fromkeys(parents) if 0 < len(parent.factors) < MOST_FACTORS
        ]

    def _variations(self, kept: list[Product]) -> list[Product]:
        """Kept products with one factor moved or left out. This is how knots find their place."""
        parts = [
            (product.without(place), factor)
            for product in kept
            for place, factor in enumerate(product.factors)
        ]
        shorter = [rest for rest, _ in parts if rest.factors]
        tries = parts * TRIES_PER_FACTOR
        chosen = [tries[place] for place in self.random.permutation(len(tries))[:VARIATIONS]]
        return shorter + [
            Product.of(*rest.factors, moved(factor, self.pool.rows, self.random))
            for rest, factor in chosen
        ]


def _is_an_input(product: Product) -> bool:
    """A column's line, or a flag, is of use only as part of a longer product."""
    first, *others = product.factors
    return not others and first.quantity.kind == "column" and first.shape in ("line", "yes", "no")


def _may_join(parent: Product, factor: Factor) -> bool:
    """A column appears once in a product, except that a line may be multiplied by anything."""
    return all(
        other.quantity != factor.quantity or other.shape == "line" for other in parent.factors
    )


def _scores(parents: Singles, factors: Singles, doubts: list[Doubt]) -> Floats:
    """The score of each parent (a line of `parents`) times each factor (a column of `factors`)."""
    scores = np.zeros((len(parents), factors.shape[1]))
    for doubt in doubts:
        if len(doubt.rows) == 0:
            continue
        parent = parents.take(doubt.rows, axis=1)
        factor = factors.take(doubt.rows, axis=0)
        weighted = parent * doubt.weights
        total_weight = doubt.weights.sum()
        mean = weighted @ factor / total_weight
        agreement = (parent * doubt.residuals) @ factor - mean * doubt.residuals.sum()
        mean_square = (weighted * parent) @ np.square(factor, out=factor)
        variance = (mean_square - total_weight * mean**2).clip(min=0)
        scores += agreement**2 / (variance + RIDGE)
    return scores
