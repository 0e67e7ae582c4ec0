"""A read-only HTTP service around an exported model or a store's models. No Spark."""
