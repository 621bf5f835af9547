"""The settings of an analysis, and the analysis of one file."""
