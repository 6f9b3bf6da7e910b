"""All that uses a language model: explanations, and repairs that code then verifies."""

from repodoctor.extras import require_extra

require_extra("ai", "pydantic_ai")
