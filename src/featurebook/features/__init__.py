"""The method: curves, the recipe, the search and the saved model.

To follow it, read in this order:

1. `curves` and `contrasts`: the residual and the contrast.
2. `recipe` and `roles`: the tutorial's recipe, and how it chooses its columns.
3. `preparation` and `table_recipe`: categories, gaps and wild values.
4. `contrast_search`, then `search`: features that must earn their place.
5. `feature_files` and `model`: what a run writes.
"""
