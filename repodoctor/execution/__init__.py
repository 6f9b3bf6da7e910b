"""Starting processes. No other part of repodoctor does."""
