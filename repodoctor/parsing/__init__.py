"""Reading results in formats that belong to no one framework."""
