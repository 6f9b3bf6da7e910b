"""What one check keeps for the next. No sandbox can write to any of it."""
