"""Sharing the reading among Spark's executors."""
