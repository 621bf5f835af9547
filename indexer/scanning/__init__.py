"""One photo's analysis, and the run over many."""
