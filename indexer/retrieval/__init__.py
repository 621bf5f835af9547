"""Finds faces in an index: by range, by example and by sample; counts them, and exports them."""
