from mcp_server.tools import tool

generate_report = tool("generate_report", "formats", "open_html", "project_id", "cwd")
