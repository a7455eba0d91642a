from mcp_server.tools import tool

validate_test_contract = tool("validate_test_contract", "test_content", "test_dict", "tests_list")
