"""Changing a store: the lock, a run's commits and its publishing, upgrades, repair and vacuuming."""
