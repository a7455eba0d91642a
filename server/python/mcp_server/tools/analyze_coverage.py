from mcp_server.tools import tool

analyze_coverage = tool("analyze_coverage", "tests", "source_code", "test_type", "language")
