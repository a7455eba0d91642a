from mcp_server.tools import tool

register_contracts = tool(
    "register_contracts", "test_files", "project_dir", "project_id", "test_type", "language", "framework"
)
