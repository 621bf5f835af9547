"""Builds every file in `models/`. Each module that is a command says so in its first line."""
