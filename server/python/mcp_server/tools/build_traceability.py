from mcp_server.tools import tool

build_traceability_matrix = tool("build_traceability_matrix", "tests", "requirements")
