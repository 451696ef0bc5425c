"""The method: curves, the recipe, the encodings and the search.

To follow it, read in this order:

1. `polynomials`, `curves` and `contrasts`: the residual and the contrast.
2. `recipe` and `roles`: the tutorial's recipe, and how it chooses its columns.
3. `preparation`, `encodings` and `table_recipe`: gaps, levels, codes, words and dates.
4. `search`: features that must earn their place.
5. `feature_files`: what a run writes.
"""
