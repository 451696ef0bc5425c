"""Draw up a round's shortlist, by a rough score of many thousands of candidates at once.

A candidate helps if it lines up with the judge's residuals. The score is the square of that
agreement over the candidate's variance, as in Rao's score test. For every product of a parent and
a factor, both are matrix products, and the candidates themselves are never computed.
"""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from featurebook.arrays import Floats
from featurebook.features.search.factors import Factor, Quantity
from featurebook.features.search.judge import Doubt
from featurebook.features.search.pool import Pool
from featurebook.features.search.products import Product
from featurebook.features.search.proposals import moved
from featurebook.features.search.rows import Singles

MOST_FACTORS = 3  # a longer product is hard to read
MOST_FLAGS = 5  # in a rule, which reads as a list of conditions
SEED_COLUMNS = 10  # the leading columns, which may start a product before any feature uses them
PARTNER_COLUMNS = 24  # those that may join one, as may any column that a feature uses
# The places on a shortlist. Judging it closely costs the square of their sum.
SINGLES = 40
PRODUCTS = 100
VARIATIONS = 120
LONGER_PRODUCTS = 50
# How many of this round's best may be multiplied again, though they have not been kept.
PROMISING_SINGLES = 5
PROMISING_PRODUCTS = 10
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
        used = [column for product in kept for column in product.columns]
        partners = list(dict.fromkeys(self.columns[:PARTNER_COLUMNS] + used))
        singles = self._best_singles(doubts)
        products = list(self._best_products(self._parents(kept), partners, doubts))
        # Three columns may matter together though no two of them would earn a place.
        promising = _promising(singles, [product for product in products if product not in kept])
        longer = islice(self._best_products(promising, partners, doubts), LONGER_PRODUCTS)
        listed = [*kept, *singles, *products, *longer, *self._variations(kept)]
        return [product for product in dict.fromkeys(listed) if not _is_an_input(product)]

    def _best_singles(self, doubts: list[Doubt]) -> list[Product]:
        ones = np.ones((1, len(self.values)), dtype=np.float32)
        (scores,) = _scores(ones, self.values, doubts)
        return [self.singles[place] for place in np.argsort(-scores, kind="stable")[:SINGLES]]

    def _best_products(
        self, parents: list[Product], partners: list[int], doubts: list[Doubt]
    ) -> Iterator[Product]:
        """For the best pairs of a parent and a column, the parent times the best factor."""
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
        return [parent for parent in dict.fromkeys(parents) if _may_grow(parent)]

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


def _promising(singles: list[Product], products: list[Product]) -> list[Product]:
    """The first products that may grow, and the first single of each of a few quantities."""
    best_single: dict[Quantity, Product] = {}
    for single in singles:
        best_single.setdefault(single.factors[0].quantity, single)
    growing = [product for product in products if _may_grow(product)]
    return growing[:PROMISING_PRODUCTS] + list(best_single.values())[:PROMISING_SINGLES]


def _may_grow(parent: Product) -> bool:
    most = MOST_FLAGS if parent.is_rule else MOST_FACTORS
    return 0 < len(parent.factors) < most


def _is_an_input(product: Product) -> bool:
    """A column's line, or a flag, is of use only as part of a longer product."""
    first, *others = product.factors
    return not others and first.quantity.kind == "column" and first.shape in ("line", "yes", "no")


def _may_join(parent: Product, factor: Factor) -> bool:
    """Only a rule grows long. A column appears once, except that a line may multiply anything."""
    if len(parent.factors) >= MOST_FACTORS and not factor.is_flag:
        return False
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
