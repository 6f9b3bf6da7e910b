"""All that uses a language model: explanations, and repairs that code then verifies."""
