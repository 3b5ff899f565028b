"""`rashomon sweep`: many ordinary runs under one plan and one budget, and one overview of them."""
