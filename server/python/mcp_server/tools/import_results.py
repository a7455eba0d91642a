from mcp_server.tools import tool

import_test_results = tool(
    "import_test_results", "junit_xml_path", "project_dir", "test_type", "language", "framework", "project_id"
)
