local editor = require('editor')
editor.open(arg[1])

local found = editor.wait_for_diagnostic('missing-contract')
local squiggled = vim.api.nvim_buf_get_text(0, found.lnum, found.col, found.end_lnum, found.end_col, {})[1]
assert(squiggled:match("^'?[%a_]*adds'?$"), 'the squiggle is under ' .. squiggled)
assert(found.severity == vim.diagnostic.severity.WARN)

vim.api.nvim_win_set_cursor(0, { found.lnum + 2, 0 })
vim.lsp.buf.code_action({ apply = true, context = { only = { 'quickfix' } } })
editor.wait_for_diagnostic('placeholder-section')
assert(not editor.diagnostic('missing-contract'))
local text = table.concat(vim.api.nvim_buf_get_lines(0, 0, -1, true), '\n')
assert(text:find('TC-CART-001', 1, true) and text:find('WHY_GENERATED', 1, true), text)
