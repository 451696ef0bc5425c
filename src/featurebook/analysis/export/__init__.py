"""Write a saved model as a program that runs without featurebook."""
