"""Networks in PyTorch: embedders, then an encoder, then a head."""
