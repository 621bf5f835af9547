"""Decodes a file into upright pixels."""
