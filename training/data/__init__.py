"""Training data: where it lies, how it is labelled, and how it is varied."""
