"""Man pages and shell completion, made from what the programs say of their own command lines."""
