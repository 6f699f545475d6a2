"""A black-box check of any PyTorch graph model."""
