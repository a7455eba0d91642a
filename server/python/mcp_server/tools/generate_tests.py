from mcp_server.tools import tool

generate_tests = tool(
    "generate_tests",
    "test_type",
    "source_code",
    "requirements_text",
    "language",
    "framework",
    "file_path",
    "project_dir",
)
