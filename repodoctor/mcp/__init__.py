"""The MCP server, through which a coding agent runs the tests of one folder."""
