"""Reads shape models, and fits them to points that a user gives."""
