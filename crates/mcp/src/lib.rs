//! eddy's MCP server.
