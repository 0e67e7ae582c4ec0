"""What turns an article into a score for each category."""
