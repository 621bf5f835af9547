"""Points in, angles out, in NumPy alone."""
