"""The method: curves, the recipe, the search and the saved model."""
