from mcp_server.tools import tool

suggest_test_types = tool("suggest_test_types", "source_code", "requirements_text")
