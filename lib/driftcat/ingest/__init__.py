"""Records into the store: checking a source, settling revisions, applying changes and tokenising."""
