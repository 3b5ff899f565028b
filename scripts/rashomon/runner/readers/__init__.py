"""The models that read trials or play their user."""
