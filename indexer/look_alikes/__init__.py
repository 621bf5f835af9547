"""Tells which photos look alike: copies, edits and the frames of a burst."""
