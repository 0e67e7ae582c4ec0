"""From models to published predictions: sentence vectors, scores and what changed."""
