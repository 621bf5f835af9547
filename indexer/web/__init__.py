"""The gallery: a server, and the page that it serves."""
