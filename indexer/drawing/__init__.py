"""The picture that `indexer inspect` makes."""
