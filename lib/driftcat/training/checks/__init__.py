"""What labels and models must pass before they are used. No Spark."""
