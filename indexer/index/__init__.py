"""The index: its schema, writes and queries. It knows no pixels."""
