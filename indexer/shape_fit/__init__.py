"""Morphable shape models, and their fit to a face's points: camera, cost, swarm and descent."""
