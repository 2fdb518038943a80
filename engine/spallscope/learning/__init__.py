"""The trained methods and the model that holds them."""
