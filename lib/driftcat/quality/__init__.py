"""Quality figures with their intervals. `status`, `report` and `score` all take theirs from here, with no Spark."""
