"""The command line: a module a command, which parses and prints, and nothing else.

Each command imports the library inside its function, so that none pays for what another needs.
"""
