"""Walks folders, and turns a file into upright pixels."""
