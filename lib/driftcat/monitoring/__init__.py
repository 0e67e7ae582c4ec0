"""Watching the recent articles: their months, and subjects that the labelled articles do not have."""
