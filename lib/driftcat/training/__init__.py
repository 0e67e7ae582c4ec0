"""From the stored labels to published models: counts, the refit plan, sampling, fitting and the check."""
