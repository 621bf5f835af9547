"""What a photo's file and its sidecars say of it. No pixel is decoded."""
