"""Pixels in; boxes and points out."""
