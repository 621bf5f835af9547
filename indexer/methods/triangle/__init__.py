"""The triangle method: its skin mask, eye and mouth maps, face template and formula."""
