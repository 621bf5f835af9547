"""Readers for public data sets, and the measures taken on them."""
